# An artery that divides in two, with the flow shared by Murray's law.
# The wider branch should take 64 %, at a pressure of 90 mmHg.
model: flow
duration: 2 s
geometry:
  fork: {radius: 2 mm, branch_radii: [1.7 mm, 1.4 mm], angle: 70}
lattice:
  spacing: 0.18 mm
inlets:
  inlet: {flow: 2 mL/s}
outlets:
  rest: {resistance: 45 mmHg*s/mL}
probes:
  trunk: [0 mm, 0 mm, 6 mm]
patches:
  divider: {at: [0 mm, 0 mm, 15 mm], radius: 1.5 mm}
