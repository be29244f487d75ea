# Events and a probe: a healing wound is injured again, then treated to clear TNF-alpha faster.
model: wound
duration: 14 d
tissue:
  size: [0.9 mm, 1.8 mm, 1.2 mm]  # depth, length, height
wound:
  size: [0.4 mm, 1 mm, 0.6 mm]
events:
  - at: 6 d
    injure:
      sphere: {centre: [0.15 mm, 1.1 mm, 0.6 mm], radius: 0.2 mm}
  - at: 6.5 d
    set: {chemicals.tnf.half_life: 10 min}
probes:  # the values at each point become columns of series.csv
  second_wound: [0.15 mm, 1.1 mm, 0.6 mm]
