# Surgery on a rat's vocal fold, with 2 M patches and 4.3 k cells.
# So few cells make one run noisy: repeat it with --seed 2, --seed 3, ... and average.
model: wound
duration: 14 d
tissue:
  size: [0.497 mm, 1.4 mm, 0.994 mm]  # depth, length, height
  patch: 7 um
  epithelium: 10 um
  capillaries: {spacing: 15 um, radius: 3.5 um}
wound:
  size: [0.1 mm, 0.7 mm, 0.4 mm]
cells:
  per_agent: 4.7  # densities stay human, and each agent stands for this many cells
