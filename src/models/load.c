/* Reading a scenario file, which may be YAML or in the dialect of any built-in model. */
#include <stdlib.h>

#include "models/model.h"
#include "scenario/scenario.h"

tela_status tela_scenario_load(const char *path, tela_scenario **scenario, tela_error *error)
{
    *scenario = NULL;
    size_t count = 0;
    while (tela_models[count]) count++;
    const tela_schema **schemas = calloc(count + 1, sizeof(const tela_schema *));
    if (!schemas) return tela_out_of_memory(error, "a scenario");
    for (size_t i = 0; i < count; i++) schemas[i] = &tela_models[i]->schema;
    const tela_status status = tela_scenario_read(path, schemas, scenario, error);
    free((void *)schemas);
    return status;
}
