# The list of models: those of src/models, and any folders from outside.

set(built_in_models wound lung tumour flow heart)

# tela_gather_models(NAME FOLDERS...) writes NAME.c in the current binary folder, which defines
# tela_models. It sets NAME_SOURCES, NAME_SIMD and NAME_CUDA to that and the folders' files, as
# tela_layer takes them. A folder called glioma must define glioma_model.
function(tela_gather_models list)
  set(names ${built_in_models})
  set(sources ${CMAKE_CURRENT_BINARY_DIR}/${list}.c)
  set(simd "")
  set(cuda "")
  foreach(given IN LISTS ARGN)
    file(REAL_PATH ${given} folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    cmake_path(GET folder FILENAME name)
    file(GLOB c_files CONFIGURE_DEPENDS ${folder}/*.c)
    file(GLOB cuda_files CONFIGURE_DEPENDS ${folder}/*.cu)
    if(NOT c_files)
      message(FATAL_ERROR "TELA_MODELS: there is no .c file in \"${folder}\"; give a model's folder")
    elseif(NOT name MATCHES "^[a-z][a-z0-9_]*$")
      message(FATAL_ERROR "TELA_MODELS: \"${folder}\" must have its model's name, in a-z, 0-9 and _")
    elseif(name IN_LIST names)
      message(FATAL_ERROR "TELA_MODELS: there is already a ${name} model; rename \"${folder}\"")
    endif()
    list(APPEND names ${name})
    list(APPEND cuda ${cuda_files})
    foreach(file IN LISTS c_files)
      if(file MATCHES "/cpu[^/]*$")
        list(APPEND simd ${file})
      else()
        list(APPEND sources ${file})
      endif()
    endforeach()
  endforeach()

  list(JOIN names "_model, " tables)
  list(JOIN names "_model, &" addresses)
  file(CONFIGURE OUTPUT ${list}.c @ONLY CONTENT [[
#include "models/model.h"

extern const tela_model @tables@_model;
const tela_model *const tela_models[] = {&@addresses@_model, NULL};
]])
  set(${list}_SOURCES ${sources} PARENT_SCOPE)
  set(${list}_SIMD ${simd} PARENT_SCOPE)
  set(${list}_CUDA ${cuda} PARENT_SCOPE)
endfunction()
