tela_test(bids tela_space)
tela_test(diffusion tela_space)
tela_ranks_test(diffusion_ranks tela_space 2 7)
tela_test(partition tela_space)
