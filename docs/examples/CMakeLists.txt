# Each example is a test, which passes if it prints what the manual says that it does.
function(korral_add_example name expected)
  add_executable(korral_example_${name} ${name}.cpp)
  korral_configure_target(korral_example_${name})
  target_link_libraries(korral_example_${name} PRIVATE korral::algorithms)
  add_test(NAME example.${name} COMMAND korral_example_${name})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

korral_add_example(five_jobs "sum 4950\ndepths 0 1 2\ndegree sums 3 4 3\npull 0.25\ncells 2\n")
korral_add_example(count_neighbors "neighbours 1 2 1 0\n")
