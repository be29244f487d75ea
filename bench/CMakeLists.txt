add_executable(bench_copy copy.c)
target_link_libraries(bench_copy PRIVATE tela_device)
set_target_properties(bench_copy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
