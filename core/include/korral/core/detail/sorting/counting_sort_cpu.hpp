// The CPU schedule of counting_sort. An atomic add stalls on its cache miss and on every earlier
// store, so a thread works in blocks: it prefetches the block's counters, then adds to them, and
// stores the items last.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

template <class Exec, class Counter, class KeyOf, class Place>
void counting_sort_cpu(std::string const& label, Exec const& exec, Index count, Counter* counters,
                       KeyOf const& key_of, Place const& place) {
  constexpr Index block = 256;
  constexpr Index chunk = 64 * block;
  backend::for_each_chunk(label, exec, ceil_div(count, chunk), [=](Index c) {
    Index slots[block];
    for (Index first = c * chunk, end = std::min(first + chunk, count); first < end;
         first += block) {
      Index const length = std::min(block, end - first);
      for (Index k = 0; k < length; ++k) {
        slots[k] = key_of(first + k);
        backend::prefetch(counters + slots[k]);
      }
      for (Index k = 0; k < length; ++k) {
        if (slots[k] >= 0) slots[k] = Kokkos::atomic_fetch_add(counters + slots[k], Counter{1});
      }
      for (Index k = 0; k < length; ++k) place.prefetch(slots[k]);
      for (Index k = 0; k < length; ++k) {
        if (slots[k] >= 0) place(first + k, slots[k]);
      }
    }
  });
}

}  // namespace korral::detail
