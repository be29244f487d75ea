# Linked statically to the layers, so that the program can be copied anywhere on its own.
add_executable(tela_cli arguments.c main.c progress.c)
target_link_libraries(tela_cli PRIVATE tela_run)
set_target_properties(tela_cli PROPERTIES OUTPUT_NAME tela RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

install(TARGETS tela_cli)
