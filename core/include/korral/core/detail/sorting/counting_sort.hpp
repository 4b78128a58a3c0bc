// Counting sort with atomic counters, which builds a graph's CSR rows. There are too many keys for
// each thread to keep its own histogram.
#pragma once

#include <string>

#include <korral/core/detail/sorting/counting_sort_cpu.hpp>
#include <korral/core/detail/sorting/counting_sort_gpu.hpp>

namespace korral::detail {

struct PlaceNothing {
  void prefetch(Index /*slot*/) const {}
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index /*i*/, Index /*slot*/) const {}
};

/// For each i in [0, count) with key_of(i) >= 0, increments counters[key_of(i)] and calls place(i,
/// slot), where slot is the counter's old value. Items with one key get their slots in no fixed
/// order. A CPU calls place.prefetch(slot) shortly before.
template <class Exec, class Counter, class KeyOf, class Place>
void counting_sort(std::string const& label, Exec const& exec, Index count, Counter* counters,
                   KeyOf const& key_of, Place const& place) {
  if constexpr (backend::Traits<Exec>::is_gpu) {
    counting_sort_gpu(label, exec, count, counters, key_of, place);
  } else {
    counting_sort_cpu(label, exec, count, counters, key_of, place);
  }
}

}  // namespace korral::detail
