find_package(benchmark REQUIRED)
set(peers "${PROJECT_SOURCE_DIR}/benchmarks/peers")

set(facts "${CMAKE_CURRENT_BINARY_DIR}/build_facts.cpp")
add_custom_target(
  korral_build_facts BYPRODUCTS "${facts}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${facts}"
          "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, $<CONFIG>"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/build_facts.cmake")
add_library(korral_bench_facts STATIC "${facts}")
add_dependencies(korral_bench_facts korral_build_facts)
korral_configure_target(korral_bench_facts)
target_include_directories(korral_bench_facts PUBLIC "${PROJECT_SOURCE_DIR}/benchmarks")

add_library(korral_bench_harness STATIC harness.cpp)
korral_configure_target(korral_bench_harness)
target_link_libraries(korral_bench_harness PUBLIC korral::algorithms korral_bench_facts benchmark::benchmark)

add_custom_target(korral_benchmarks)
foreach(domain IN ITEMS core graph machine particles points)
  add_executable(korral_bench_${domain} ${domain}.cpp)
  korral_configure_target(korral_bench_${domain})
  korral_use_precompiled(kokkos korral_bench_${domain})
  target_link_libraries(korral_bench_${domain} PRIVATE korral_bench_harness)
  add_dependencies(korral_benchmarks korral_bench_${domain})
endforeach()
add_library(korral_peer_stock OBJECT "${peers}/stock.cpp")
korral_configure_target(korral_peer_stock)
korral_use_precompiled(kokkos korral_bench_harness korral_peer_stock)
target_link_libraries(korral_peer_stock PRIVATE korral::core)
target_link_libraries(korral_bench_core PRIVATE korral_peer_stock)
target_sources(korral_bench_graph PRIVATE "${peers}/spmv.cpp")
target_link_libraries(korral_bench_points PRIVATE korral::io)
# Without this, the plain loop would check errno after each square root.
set_source_files_properties(particles.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno SKIP_PRECOMPILE_HEADERS ON)

if(KORRAL_ACTIVE_BACKEND STREQUAL "CUDA")
  # Kokkos' compiler launcher hands C++ sources to nvcc, with the architecture that Kokkos has.
  foreach(domain IN ITEMS core graph particles points)
    set_source_files_properties("${peers}/cuda_${domain}.cu" PROPERTIES LANGUAGE CXX)
    target_sources(korral_bench_${domain} PRIVATE "${peers}/cuda_${domain}.cu")
  endforeach()
  set_source_files_properties("${peers}/cub_centroids.cu" PROPERTIES LANGUAGE CXX)
  set_source_files_properties("${peers}/cuda_bfs.cu" PROPERTIES LANGUAGE CXX)
  target_sources(korral_bench_points PRIVATE "${peers}/cub_centroids.cu")
  target_sources(korral_bench_graph PRIVATE "${peers}/cuda_bfs.cu")
  set_source_files_properties("${peers}/cuda_particles.cu" PROPERTIES COMPILE_OPTIONS --use_fast_math)
  target_compile_definitions(korral_bench_harness PUBLIC KORRAL_PEERS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(korral_bench_graph PRIVATE CUDA::cusparse)

  # The same cases on the pure-Kokkos twins.
  add_executable(korral_bench_core_pure core.cpp $<TARGET_OBJECTS:korral_peer_stock>)
  korral_configure_target(korral_bench_core_pure)
  target_link_libraries(korral_bench_core_pure PRIVATE korral_bench_harness)
  target_compile_definitions(korral_bench_core_pure PRIVATE KORRAL_PURE_KOKKOS)
elseif(NOT KORRAL_ACTIVE_BACKEND MATCHES "^(HIP|SYCL)$")
  target_sources(korral_bench_graph PRIVATE "${peers}/cpu_bfs.cpp")
  target_sources(korral_bench_particles PRIVATE "${peers}/cpu_forces.cpp")

  find_package(TBB QUIET)
  find_package(hwy QUIET)
  if(TARGET TBB::tbb AND TARGET hwy::hwy_contrib)
    target_sources(korral_bench_core PRIVATE "${peers}/cpu_sorts.cpp")
    target_link_libraries(korral_bench_core PRIVATE TBB::tbb hwy::hwy_contrib hwy::hwy)
    target_compile_definitions(korral_bench_core PRIVATE KORRAL_PEERS_CPU_SORTS)
  endif()

  # PCL's own package config needs VTK and much else that its voxel filter and reader don't.
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(PCL QUIET IMPORTED_TARGET pcl_filters pcl_io)
  endif()
  if(PCL_FOUND)
    add_library(korral_peer_pcl STATIC "${peers}/pcl.cpp")
    korral_configure_target(korral_peer_pcl)
    # Clang 19 takes a cast in the Boost that PCL uses for an error.
    target_compile_options(korral_peer_pcl PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-enum-constexpr-conversion>)
    target_link_libraries(korral_peer_pcl PRIVATE PkgConfig::PCL)
    target_compile_definitions(korral_peer_pcl PUBLIC KORRAL_PEERS_PCL)
    target_link_libraries(korral_bench_points PRIVATE korral_peer_pcl)
  endif()
endif()
