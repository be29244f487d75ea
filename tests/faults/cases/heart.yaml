model: heart
tissue: {shape: box, spacing: 0.2 mm, labels: labels.npy}
atrium: {cells: 7} # does nothing in a box, and no fault may lose the warning of that
solver: {method: rush_larsen, dt: 0.05 ms}
stimuli: [{box: {from: [0 mm, 0 mm], to: [0.8 mm, 0.8 mm]}, duration: 2 ms}]
events: [{at: 1 ms, set: {cell.scale.g_K1: 0.8}}]
probes: {edge: [1 mm, 0.4 mm]}
output: {series: 0.5 ms, fields: 2 ms, checkpoint: 2 ms}
