#ifndef TELA_LUNG_SCENE_H
#define TELA_LUNG_SCENE_H

#include "models/look.h"

extern const tela_scene lung_scene;

#endif
