# Each test builds one case of misuse.cpp, and looks for its sentence in the compiler's output.
add_library(korral_misuse OBJECT misuse.cpp)
korral_configure_target(korral_misuse)
target_link_libraries(korral_misuse PRIVATE korral::core)

function(korral_add_compile_error case sentence)
  add_library(korral_misuse_${case} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  set_target_properties(korral_misuse_${case} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_definitions(korral_misuse_${case} PRIVATE CASE_${case})
  target_link_libraries(korral_misuse_${case} PRIVATE korral::core)
  add_test(NAME compile_error.${case}
           COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target korral_misuse_${case})
  set_tests_properties(
    compile_error.${case}
    PROPERTIES PASS_REGULAR_EXPRESSION "static assertion failed[^\n]*${sentence}"
               FAIL_REGULAR_EXPRESSION "error:.*error:" RESOURCE_LOCK build_tree LABELS compile_error)
endfunction()

korral_add_compile_error(stateful_functor "drop `mutable`, or use transform_reduce")
korral_add_compile_error(mutable_lambda "drop `mutable`, or use transform_reduce")
korral_add_compile_error(wrong_arguments "be called with the arguments")
korral_add_compile_error(zipped_by_reference "a zipped element is a temporary")
korral_add_compile_error(write_to_const_input "writable reference to a read-only input")
korral_add_compile_error(wrong_arity "one argument for each zipped array")
korral_add_compile_error(lazy_output "an output must be writable")
korral_add_compile_error(sort_lazy "only writable Views, and zips of them")
