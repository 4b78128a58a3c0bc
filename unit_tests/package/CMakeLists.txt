# Each test builds consumer/ as a project of its own, with this build's compiler and dependencies.
set(settings "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DKokkos_DIR=${Kokkos_DIR}"
             "-DKokkosKernels_DIR=${KokkosKernels_DIR}" "-DKORRAL_BACKEND=${KORRAL_BACKEND}")
list(JOIN settings "|" settings)
set(ways Installed)
if(KORRAL_FULL_TESTS)
  list(APPEND ways Archive Fetched)
endif()
foreach(way IN LISTS ways)
  string(TOLOWER package.${way} name)
  korral_add_python_test(
    ${name} package/test_package.py "KORRAL_BUILD=${PROJECT_BINARY_DIR}" "KORRAL_SETTINGS=${settings}"
    "KORRAL_WAY=${way}" "KORRAL_HAS_MPI=$<BOOL:${KORRAL_HAS_MPI}>" "CMAKE=${CMAKE_COMMAND}"
    "CPACK=${CMAKE_CPACK_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
  set_tests_properties(${name} PROPERTIES LABELS package RESOURCE_LOCK build_tree TIMEOUT 3600)
  korral_share_cores(${name})
endforeach()

# So that the linter sees the README's program.
add_library(korral_example_app OBJECT EXCLUDE_FROM_ALL "${PROJECT_SOURCE_DIR}/docs/examples/project/app.cpp")
target_link_libraries(korral_example_app PRIVATE korral::algorithms)
