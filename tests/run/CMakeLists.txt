tela_test(report tela_run)
