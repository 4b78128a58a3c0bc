# These tests run the host compiler themselves, with the flags that a user's target would get.
add_library(korral_misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
target_link_libraries(korral_misuse PRIVATE korral::algorithms $<TARGET_NAME_IF_EXISTS:korral::mpi>)

set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags.txt")
set(includes "$<TARGET_PROPERTY:korral_misuse,INCLUDE_DIRECTORIES>")
set(own "^${PROJECT_SOURCE_DIR}/(core|algorithms)/")
set(options "$<TARGET_PROPERTY:korral_misuse,COMPILE_OPTIONS>")
file(GENERATE OUTPUT "${flags}" CONTENT "-std=c++20
'-I$<JOIN:$<FILTER:${includes},INCLUDE,${own}>,'\n'-I>'
'-isystem$<JOIN:$<FILTER:${includes},EXCLUDE,${own}>,'\n'-isystem>'
'-D$<JOIN:$<TARGET_PROPERTY:korral_misuse,COMPILE_DEFINITIONS>,'\n'-D>'
$<JOIN:$<FILTER:${options},EXCLUDE,^SHELL:>,\n>
${OpenMP_CXX_FLAGS}
" CONDITION "$<COMPILE_LANGUAGE:CXX>")

foreach(name IN ITEMS compile_errors headers_alone)
  korral_add_python_test(${name} compiler/test_${name}.py "KORRAL_COMPILER=${CMAKE_CXX_COMPILER}"
                         "KORRAL_FLAGS=${flags}" "KORRAL_HAS_MPI=$<BOOL:${KORRAL_HAS_MPI}>")
  set_tests_properties(${name} PROPERTIES LABELS compiler)
  korral_share_cores(${name})
endforeach()
