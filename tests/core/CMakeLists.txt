tela_test(maths tela_core)
tela_test(random tela_core)
