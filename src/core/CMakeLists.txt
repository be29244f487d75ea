tela_layer(core SOURCES status.c text.c)
