# 1024 lesions that merge and fill the paper's slice. This is the costliest example.
model: lung
duration: 23 d
tissue: {size: [50 mm, 50 mm]}
infection: {foci: 1024}
output: {series: 1 min, fields: never}
