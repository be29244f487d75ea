# libtela: every layer in one shared library, which exports the functions of tela.h and no others.

set(header ${PROJECT_SOURCE_DIR}/include/tela.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "tela_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "\\($" "")

add_library(tela SHARED $<TARGET_OBJECTS:tela_run>)
target_link_libraries(tela PRIVATE tela_run)
target_include_directories(tela INTERFACE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(tela PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# -u brings in a public function that no other code in the library calls.
if(APPLE)
  foreach(name IN LISTS functions)
    target_link_options(tela PRIVATE LINKER:-u,_${name} LINKER:-exported_symbol,_${name})
  endforeach()
else()
  foreach(name IN LISTS functions)
    target_link_options(tela PRIVATE LINKER:--undefined=${name})
  endforeach()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  file(CONFIGURE OUTPUT ${script} @ONLY CONTENT "{ global: @functions@; local: *; };\n")
  target_link_options(tela PRIVATE LINKER:--version-script=${script})
  set_property(TARGET tela APPEND PROPERTY LINK_DEPENDS ${script})
endif()

include(GNUInstallDirs)
install(TARGETS tela)
install(FILES ${header} TYPE INCLUDE)
