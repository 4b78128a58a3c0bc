// Each case must fail to compile with its own sentence. With no case chosen, the file compiles.
#include <korral/core.hpp>

using Exec = korral::DefaultExecutionSpace;
using korral::Index;

struct Accumulating {
  double total = 0;
  KOKKOS_FUNCTION void operator()(Index i) { total += static_cast<double>(i); }
};

struct WantsTwo {
  KOKKOS_FUNCTION void operator()(Index /*i*/, Index /*j*/) const {}
};

struct TakesTupleReference {
  KOKKOS_FUNCTION void operator()(korral::Tuple<int, int>& /*pair*/) const {}
};

struct WritesBoth {
  KOKKOS_FUNCTION void operator()(int& a, int& b) const { a = b = 0; }
};

void misuse([[maybe_unused]] Exec const& exec, [[maybe_unused]] Kokkos::View<int*, Exec> const& a) {
#if defined(CASE_stateful_functor)
  korral::parallel_for("loop", exec, 0, 9, Accumulating{});
#elif defined(CASE_mutable_lambda)
  korral::sequential_for("loop", exec, 0, 9, [total = Index{0}](Index i) mutable { total += i; });
#elif defined(CASE_wrong_arguments)
  korral::parallel_for("loop", exec, 0, 9, WantsTwo{});
#elif defined(CASE_zipped_by_reference)
  korral::for_each(exec, korral::zip(a, a), TakesTupleReference{});
#elif defined(CASE_write_to_const_input)
  korral::for_each(exec, korral::zip(a, korral::counting(0)), WritesBoth{});
#elif defined(CASE_wrong_arity)
  korral::transform(exec, korral::zip(a, a, a), a, WantsTwo{});
#elif defined(CASE_lazy_output)
  korral::copy(exec, a, korral::constant(1));
#elif defined(CASE_sort_lazy)
  korral::sort(exec, korral::permuted(a, a));
#endif
}
