set(sources)
list(APPEND sources look_json.c members.c)
list(APPEND sources guard.c routes.c routes_pictures.c server.c server_looks.c server_painter.c
                    server_seats.c server_socket.c viewer.c tela_page_files.c)
tela_embed(tela_page_files ${CMAKE_CURRENT_SOURCE_DIR}/page *.html *.js *.css *.svg)
list(APPEND sources font.c legend.c)
list(APPEND sources composite.c meshes.c paint.c reduce.c renderer.c)

tela_layer(view SOURCES ${sources} SIMD rays_cpu.c CUDA rays_cuda.cu USES tela_models)
target_link_libraries(tela_view PRIVATE PkgConfig::MICROHTTPD Threads::Threads)
