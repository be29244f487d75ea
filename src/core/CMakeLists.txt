tela_layer(core SOURCES list.c number.c status.c text.c)
