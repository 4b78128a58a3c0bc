cmake_minimum_required(VERSION 3.25)
project(
  Korral
  VERSION 0.1.0
  DESCRIPTION "Particle, graph and point-cloud algorithms on Kokkos"
  LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(KorralOptions)
include(KorralKokkos)
include(KorralCompileTime)

add_subdirectory(core)
add_subdirectory(algorithms)
if(KORRAL_BUILD_PROGRAMS)
  add_subdirectory(benchmarks/driver)
endif()
if(KORRAL_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks/suites)
endif()
if(KORRAL_INSTALL)
  include(KorralInstall)
endif()
if(KORRAL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(unit_tests)
endif()
if(KORRAL_BUILD_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
