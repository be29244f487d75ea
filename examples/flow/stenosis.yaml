# A coronary artery narrowed to half its diameter, and the FFR beyond it.
# FFR is defined at hyperaemia, so the flow is high and the bed beyond has its least resistance.
model: flow
duration: 0.5 s
geometry:
  tube:
    profile:            # [z, radius]
      - [0 mm, 1.5 mm]
      - [4 mm, 1.5 mm]
      - [5 mm, 1.39 mm]
      - [6 mm, 1.125 mm]
      - [7 mm, 0.86 mm]
      - [8 mm, 0.75 mm]
      - [9 mm, 0.86 mm]
      - [10 mm, 1.125 mm]
      - [11 mm, 1.39 mm]
      - [12 mm, 1.5 mm]
      - [30 mm, 1.5 mm]
lattice:
  spacing: 0.1 mm
inlets:
  inlet: {flow: 1.4 mL/s}
outlets:
  outlet: {resistance: 60 mmHg*s/mL, pressure: 5 mmHg}
probes:
  throat: [0 mm, 0 mm, 8 mm]
  distal: [0 mm, 0 mm, 26 mm]
patches:
  lesion: {at: [0 mm, 0 mm, 8 mm], radius: 2 mm}
