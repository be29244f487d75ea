# How much a wider resection gains, for a tumour whose cells wander slowly or fast.
scenario: surgery.yaml
vary:
  diffusivity: [0.05 mm^2/d, 0.1 mm^2/d]
  events.0.resect.sphere.radius: [14 mm, 18 mm, 22 mm]
measure:
  radius_at_surgery_mm: {column: radius_mm, at: 200 d}
