korral_test_program(mpi SOURCES communicator_test.cpp domains_test.cpp graph_test.cpp main.cpp
                                particles_test.cpp points_test.cpp steps_test.cpp
                    LIBRARIES korral::mpi)

foreach(ranks RANGE 1 4)
  korral_add_output_test(mpi.ranks_${ranks} PASSED RANKS ${ranks}
                         COMMAND $<TARGET_FILE:korral_test_mpi> --gtest_brief=1 --gtest_filter=-Large*)
endforeach()
if(KORRAL_FULL_TESTS)
  korral_add_output_test(mpi.large PASSED RANKS 2 COMMAND $<TARGET_FILE:korral_test_mpi> --gtest_filter=Large*)
  set_tests_properties(mpi.large PROPERTIES LABELS large RUN_SERIAL ON)
endif()

if(KORRAL_BUILD_PROGRAMS)
  korral_add_python_test(cli.ranks cli/test_ranks.py "KORRAL=$<TARGET_FILE:korral>"
                         "MPIEXEC=${MPIEXEC_EXECUTABLE}" "KORRAL_SANITIZE=$<BOOL:${KORRAL_SANITIZE}>"
                         "KORRAL_HAS_LASZIP=$<BOOL:${KORRAL_HAS_LASZIP}>")
  korral_use_ranks(cli.ranks 4)
  korral_share_cores(cli.ranks)
endif()
