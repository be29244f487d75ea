# wound/human with five rules and one signal, for bench/cases.py. Each kind of cell has a rule that
# reads the signal, and that spreads through most of the fold.
model: wound
duration: 14 d
constants: {potency: 10 ng/mL}
signals:
  steroid: {unit: ng/mL, diffusivity: 600 um^2/min, half_life: 6 h}
events:
  - {at: 12 h, add: {signal: steroid, amount: 40 ng, sphere: {centre: [0.5 mm, 10 mm, 7 mm], radius: 1 mm}}}
rules:
  - {key: cells.macrophages.secretes.tnf, times: "1 - 0.9 * hill(steroid, potency, 1)"}
  - {key: cells.macrophages.secretes.il10, times: "1 + 0.5 * hill(steroid, potency, 2)"}
  - {key: cells.neutrophils.activation, times: "1 - 0.3 * ramp(steroid, potency, 10 * potency)"}
  - {key: cells.fibroblasts.division, instead: "1 + TGF * (1 - IL10)"}
  - {key: matrix.collagen.dose, times: "1 - 0.3 * hill(steroid, potency, 1)"}
