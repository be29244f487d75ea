pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Some tests keep more threads than there are cores, which must not spin while they wait. What
# tests compile stays out of the user's cache.
set(test_environment OMP_WAIT_POLICY=passive TELA_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)

# tela_test(NAME LIBRARY [SOURCES...]) builds test_NAME.c of the current folder against one layer.
function(tela_test name library)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target "test_${folder}_${name}")
  add_executable(${target} test_${name}.c ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE ${library} PkgConfig::CMOCKA)
  add_test(NAME ${folder}/${name} COMMAND ${target})
  set_property(TEST ${folder}/${name} PROPERTY ENVIRONMENT ${test_environment})
endfunction()

# tela_ranks_test(NAME LIBRARY RANKS...) is the same for a test that includes ranks.h, and also runs it
# on each of those numbers of ranks. With more than two it is labelled slow.
function(tela_ranks_test name library)
  tela_test(${name} ${library})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target "test_${folder}_${name}")
  if(NOT TELA_HAS_MPI)
    return()
  endif()
  foreach(ranks IN LISTS ARGN)
    set(test ${folder}/${name}/${ranks}_ranks)
    add_test(NAME ${test}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}>)
    if(ranks GREATER 2)
      set_property(TEST ${test} PROPERTY LABELS slow)
    endif()
    # A rank that waits for a core holds up the others, which spin, so each is counted as one.
    set_property(TEST ${test} PROPERTY PROCESSORS ${ranks})
    # Open MPI's leave to run as root and on more ranks than cores. It frees little when it ends.
    set_tests_properties(${test} PROPERTIES TIMEOUT 600 ENVIRONMENT
      "${test_environment};OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_MCA_pml=ob1;ASAN_OPTIONS=detect_leaks=0")
  endforeach()
endfunction()

foreach(folder core comm device scenario formats space equations rules models models/flow models/heart
               models/lung models/wound view run plan study faults examples)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(fuzz)
