# Surgery on an entire human vocal fold, with 154 M patches and 15 M cells.
# These are the model's defaults, written out so that they are easy to change.
model: wound
duration: 14 d
tissue:
  size: [1.65 mm, 20.85 mm, 15.09 mm]  # depth, length, height
  patch: 15 um
wound:
  size: [1 mm, 5 mm, 2.5 mm]
  severity: 1
