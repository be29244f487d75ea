tela_test(rules tela_models)
