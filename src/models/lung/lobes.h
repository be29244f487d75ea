/* The airways of the five lobes of a human lung, by generation. */
#ifndef TELA_LUNG_LOBES_H
#define TELA_LUNG_LOBES_H

enum { LUNG_LOBES = 5, LUNG_MOST_GENERATIONS = 26 };

typedef struct {
    int length_um, diameter_um;
    int angle_deg; /* from its parent */
} lung_airway;

typedef struct {
    const char *name;
    int generations; /* from the trachea to the alveoli */
    int unbranched;  /* the first generations, which have one tube each */
    lung_airway airways[LUNG_MOST_GENERATIONS];
} lung_lobe;

/* In the order of airways.lobe. */
extern const lung_lobe lung_lobes[LUNG_LOBES];

#endif
