# A lesion creeps along the walls of branching airways, in three dimensions.
model: lung
duration: 7 d
tissue: {size: [2 mm, 2 mm, 1.5 mm]}
airways: {generations: 4} # the last four, down to the alveoli
infection:
  sites:
    - {position: [0.3 mm, 1.5 mm, 0.25 mm]} # in air, so it moves to the nearest cell
output: {series: 1 h, fields: 1 d}
