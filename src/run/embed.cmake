# tela_embed_examples(FILE) writes a C file that holds every examples/MODEL/NAME.yaml. The build
# writes it again when one is changed, added or removed.
function(tela_embed_examples output)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  list(TRANSFORM paths REPLACE "^.*/([^/]+/[^/]+)\\.yaml$" "\\1" OUTPUT_VARIABLE names)
  list(SORT names)
  set(rows "")
  foreach(name IN LISTS names)
    file(READ ${PROJECT_SOURCE_DIR}/examples/${name}.yaml bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1, " bytes "${bytes}")
    string(APPEND rows "    {\"${name}\", (const unsigned char[]){${bytes}0}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "run/catalog.h"

const tela_embedded_example tela_examples[] = {
@rows@    {NULL, NULL}};
]])
endfunction()
