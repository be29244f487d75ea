tela_test(bids tela_space)
tela_test(diffusion tela_space)
