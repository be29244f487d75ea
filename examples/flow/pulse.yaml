# A pulsing flow at a Womersley number of 4.14, into a Windkessel.
# Exact: the outlet swings by 17.7 mmHg about 88 mmHg, and the wall has a TAWSS of 0.2375 Pa.
model: flow
geometry:
  tube: {radius: 3 mm, length: 18 mm}
inlets:
  inlet: {flow: 1 mL/s, amplitude: 1.5 mL/s, period: 1 s, profile: womersley}
outlets:
  outlet:
    windkessel: {proximal: 8 mmHg*s/mL, distal: 80 mmHg*s/mL, compliance: 0.02 mL/mmHg}
probes:
  centre: [0 mm, 0 mm, 9 mm]
patches:
  middle: {at: [0 mm, 0 mm, 9 mm], radius: 5 mm}
