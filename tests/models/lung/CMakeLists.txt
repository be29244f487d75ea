tela_test(world tela_run)
