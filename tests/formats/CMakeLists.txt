tela_test(html tela_formats)
tela_test(images "tela_formats;PNG::PNG")
tela_test(plot tela_formats)
