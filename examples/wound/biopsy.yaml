# Start here: a small block of human tissue heals in two weeks, with a snapshot each day.
model: wound
duration: 14 d
tissue:
  size: [0.9 mm, 1.8 mm, 1.2 mm]  # depth, length, height: 576 k patches
wound:
  size: [0.4 mm, 1 mm, 0.6 mm]    # half an ellipsoid, cut into the surface
output:
  fields: 1 d
