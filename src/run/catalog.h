/* The models and examples that are built in. */
#ifndef TELA_RUN_CATALOG_H
#define TELA_RUN_CATALOG_H

#include "models/model.h"

typedef struct {
    const char *name; /* "model/example" */
    const unsigned char *yaml;
} tela_embedded_example;

/* Made from examples/ by embed.cmake. Ends with a NULL name. */
extern const tela_embedded_example tela_examples[];

/* The model that a scenario names. */
tela_status tela_model_of(const tela_scenario *scenario, const tela_model **model,
                          tela_error *error);

#endif
