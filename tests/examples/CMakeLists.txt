# The program and the library as TELA_MODELS=examples/models/glioma makes them. Linked ahead of the
# layers, these objects take the place of their list of models, so nothing is compiled again.
tela_gather_models(with_glioma examples/models/glioma)
add_library(glioma_objects OBJECT ${with_glioma_SOURCES})
target_link_libraries(glioma_objects PUBLIC tela_models)

add_executable(tela_glioma)
target_link_libraries(tela_glioma PRIVATE glioma_objects tela_cli_objects)

if(NOT TELA_SANITIZE) # which Python could not load
  tela_shared_library(tela_glioma_shared)
  target_link_libraries(tela_glioma_shared PRIVATE glioma_objects)
endif()
