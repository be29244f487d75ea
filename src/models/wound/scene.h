#ifndef TELA_WOUND_SCENE_H
#define TELA_WOUND_SCENE_H

#include "models/look.h"

extern const tela_scene wound_scene;

#endif
