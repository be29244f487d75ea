#include "models/model.h"

extern const tela_model wound_model;

const tela_model *const tela_models[] = {&wound_model, NULL};
