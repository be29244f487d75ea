#include "models/lung/panels.h"

const tela_panels lung_panels = {.title = "Viral infection of the lung"};
