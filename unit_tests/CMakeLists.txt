find_package(GTest REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(support/register.cmake)

korral_add_precompiled(tests HEADERS <Kokkos_Core.hpp> <Kokkos_SIMD.hpp> <gtest/gtest.h> <random>
                       LIBRARIES Kokkos::kokkos GTest::gtest OPTIONS ${KORRAL_QUICK_OPTIONS})

set(core_tests core/all_pairs_test.cpp core/loops_test.cpp core/merge_test.cpp core/scan_test.cpp
               core/select_test.cpp core/sort_test.cpp)
set(graph_tests graph/analytics_test.cpp graph/bfs_test.cpp graph/from_edges_test.cpp
                graph/frontier_test.cpp graph/neighbor_reduce_test.cpp graph/pieces_test.cpp
                graph/structure_test.cpp)

add_library(korral_test_main STATIC support/main.cpp)
korral_configure_target(korral_test_main)
target_link_libraries(korral_test_main PRIVATE Kokkos::kokkos GTest::gtest)

add_library(korral_test_support OBJECT support/conduct.cpp)
korral_configure_target(korral_test_support)
target_include_directories(korral_test_support PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(korral_test_support PUBLIC korral::core korral_test_main GTest::gtest)

# support/conduct.cpp says why the instance's default constructor is watched.
if(KORRAL_ACTIVE_BACKEND MATCHES "^(OPENMP|SERIAL)$")
  set(constructor_OPENMP _ZN6Kokkos6OpenMPC1Ev)
  set(constructor_SERIAL _ZN6Kokkos6SerialC1Ev)
  set(constructor ${constructor_${KORRAL_ACTIVE_BACKEND}})
  target_compile_definitions(korral_test_support PRIVATE KORRAL_DEFAULT_CONSTRUCTOR="${constructor}")
  target_link_options(korral_test_support INTERFACE "LINKER:--wrap=${constructor}")
endif()
foreach(target IN ITEMS korral_test_main korral_test_support)
  korral_use_precompiled(tests ${target})
  target_compile_options(${target} PRIVATE ${KORRAL_QUICK_OPTIONS})
endforeach()

korral_test_program(core SOURCES ${core_tests} core/order_test.cpp core/sequences_test.cpp
                    LIBRARIES korral_test_support)
korral_test_program(
  graph SOURCES ${graph_tests} graph/kokkos_kernels_test.cpp
  LIBRARIES korral_test_support korral::algorithms)
korral_test_program(particles SOURCES particles/advance_test.cpp particles/block_steps_test.cpp particles/fmm_test.cpp
                                      particles/force_solver_test.cpp particles/forces_test.cpp
                                      particles/pair_force_test.cpp particles/periodic_test.cpp
                                      particles/softenings_test.cpp particles/tree_sum_test.cpp particles/tree_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
korral_test_program(points SOURCES points/accumulator_test.cpp points/decimate_test.cpp
                                   points/fields_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
korral_test_program(spatial SOURCES spatial/clusters_test.cpp spatial/folds_test.cpp spatial/index_test.cpp
                                    spatial/lists_test.cpp spatial/surfaces_test.cpp spatial/verlet_list_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
korral_test_program(resources SOURCES resources_test.cpp LIBRARIES korral_test_main korral::algorithms)
foreach(name IN ITEMS core graph particles points resources spatial)
  korral_add_threaded_test(${name} korral_test_${name})
endforeach()
# It fills a GPU's memory, so another test's program could not start beside it.
if(KORRAL_ACTIVE_BACKEND MATCHES "^(CUDA|HIP|SYCL)$")
  set_tests_properties(resources PROPERTIES RUN_SERIAL ON)
endif()
# These long runs of two or three bodies would spend minutes waking more threads than there are cores,
# or in the sanitizers' checks of each launch.
if(TEST particles.threads_5)
  set(short_runs "GTEST_FILTER=-*ThousandOrbits:*BurrausProblem*")
  set_property(TEST particles.threads_5 APPEND PROPERTY ENVIRONMENT "${short_runs}")
  if(KORRAL_SANITIZE AND NOT KORRAL_FULL_TESTS)
    set_property(TEST particles.threads_2 APPEND PROPERTY ENVIRONMENT "${short_runs}")
  endif()
endif()

if(KORRAL_FULL_TESTS)
  korral_test_program(large SOURCES core/large_test.cpp graph/large_test.cpp particles/large_test.cpp
                      LIBRARIES korral_test_support korral::algorithms)
  add_test(NAME large COMMAND korral_test_large)
  set_tests_properties(large PROPERTIES LABELS large RUN_SERIAL ON)
endif()

korral_test_program(
  io SOURCES io/bodies_test.cpp io/cloud_writer_test.cpp io/edge_lists_test.cpp
             io/graph_dialects_test.cpp io/graph_formats_test.cpp io/lidar_test.cpp io/limits_test.cpp
             io/named_vertices_test.cpp io/output_test.cpp io/pcd_test.cpp io/ply_test.cpp
             io/point_text_test.cpp io/snapshots_test.cpp io/surveys_test.cpp io/text_tables_test.cpp
             io/xyz_test.cpp
  LIBRARIES korral::io korral_test_main HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(korral_test_io PRIVATE KORRAL_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
korral_add_threaded_test(io korral_test_io)

# The same tests again on the code that this backend doesn't otherwise run: the pure-Kokkos twins of
# the vendor's pieces and, on OpenMP, the GPU schedules in teams of two threads.
option(KORRAL_TEST_GPU_SCHEDULES "On OpenMP, also test the GPU schedules, which are slow to compile" OFF)
if(KORRAL_ACTIVE_BACKEND STREQUAL "CUDA"
   OR (KORRAL_ACTIVE_BACKEND STREQUAL "OPENMP" AND (KORRAL_TEST_GPU_SCHEDULES OR KORRAL_FULL_TESTS)))
  set(algorithms "${PROJECT_SOURCE_DIR}/algorithms")
  get_target_property(twin_sources korral_algorithms SOURCES)
  # The tree walks' GPU schedules need real warps.
  if(KORRAL_ACTIVE_BACKEND STREQUAL "CUDA")
    list(FILTER twin_sources INCLUDE REGEX "^src/(graph/|particles/(.*_sum|fmm|generators|solve|reference)|spatial/verlet)")
    set(backend_test particles/fmm_test.cpp particles/tree_test.cpp spatial/verlet_list_test.cpp)
  else()
    list(FILTER twin_sources INCLUDE REGEX "^src/(graph|points)/")
    set(backend_test points/decimate_test.cpp)
  endif()
  list(APPEND twin_sources src/spatial/clusters.cpp src/spatial/count_neighbors.cpp src/spatial/index.cpp
       src/spatial/nearest.cpp src/spatial/neighbor_lists.cpp)
  list(TRANSFORM twin_sources PREPEND "${algorithms}/")
  korral_test_program(twins SOURCES ${core_tests} ${graph_tests} ${backend_test} spatial/lists_test.cpp ${twin_sources}
                      LIBRARIES korral_test_support)
  target_include_directories(korral_test_twins PRIVATE "${algorithms}/include")
  target_compile_definitions(korral_test_twins PRIVATE KORRAL_PURE_KOKKOS KORRAL_IMPL_HOST_TEAM_SIZE=2)
  set_target_properties(korral_test_twins PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  # Teams of two have tiny tiles, so they need more scratch than a GPU, and are slow on large clouds.
  set(left_out *BytesOfScratch*:DecimateAccuracy.*)
  if(KORRAL_ACTIVE_BACKEND STREQUAL "OPENMP" AND NOT KORRAL_FULL_TESTS)
    # These spend minutes in barriers, and shorter tests run the same schedules.
    string(APPEND left_out :PageRank.MatchesTheReference*:Triangles.MatchTheReference:Cores.MatchTheReference
           :NeighborsWithin.MatchesBruteForce*:NeighborsWithin.TakesOther*:AllPairs.AMutualFunction*)
  endif()
  add_test(NAME twins COMMAND korral_test_twins --gtest_filter=-${left_out})
  korral_use_threads(twins 2)
endif()

# A program that prints the right thing and then fails must not pass, nor one that prints the wrong thing.
korral_add_output_test(output_test.status right COMMAND sh -c "echo right && false")
korral_add_output_test(output_test.text right COMMAND sh -c "echo wrong")
set_tests_properties(output_test.status output_test.text PROPERTIES WILL_FAIL ON)

# These see the library as a host compiler does.
if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  add_subdirectory(compiler)
  if(KORRAL_BUILD_PROGRAMS AND KORRAL_HAS_MPI)
    korral_add_python_test(api api/test_api.py "KORRAL=$<TARGET_FILE:korral>"
                           "KORRAL_INCLUDES=$<JOIN:$<TARGET_PROPERTY:korral_mpi,INCLUDE_DIRECTORIES>,:>")
    set_tests_properties(api PROPERTIES LABELS compiler)
  endif()
endif()
add_subdirectory(fuzz)
korral_add_python_test(docs test_docs.py)
if(KORRAL_INSTALL AND KORRAL_BUILD_PROGRAMS AND NOT KORRAL_SANITIZE)
  add_subdirectory(package)
endif()
if(KORRAL_HAS_MPI)
  add_subdirectory(mpi)
endif()

if(KORRAL_BUILD_PROGRAMS)
  foreach(name IN ITEMS cloud_peers clouds commands graph_peers graphs long_range molecules nbody
                       neighbor_peers neighbors public_data resources run_files snapshots surveys viewers)
    korral_add_python_test(cli.${name} cli/test_${name}.py "KORRAL=$<TARGET_FILE:korral>"
                           "KORRAL_SANITIZE=$<BOOL:${KORRAL_SANITIZE}>" "KORRAL_HAS_LASZIP=$<BOOL:${KORRAL_HAS_LASZIP}>")
    korral_use_threads(cli.${name} 2)
  endforeach()
  add_test(NAME demo COMMAND korral_demo)
  korral_use_threads(demo 2)
endif()

# Each benchmark checks its results, so its smallest cases are tests of it and of its peers.
if(KORRAL_BUILD_BENCHMARKS)
  korral_add_python_test(report report/test_report.py "KORRAL_PROGRAMS=$<TARGET_FILE_DIR:korral_bench_core>")
  korral_use_threads(report 2)
  foreach(name IN ITEMS calls core graph machine particles points spatial)
    add_test(NAME bench.${name} COMMAND korral_bench_${name} --benchmark_min_time=0.001
                                        "--benchmark_filter=/(fcc:6|kron:12|4096|120000)/")
    korral_use_threads(bench.${name} 2)
  endforeach()
endif()
