# One COVID-19 lesion over 23 days, which is SIMCoV's default case.
# It grows as a ring, and its virus peaks near day 8. Untouched tissue costs nothing.
model: lung
duration: 23 d
tissue: {size: [75 mm, 75 mm]}
infection: {foci: 1}
