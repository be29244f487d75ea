# The first day of one lesion in a block the size of the whole lung, 38 trillion voxels.
# Time and memory follow the lesion, and not the block.
model: lung
duration: 1 d
tissue: {size: [240 mm, 200 mm, 100 mm]}
infection: {foci: 1}
