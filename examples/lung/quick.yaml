# Four lesions grow, meet T cells and clear within three days, in under a second.
# Everything happens about four times as fast as in COVID-19.
model: lung
duration: 3 d
tissue: {size: [1.1 mm, 1.1 mm]}
infection: {foci: 4}
epithelium: {incubation: 2 h, expressing: 225 min, apoptosis: 45 min}
virus: {infectivity: 0.004, production: 1.5, clearance: 0.016}
chemokine: {decay: 0.04}
t_cells:
  generation: 5000000 # a minute, in the whole lung
  delay: 18 h
  blood_life: 1 d
  tissue_life: 6 h
  binding: 5 min
output: {series: 10 min, fields: 12 h}
