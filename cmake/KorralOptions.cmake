# The build's options, and the settings that Korral's own targets share.

set(KORRAL_BACKEND "" CACHE STRING "CUDA, OPENMP or SERIAL; empty means Kokkos' default")
set_property(CACHE KORRAL_BACKEND PROPERTY STRINGS "" CUDA OPENMP SERIAL)
option(KORRAL_PURE_KOKKOS "Use the pure-Kokkos twin of every vendor-specific piece" OFF)
option(KORRAL_BUILD_IO "Build korral::io, the readers and writers" ON)
set(KORRAL_BUILD_MPI AUTO CACHE STRING "Build korral::mpi: ON, OFF, or AUTO for wherever MPI is found")
set_property(CACHE KORRAL_BUILD_MPI PROPERTY STRINGS AUTO ON OFF)
option(KORRAL_BUILD_PROGRAMS "Build the korral program" ${PROJECT_IS_TOP_LEVEL})
option(KORRAL_BUILD_BENCHMARKS "Build the Google Benchmark programs" ${PROJECT_IS_TOP_LEVEL})
option(KORRAL_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(KORRAL_INSTALL "Make the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(KORRAL_SANITIZE "Build with ASan, UBSan and Kokkos' bounds checks" OFF)
option(KORRAL_BUILD_FUZZERS "With the tests, build a libFuzzer program for each reader; needs clang" OFF)
option(KORRAL_WARNINGS_AS_ERRORS "Fail on a warning in Korral's own code" OFF)

if((KORRAL_BUILD_PROGRAMS OR KORRAL_BUILD_BENCHMARKS OR KORRAL_BUILD_TESTS) AND NOT KORRAL_BUILD_IO)
  message(FATAL_ERROR "The programs, benchmarks and tests need KORRAL_BUILD_IO=ON.")
endif()

set(KORRAL_HAS_MPI OFF)
if(KORRAL_BUILD_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  if(KORRAL_BUILD_MPI STREQUAL "AUTO")
    find_package(MPI 3.0 COMPONENTS CXX)
  else()
    find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
  endif()
  set(KORRAL_HAS_MPI ${MPI_FOUND})
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

if(KORRAL_SANITIZE)
  add_compile_options(-fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # Kokkos checks indices in its headers, so this works with a library that was built without it.
  add_compile_definitions(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK=)
endif()

# Warnings stay private, so that no flag of ours reaches a project that links Korral.
function(korral_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
                                           $<$<BOOL:${KORRAL_WARNINGS_AS_ERRORS}>:-Werror>)
  # GCC 12 takes a Serial-only Kokkos' plain reference counts for a use after free.
  if(KORRAL_ACTIVE_BACKEND STREQUAL "SERIAL" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wno-use-after-free)
  endif()
endfunction()
