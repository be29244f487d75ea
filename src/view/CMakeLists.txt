set(sources)
list(APPEND sources look_json.c members.c)

tela_layer(view SOURCES ${sources} USES tela_models)
