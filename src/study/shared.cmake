# libtela: every layer in one shared library, which exports the functions of tela.h and no others.

function(tela_shared_library target)
  set(header ${PROJECT_SOURCE_DIR}/include/tela.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} declarations)
  string(REGEX MATCHALL "tela_[a-z_]+\\(" functions "${declarations}")
  list(TRANSFORM functions REPLACE "\\($" "")

  add_library(${target} SHARED $<TARGET_OBJECTS:tela_study>)
  target_link_libraries(${target} PRIVATE tela_study)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tela INSTALL_RPATH_USE_LINK_PATH ON)

  # -u brings in a public function that no other code in the library calls.
  if(APPLE)
    foreach(name IN LISTS functions)
      target_link_options(${target} PRIVATE LINKER:-u,_${name} LINKER:-exported_symbol,_${name})
    endforeach()
  else()
    foreach(name IN LISTS functions)
      target_link_options(${target} PRIVATE LINKER:--undefined=${name})
    endforeach()
    set(script ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
    file(CONFIGURE OUTPUT ${script} @ONLY CONTENT "{ global: @functions@; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()

tela_shared_library(tela_shared)
target_include_directories(tela_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(tela_shared PROPERTIES EXPORT_NAME tela
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
