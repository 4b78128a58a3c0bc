# Describes Debian's Kokkos with HIP switched on, as ../check-hip prepares it. It has no library.
set(Kokkos_DEVICES HIP OPENMP)
set(Kokkos_ENABLE_HIP ON)
set(Kokkos_ENABLE_OPENMP ON)

get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.prefix" ABSOLUTE)
file(GLOB_RECURSE bitcode "${prefix}/hip/ocml.bc")
get_filename_component(bitcode "${bitcode}" DIRECTORY)

add_library(Kokkos::kokkos INTERFACE IMPORTED)
target_include_directories(Kokkos::kokkos INTERFACE "${prefix}/hip/include" "${prefix}/openmp/usr/include/kokkos")
target_compile_options(Kokkos::kokkos INTERFACE -xhip --offload-arch=gfx942 -fopenmp "--rocm-path=${prefix}/hip/usr"
                                                --hip-version=6.4.43484 "--rocm-device-lib-path=${bitcode}")

# The examples can't be linked, so they are objects here.
add_library(examples OBJECT "${PROJECT_BINARY_DIR}/examples.cpp")
set_source_files_properties("${PROJECT_BINARY_DIR}/examples.cpp" PROPERTIES GENERATED ON)
korral_configure_target(examples)
target_link_libraries(examples PRIVATE korral::mpi)
