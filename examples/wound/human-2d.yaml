# Human tissue in two dimensions: a single layer of 1.9 M patches, with 230 k cells.
model: wound
duration: 14 d
tissue:
  size: [17.4 mm, 24.9 mm]  # two sizes, depth and length, make the world 2-D
wound:
  size: [0.8 mm, 6 mm]
cells:
  neutrophils: {density: 3540 /mm^3}
  macrophages: {density: 3540 /mm^3}
  fibroblasts: {density: 28300 /mm^3}
