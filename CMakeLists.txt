cmake_minimum_required(VERSION 3.20)
project(tela VERSION 0.1.0 DESCRIPTION "A simulator of living tissue" LANGUAGES C)

option(TELA_CUDA "Build the GPU path if a CUDA compiler is found" ON)
option(TELA_MPI "Spread runs over ranks if MPI is found" ON)
option(TELA_OPENMP "Use threads if OpenMP is found" ON)
option(TELA_TESTS "Build the tests and benchmarks" ON)
option(TELA_WERROR "Treat warnings as errors" OFF)
option(TELA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(TELA_MODELS "" CACHE STRING "Folders of more models to build in; see docs/add-a-model.md")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)
include(cmake/Models.cmake)

# From the bottom up: each layer links only those before it.
foreach(layer core comm device scenario formats space equations rules models view run plan study cli)
  add_subdirectory(src/${layer})
endforeach()

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(TELA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
