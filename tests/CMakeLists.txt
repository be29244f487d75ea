pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# tela_test(NAME LIBRARY [SOURCES...]) builds test_NAME.c of the current folder against one layer.
function(tela_test name library)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target "test_${folder}_${name}")
  add_executable(${target} test_${name}.c ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE ${library} PkgConfig::CMOCKA)
  add_test(NAME ${folder}/${name} COMMAND ${target})
  # Some tests keep more threads than there are cores, which must not spin while they wait.
  set_property(TEST ${folder}/${name} PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

foreach(folder core device scenario formats space models/lung models/wound run)
  add_subdirectory(${folder})
endforeach()
