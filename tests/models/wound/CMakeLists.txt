tela_test(pictures tela_models)
tela_test(results tela_models)
target_compile_definitions(test_models_wound_results PRIVATE TELA_SHARED="${PROJECT_SOURCE_DIR}/../shared")
