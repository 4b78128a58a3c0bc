// The GPU schedule of counting_sort: one thread and one atomic add for each item.
#pragma once

#include <string>

#include <korral/core/backend/launch.hpp>

namespace korral::detail {

template <class Exec, class Counter, class KeyOf, class Place>
KORRAL_HOLDS_LAMBDAS void counting_sort_gpu(std::string const& label, Exec const& exec, Index count,
                                            Counter* counters, KeyOf const& key_of,
                                            Place const& place) {
  backend::for_each_index(
      label, exec, count, KOKKOS_LAMBDA(Index i) {
        Index const key = key_of(i);
        if (key < 0) return;
        place(i, static_cast<Index>(Kokkos::atomic_fetch_add(counters + key, Counter{1})));
      });
}

}  // namespace korral::detail
