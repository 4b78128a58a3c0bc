find_package(GTest REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(core_tests core/all_pairs_test.cpp core/loops_test.cpp core/scan_test.cpp core/select_test.cpp
               core/sort_test.cpp)
set(graph_tests graph/analytics_test.cpp graph/bfs_test.cpp graph/from_edges_test.cpp
                graph/frontier_test.cpp graph/neighbor_reduce_test.cpp)

# Clang warns of a deprecated function within libstdc++ 12's own stable_sort.
set_source_files_properties(core/select_test.cpp core/sort_test.cpp PROPERTIES
                            COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

function(korral_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(korral_test_${name} ${arg_SOURCES})
  korral_configure_target(korral_test_${name})
  target_include_directories(korral_test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/unit_tests")
  target_link_libraries(korral_test_${name} PRIVATE ${arg_LIBRARIES} GTest::gtest)
  # Most of a test's time is its compilation. The library under test keeps the build's own level.
  if(NOT KORRAL_ACTIVE_BACKEND STREQUAL "CUDA")
    target_compile_options(korral_test_${name} PRIVATE -O1)
  endif()
endfunction()

# Five threads are more than a small machine has cores, and divide nothing evenly.
function(korral_add_threaded_test name)
  if(NOT KORRAL_ACTIVE_BACKEND STREQUAL "OPENMP")
    add_test(NAME ${name} COMMAND ${ARGN})
    return()
  endif()
  foreach(threads IN ITEMS 1 2 5)
    add_test(NAME ${name}.threads_${threads} COMMAND ${ARGN})
    set_tests_properties(${name}.threads_${threads} PROPERTIES
                         ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false")
  endforeach()
endfunction()

# The arguments after the script are its environment.
function(korral_add_python_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/unit_tests/${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

add_library(korral_test_main STATIC support/main.cpp)
korral_configure_target(korral_test_main)
target_link_libraries(korral_test_main PRIVATE Kokkos::kokkos GTest::gtest)

add_library(korral_test_support OBJECT support/conduct.cpp)
korral_configure_target(korral_test_support)
target_include_directories(korral_test_support PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(korral_test_support PUBLIC korral::core korral_test_main GTest::gtest)

korral_test_program(core SOURCES ${core_tests} core/order_test.cpp core/sequences_test.cpp
                    LIBRARIES korral_test_support)
korral_test_program(
  graph SOURCES ${graph_tests} graph/kokkos_kernels_test.cpp
  LIBRARIES korral_test_support korral::algorithms)
korral_test_program(particles SOURCES particles/advance_test.cpp particles/forces_test.cpp
                                      particles/tree_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
korral_test_program(points SOURCES points/accumulator_test.cpp points/decimate_test.cpp
                                   points/fields_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
korral_test_program(resources SOURCES resources_test.cpp LIBRARIES korral_test_main korral::algorithms)
foreach(name IN ITEMS core graph particles points resources)
  korral_add_threaded_test(${name} korral_test_${name})
endforeach()
# These long runs of two or three bodies would spend minutes waking more threads than there are cores.
if(TEST particles.threads_5)
  set_property(TEST particles.threads_5 APPEND PROPERTY ENVIRONMENT
               "GTEST_FILTER=-*ThousandOrbits:*BurrausProblem*")
endif()

korral_test_program(large SOURCES core/large_test.cpp graph/large_test.cpp particles/large_test.cpp
                    LIBRARIES korral_test_support korral::algorithms)
add_test(NAME large COMMAND korral_test_large)
set_tests_properties(large PROPERTIES LABELS large)

korral_test_program(
  io SOURCES io/bodies_test.cpp io/cloud_writer_test.cpp io/edge_lists_test.cpp
             io/graph_formats_test.cpp io/lidar_test.cpp io/limits_test.cpp
             io/output_test.cpp io/pcd_test.cpp
             io/ply_test.cpp io/point_text_test.cpp io/snapshots_test.cpp
  LIBRARIES korral::io korral_test_main HDF5::HDF5 ZLIB::ZLIB)
target_compile_definitions(korral_test_io PRIVATE KORRAL_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
korral_add_threaded_test(io korral_test_io)

# The same tests again on the code that this backend doesn't otherwise run: the pure-Kokkos twins of
# the vendor's pieces and, on OpenMP, the GPU schedules in teams of two threads.
if(KORRAL_ACTIVE_BACKEND MATCHES "^(CUDA|OPENMP)$")
  set(algorithms "${PROJECT_SOURCE_DIR}/algorithms")
  get_target_property(twin_sources korral_algorithms SOURCES)
  # Lanes that vote exist only on a GPU.
  if(KORRAL_ACTIVE_BACKEND STREQUAL "CUDA")
    list(FILTER twin_sources INCLUDE REGEX "^src/(graph/|particles/(.*_sum|generators))")
    set(backend_test particles/tree_test.cpp)
  else()
    list(FILTER twin_sources INCLUDE REGEX "^src/(graph|points)/")
    set(backend_test points/decimate_test.cpp)
  endif()
  list(TRANSFORM twin_sources PREPEND "${algorithms}/")
  korral_test_program(twins SOURCES ${core_tests} ${graph_tests} ${backend_test} ${twin_sources}
                      LIBRARIES korral_test_support)
  target_include_directories(korral_test_twins PRIVATE "${algorithms}/include")
  target_compile_definitions(korral_test_twins PRIVATE KORRAL_PURE_KOKKOS KORRAL_IMPL_HOST_TEAM_SIZE=2)
  set_target_properties(korral_test_twins PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  if(KORRAL_ACTIVE_BACKEND STREQUAL "OPENMP")
    set_target_properties(korral_test_twins PROPERTIES UNITY_BUILD ON)
  endif()
  # Teams of two have tiny tiles, so they need more scratch than a GPU, and are slow on large clouds.
  add_test(NAME twins COMMAND korral_test_twins --gtest_filter=-*BytesOfScratch*:DecimateAccuracy.*)
  set_tests_properties(twins PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false")
endif()

add_subdirectory(api)
add_subdirectory(compile_errors)
add_subdirectory(fuzz)
korral_add_python_test(docs test_docs.py)
if(KORRAL_INSTALL AND KORRAL_BUILD_PROGRAMS AND NOT KORRAL_SANITIZE)
  add_subdirectory(package)
endif()
if(KORRAL_HAS_MPI)
  add_subdirectory(mpi)
endif()

if(KORRAL_BUILD_PROGRAMS)
  foreach(name IN ITEMS cloud_peers clouds commands graphs nbody public_data resources snapshots)
    korral_add_python_test(cli.${name} cli/test_${name}.py "KORRAL=$<TARGET_FILE:korral>"
                           "KORRAL_SANITIZE=$<BOOL:${KORRAL_SANITIZE}>")
  endforeach()
  add_test(NAME demo COMMAND korral_demo)
endif()

# Each benchmark checks its results, so its smallest cases are tests of it and of its peers.
if(KORRAL_BUILD_BENCHMARKS)
  korral_add_python_test(report report/test_report.py "KORRAL_PROGRAMS=$<TARGET_FILE_DIR:korral_bench_core>"
                         OMP_NUM_THREADS=2)
  foreach(name IN ITEMS core graph machine particles points)
    add_test(NAME bench.${name} COMMAND korral_bench_${name} --benchmark_min_time=0.001
                                        "--benchmark_filter=/(kron:12|4096|120000)/")
  endforeach()
endif()
