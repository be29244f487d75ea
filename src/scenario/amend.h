/* Overrides of a run that is under way. Those of live keys must leave its past alone, so together
 * they become one more event. So does steering, which scenario.h declares. */
#ifndef TELA_SCENARIO_AMEND_H
#define TELA_SCENARIO_AMEND_H

#include "scenario/store.h"

/* Appends to `live` each part of `node` that gives live keys, under its whole dotted key, and
 * applies the rest to `root`. */
tela_status tela_amend_sort(const tela_editor *editor, tela_setting *root, const tela_node *node,
                            tela_node *live);

/* Adds the event that makes the changes in `live`, after all others in the file. */
tela_status tela_amend_add_event(const tela_editor *editor, tela_setting *root,
                                 const tela_node *live, double at_s);

/* Takes that event out again if its values were in force already. */
tela_status tela_amend_drop_idle_event(tela_config *config, tela_error *error);

#endif
