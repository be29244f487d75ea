tela_test(dense tela_models)
