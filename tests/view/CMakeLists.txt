tela_test(server "tela_view;PkgConfig::JPEG;Threads::Threads" stand_ins.c)
tela_test(server_looks tela_view stand_ins.c)
set_tests_properties(view/server PROPERTIES TIMEOUT 120)
tela_ranks_test(renderer tela_run 3)
