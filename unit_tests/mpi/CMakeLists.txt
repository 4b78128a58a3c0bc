add_library(korral_test_mpi_main OBJECT main.cpp)
korral_configure_target(korral_test_mpi_main)
target_link_libraries(korral_test_mpi_main PUBLIC korral::mpi GTest::gtest)
korral_test_program(mpi SOURCES communicator_test.cpp graph_test.cpp particles_test.cpp points_test.cpp
                    LIBRARIES korral_test_mpi_main)

# Open MPI would refuse more ranks than cores, and a container's root. Other MPIs ignore these.
set(environment
    OMP_NUM_THREADS=1 OMP_PROC_BIND=false KOKKOS_DISABLE_WARNINGS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_mpi_yield_when_idle=1
    # MPI keeps memory until the process ends.
    ASAN_OPTIONS=detect_leaks=0)

function(korral_add_mpi_test name ranks)
  add_test(NAME ${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900 RUN_SERIAL ON)
endfunction()

foreach(ranks RANGE 1 4)
  korral_add_mpi_test(mpi.ranks_${ranks} ${ranks} $<TARGET_FILE:korral_test_mpi> --gtest_brief=1 --gtest_filter=-Large*)
endforeach()
korral_add_mpi_test(mpi.large 2 $<TARGET_FILE:korral_test_mpi> --gtest_filter=Large*)
set_tests_properties(mpi.large PROPERTIES LABELS large)

add_executable(korral_example_on_ranks "${PROJECT_SOURCE_DIR}/docs/examples/on_ranks.cpp")
korral_configure_target(korral_example_on_ranks)
target_link_libraries(korral_example_on_ranks PRIVATE korral::mpi)
korral_add_mpi_test(example.on_ranks 3 $<TARGET_FILE:korral_example_on_ranks>)
set_tests_properties(example.on_ranks PROPERTIES PASS_REGULAR_EXPRESSION "deepest 38\nenergy -0.2[45]\ncells 800\n")

if(KORRAL_BUILD_PROGRAMS)
  korral_add_python_test(cli.ranks cli/test_ranks.py ${environment} "KORRAL=$<TARGET_FILE:korral>"
                         "MPIEXEC=${MPIEXEC_EXECUTABLE}" "KORRAL_SANITIZE=$<BOOL:${KORRAL_SANITIZE}>")
  set_tests_properties(cli.ranks PROPERTIES TIMEOUT 1800 RUN_SERIAL ON)
endif()
