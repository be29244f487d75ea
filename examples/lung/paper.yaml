# Sixteen COVID-19 lesions on 10000 x 10000 voxels: the case of Leyba et al. (2024).
model: lung
duration: 23 d
tissue: {size: [50 mm, 50 mm]}
infection: {foci: 16}
output: {series: 1 min, fields: never} # a row for every step, as in the paper
