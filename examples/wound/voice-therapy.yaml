# A patient with an overused voice does resonant exercises, from their own cytokine levels.
# For the other two treatments add --set treatment.voice=rest or --set treatment.voice=speech.
model: wound
duration: 7 d
tissue:
  size: [1.65 mm, 8.1 mm]  # depth, length
wound:
  size: [0.8 mm, 6 mm]
  severity: 0.1            # one patch in ten is injured
chemicals:                 # the levels before the injury
  tnf: {baseline: 217 pg/mL}
  mmp8: {baseline: 52 pg/mL}
  il1b: {baseline: 115 pg/mL}
  il6: {baseline: 4 pg/mL}
  il8: {baseline: 4800 pg/mL}
  il10: {baseline: 183 pg/mL}
treatment:
  voice: resonant
