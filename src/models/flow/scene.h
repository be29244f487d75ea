/* What a user sees of the flow model: its opening view, and its part of the report. */
#ifndef TELA_FLOW_SCENE_H
#define TELA_FLOW_SCENE_H

#include "models/look.h"
#include "models/panels.h"

extern const tela_scene flow_scene;
extern const tela_panels flow_panels;

#endif
