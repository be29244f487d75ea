tela_ranks_test(comm tela_device 2 5)
