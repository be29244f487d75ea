/* From a user's YAML to a tela_config, and back. The calls that need no model (load, parse, set and
 * destroy) are public, in tela.h. */
#ifndef TELA_SCENARIO_SCENARIO_H
#define TELA_SCENARIO_SCENARIO_H

#include "core/text.h"
#include "scenario/config.h"

/* Finds the scenario's `model` among `names`, which ends with NULL. */
tela_status tela_scenario_model(const tela_scenario *scenario, const char *const *names, int *index,
                                tela_error *error);

/* Checks every key and fills in the defaults. The result does not refer to `scenario`. */
tela_status tela_config_create(const tela_scenario *scenario, const tela_schema *schema,
                               tela_config **config, tela_error *error);

/* Events whose times fall within one step apply in file order, so their order, and the parameters
 * after each, are settled once the step is known. */
tela_status tela_config_schedule(tela_config *config, double step_s, tela_error *error);

/* The first step that starts at or after `time_s`. */
int64_t tela_step_at(double time_s, double step_s);

/* Appends YAML that gives the same config again, with every default filled in. */
void tela_config_write(const tela_config *config, tela_text *yaml);

void tela_config_destroy(tela_config *config); /* accepts NULL */

/* Appends every key of a model with its default, unit, range and help. */
tela_status tela_schema_describe(const tela_schema *schema, tela_format format, tela_text *text,
                                 tela_error *error);

/* The word of `words`, which ends with NULL, that `typed` is most likely a slip for, or NULL. */
const char *tela_nearest_word(const char *typed, const char *const *words);

#endif
