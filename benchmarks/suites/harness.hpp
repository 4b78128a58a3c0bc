// What the benchmark programs share. A case is named JOB/IMPL/SIZE, checks its result, and is then
// timed in real time with its data resident and its scratch memory warm.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <benchmark/benchmark.h>

#include <korral/core/transfer.hpp>

namespace korral::bench {

using Exec = DefaultExecutionSpace;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutRight, Exec::memory_space>;
template <class T>
using Rows = Kokkos::View<T* [3], Kokkos::LayoutRight, Exec::memory_space>;

inline constexpr bool on_gpu = backend::Traits<Exec>::is_gpu;

/// Each program defines this, and calls add_case from it.
void add_cases();

/// An exception from `run` fails the case and the program.
void add_case(std::string const& job, std::string const& implementation, std::string const& size,
              std::function<void(benchmark::State&)> const& run);

/// Runs `work` once and `check`s it, then times it. `items` is the work of one call.
void measure(benchmark::State& state, double items, std::function<void()> const& work,
             std::function<void()> const& check);

/// What the report compares a call's time with: the bytes of its inputs and outputs, each moved
/// once, or its arithmetic.
void count_bytes(benchmark::State& state, Index bytes);

template <class T>
void count_flop(benchmark::State& state, double flop) {
  state.counters[sizeof(T) == 4 ? "float_flop" : "double_flop"] = flop;
}

void require(bool condition, char const* what_is_wrong);

/// Keeps the last input that was asked for, so that the cases of one size make it once.
std::shared_ptr<void>& cached_input(std::string const& name);

template <class Input, class... Arguments>
Input const& input(std::string const& name, Arguments const&... arguments) {
  auto& cached = cached_input(name);
  if (!cached) cached = std::make_shared<Input>(arguments...);
  return *static_cast<Input const*>(cached.get());
}

}  // namespace korral::bench
