tela_layer(formats SOURCES series.c USES tela_core)
