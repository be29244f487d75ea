# Steady flow along a straight vessel, for which Poiseuille's law gives every answer.
# Exact: 0.1592 m/s on the axis, 0.557 Pa on the wall, and 0.0501 mmHg between the probes.
model: flow
geometry:
  tube: {radius: 2 mm, length: 24 mm}
inlets:
  inlet: {flow: 1 mL/s}
probes:
  upstream: [0 mm, 0 mm, 6 mm]
  downstream: [0 mm, 0 mm, 18 mm]
patches:
  middle: {at: [0 mm, 0 mm, 12 mm], radius: 5 mm}
