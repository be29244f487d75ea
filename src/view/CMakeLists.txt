set(sources)

tela_layer(view SOURCES ${sources} USES tela_models)
