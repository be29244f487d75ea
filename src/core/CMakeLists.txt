tela_layer(core SOURCES number.c status.c text.c)
