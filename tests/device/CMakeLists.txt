tela_test(device tela_device)
