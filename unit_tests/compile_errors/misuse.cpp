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

void misuse([[maybe_unused]] Exec const& exec) {
#if defined(CASE_stateful_functor)
  korral::parallel_for("loop", exec, 0, 9, Accumulating{});
#elif defined(CASE_mutable_lambda)
  korral::sequential_for("loop", exec, 0, 9, [total = Index{0}](Index i) mutable { total += i; });
#elif defined(CASE_wrong_arguments)
  korral::parallel_for("loop", exec, 0, 9, WantsTwo{});
#endif
}
