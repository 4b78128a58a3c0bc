// Launches flat kernels for the patterns: a call for each index, or a chunk for each CPU thread.
#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include <korral/core/backend/traits.hpp>
#include <korral/core/error.hpp>
#include <korral/core/index.hpp>

namespace korral::backend {

/// Passes the functor as a kernel argument. Through constant memory, each launch of a large
/// functor would wait for the one before.
template <class Policy>
auto lightweight(Policy const& policy) {
  if constexpr (Traits<typename Policy::execution_space>::is_gpu) {
    return Kokkos::Experimental::require(policy,
                                         Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  } else {
    return policy;
  }
}

/// Kokkos counts a launch's teams in `int`.
inline int league_size(std::string const& label, Index teams) {
  if (teams >= std::numeric_limits<int>::max())
    detail::fail(label, "it needs ", teams, " teams, but a launch takes fewer than 2^31 - 1");
  return static_cast<int>(teams);
}

/// Calls body(i) for i in [0, count).
template <class Exec, class Body>
void for_each_index(std::string const& label, Exec const& exec, Index count, Body const& body) {
  if (count <= 0) return;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
  Kokkos::parallel_for(label, lightweight(Policy(exec, 0, count)), body);
}

/// Calls body(chunk) for a few long chunks of work, each on the next idle CPU thread.
template <class Exec, class Body>
void for_each_chunk(std::string const& label, Exec const& exec, Index count, Body const& body) {
  if (count <= 0) return;
  using Policy =
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(label, Policy(exec, 0, count).set_chunk_size(1), body);
}

/// How many CPU threads are worth waking for one light pass over `items`.
template <class Exec>
Index worker_count(Exec const& exec, Index items) {
  constexpr Index items_worth_a_thread = 4096;
  return std::clamp<Index>(items / items_worth_a_thread, 1, exec.concurrency());
}

}  // namespace korral::backend
