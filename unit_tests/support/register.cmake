# How test programs are built, and how each kind of test is given to CTest.

function(korral_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(korral_test_${name} ${arg_SOURCES})
  korral_configure_target(korral_test_${name})
  korral_use_precompiled(tests korral_test_${name})
  set_target_properties(korral_test_${name} PROPERTIES UNITY_BUILD ${KORRAL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(korral_test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/unit_tests")
  target_link_libraries(korral_test_${name} PRIVATE ${arg_LIBRARIES} Kokkos::kokkos GTest::gtest)
  # Clang warns of a deprecated function within libstdc++ 12's own stable_sort.
  target_compile_options(korral_test_${name} PRIVATE ${KORRAL_QUICK_OPTIONS}
                                                     $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
endfunction()

# CTest runs tests side by side, and counts each one's threads against the cores.
function(korral_use_threads name threads)
  set_property(TEST ${name} PROPERTY PROCESSORS ${threads})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=${threads} OMP_PROC_BIND=false)
endfunction()

# For a long test that often leaves a core idle: it starts early, and another runs beside it.
function(korral_share_cores name)
  set_tests_properties(${name} PROPERTIES PROCESSORS 1 COST 100)
endfunction()

# Five threads are more than a small machine has cores, and divide nothing evenly.
function(korral_add_threaded_test name)
  if(NOT KORRAL_ACTIVE_BACKEND STREQUAL "OPENMP")
    add_test(NAME ${name} COMMAND ${ARGN})
    return()
  endif()
  foreach(threads IN ITEMS 1 2 5)
    add_test(NAME ${name}.threads_${threads} COMMAND ${ARGN})
    korral_use_threads(${name}.threads_${threads} ${threads})
  endforeach()
endfunction()

set(KORRAL_PEER_PYTHON "" CACHE FILEPATH "A Python with ASE, laspy[lazrs], pynbody and yt, if the usual one lacks them")

# The arguments after the script are its environment.
function(korral_add_python_test name script)
  set(python Python3::Interpreter)
  if(KORRAL_PEER_PYTHON AND name MATCHES "^cli.(graph_peers|molecules|neighbor_peers|surveys|viewers)$")
    set(python "${KORRAL_PEER_PYTHON}")
  endif()
  add_test(NAME ${name} COMMAND "${python}" -B "${PROJECT_SOURCE_DIR}/unit_tests/${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

# Open MPI would refuse more ranks than cores, and a container's root. Other MPIs ignore these.
function(korral_use_ranks name ranks)
  set_property(
    TEST ${name} APPEND
    PROPERTY ENVIRONMENT OMP_NUM_THREADS=1 OMP_PROC_BIND=false KOKKOS_DISABLE_WARNINGS=1
             OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
             PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
             OMPI_MCA_hwloc_base_binding_policy=none
             # MPI keeps memory until the process ends.
             ASAN_OPTIONS=detect_leaks=0)
  set_tests_properties(${name} PROPERTIES PROCESSORS ${ranks} TIMEOUT 1800 RESOURCE_LOCK mpi)
endfunction()

# It passes if COMMAND, on RANKS ranks if that is given, succeeds and prints what matches `expected`.
function(korral_add_output_test name expected)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "RANKS" "COMMAND")
  if(arg_RANKS)
    list(PREPEND arg_COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS})
  endif()
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DEXPECTED=${expected}" -P
                                "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect_output.cmake" -- ${arg_COMMAND})
  if(arg_RANKS)
    korral_use_ranks(${name} ${arg_RANKS})
  endif()
endfunction()
