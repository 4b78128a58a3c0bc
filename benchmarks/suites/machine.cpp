// The machine's own limits, which the report holds the jobs against: copy bandwidth and the rate of
// fused multiply-adds.
#include <korral/core/lanes.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/transform_reduce.hpp>

#include "harness.hpp"

namespace korral::bench {
namespace {

void measure_copy(benchmark::State& state, Index count, std::string const& way) {
  Exec const exec;
  auto const from = detail::allocate<Array<Index>>("from", exec, count);
  auto const to = detail::allocate<Array<Index>>("to", exec, count);
  korral::parallel_for(
      "fill", exec, 0, count, KOKKOS_LAMBDA(Index i) {
        from(i) = i;
        to(i) = -1;
      });
  auto const copy_one = KOKKOS_LAMBDA(Index i) { to(i) = from(i); };
  // For long stretches, the C library writes past the caches, and so doesn't read what it replaces.
  Index const parts = exec.concurrency();
  auto const copy_part = KOKKOS_LAMBDA(Index part) {
    Index const first = count * part / parts;
    memcpy(&to(first), &from(first), (count * (part + 1) / parts - first) * sizeof(Index));
  };
  auto const work = [&] {
    if (way == "loop") return korral::parallel_for("copy", exec, 0, count, copy_one);
    if (on_gpu) return Kokkos::deep_copy(exec, to, from);
    korral::parallel_for("copy", exec, 0, parts, copy_part);
  };
  auto const is_wrong = KOKKOS_LAMBDA(Index i) { return Index{to(i) != i}; };
  measure(state, static_cast<double>(count), work, [&] {
    require(korral::transform_reduce("check", exec, 0, count, is_wrong) == 0, "the copy differs");
  });
  count_bytes(state, 2 * count * Index{sizeof(Index)});
}

/// Enough chains to hide the latency. They count the steps, but the compiler doesn't know `one`.
template <class T>
struct Chains {
  using Real = backend::Lanes<T>;
  static constexpr int chains = 12;

  Array<T> totals;
  int steps;
  T one;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    Real const unit(one);
    Real values[chains];
    for (int c = 0; c < chains; ++c) values[c] = Real(static_cast<T>(c) * one);
    KORRAL_UNROLL(16)
    for (int step = 0; step < steps; ++step) {
      for (Real& value : values) value = Kokkos::fma(value, unit, unit);
    }
    for (int c = 1; c < chains; ++c) values[0] = values[0] + values[c];
    if constexpr (std::is_arithmetic_v<Real>) {
      totals(thread) = values[0];
    } else {
      totals(thread) = backend::lane_of(values[0], 0);
    }
  }
};

template <class T>
void measure_fma(benchmark::State& state, int steps) {
  Exec const exec;
  Index const threads = Index{exec.concurrency()} * (on_gpu ? 1 : 64);
  Chains<T> const kernel{Array<T>("totals", threads), steps, 1};
  double const fmas = static_cast<double>(threads) * steps * kernel.chains * simd_width<T>;
  measure(
      state, fmas, [&] { korral::parallel_for("fma", exec, 0, threads, kernel); },
      [&] {
        int const total = kernel.chains * steps + kernel.chains * (kernel.chains - 1) / 2;
        require(std::ranges::count(to_host(exec, kernel.totals), total) == threads,
                "a chain's end differs");
      });
  count_flop<T>(state, 2 * fmas);
}

}  // namespace

void add_cases() {
  // A gibibyte each way is far more than any cache.
  for (Index const count : {Index{4096}, Index{1} << 27}) {
    for (std::string const way : {"loop", "memcpy"}) {
      add_case("copy", way, std::to_string(count),
               [=](benchmark::State& state) { measure_copy(state, count, way); });
    }
  }
  for (int const steps : {4096, 65536}) {
    add_case("fma_float", "chains", std::to_string(steps),
             [=](benchmark::State& state) { measure_fma<float>(state, steps); });
    add_case("fma_double", "chains", std::to_string(steps),
             [=](benchmark::State& state) { measure_fma<double>(state, steps); });
  }
}

}  // namespace korral::bench
