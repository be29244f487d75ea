# A glioma grows until it is found. Surgery takes what shows on a scan, six weeks of treatment
# follow, and the cells that had already wandered bring it back.
model: glioma
duration: 400 d
initial: {sphere: {centre: [32 mm, 32 mm, 32 mm], radius: 3 mm}}
events:
  - {at: 200 d, resect: {sphere: {centre: [32 mm, 32 mm, 32 mm], radius: 18 mm}}}
  - {at: 228 d, set: {kill: 0.06 /d}}
  - {at: 270 d, set: {kill: 0 /d}}
output: {series: 2 d, fields: 50 d}
