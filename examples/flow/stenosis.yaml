# A small coronary artery narrowed to half its diameter, and the FFR beyond it.
# FFR is defined at hyperaemia, so the flow is high and the bed beyond has its least resistance.
# The tube is short, to be quick. In a longer one the jet would give a little pressure back.
model: flow
duration: 0.1 s
convergence: 0.001
geometry:
  tube:
    profile:            # [z, radius]
      - [0 mm, 1 mm]
      - [1.5 mm, 1 mm]
      - [2 mm, 0.93 mm]
      - [2.5 mm, 0.75 mm]
      - [3 mm, 0.57 mm]
      - [3.5 mm, 0.5 mm]
      - [4 mm, 0.57 mm]
      - [4.5 mm, 0.75 mm]
      - [5 mm, 0.93 mm]
      - [5.5 mm, 1 mm]
      - [12 mm, 1 mm]
lattice:
  spacing: 0.066 mm
inlets:
  inlet: {flow: 0.95 mL/s}
outlets:
  outlet: {resistance: 85 mmHg*s/mL, pressure: 5 mmHg}
probes:
  throat: [0 mm, 0 mm, 3.5 mm]
  distal: [0 mm, 0 mm, 11 mm]
patches:
  lesion: {at: [0 mm, 0 mm, 3.5 mm], radius: 1.2 mm}
