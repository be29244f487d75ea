# A drug, given as events, holds one COVID-19 lesion back from day 3 to day 8.
# For the untreated control, add --set 'events=[]'.
model: lung
duration: 14 d
tissue: {size: [5 mm, 5 mm]}
events:
  - {at: 3 d, set: {virus.production: 0.11}} # cells shed a tenth as much
  - {at: 8 d, set: {virus.production: 1.1}}
output: {series: 1 h, fields: 1 d}
