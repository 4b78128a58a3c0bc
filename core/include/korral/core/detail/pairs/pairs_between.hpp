// Sums the pair interactions between two sets, for both sets at once, as distributed direct forces
// need. Each pair is evaluated once where the backend allows. Tiles are paired in rounds, so that
// no two threads write to one sum.
#pragma once

#include <string>

#include <korral/core/all_pairs.hpp>
#include <korral/core/detail/pairs/pairs_between_cpu.hpp>
#include <korral/core/detail/pairs/pairs_between_gpu.hpp>
#include <korral/core/transform_reduce.hpp>

namespace korral::detail {

template <class Store>
struct ShiftedStore {
  Store store;
  Index begin;

  template <class Sum>
  KOKKOS_FUNCTION void operator()(Index i, Sum const& sum) const {
    store(begin + i, sum);
  }
};

/// Items are numbered through both sets, neither of which is empty. Calls store(i, sum) with each
/// item's sum over the other set. `pair` must have `mutual`. Doesn't fence.
template <class Exec, class Target, class Source, class Pair, class Store>
void pairs_between(std::string const& label, Exec const& exec, Index first_size, Index second_size,
                   Target const& target, Source const& source, Pair const& pair, Store const& store,
                   Scratch<Exec> scratch) {
  Index const count = first_size + second_size;
  PairProblem<Target, Source, Pair> const problem{count, count, target, source, pair, false};
  if constexpr (backend::Traits<Exec>::has_warp_shuffles) {
    pairs_between_gpu(label, exec, first_size, problem, store, scratch);
  } else if constexpr (!backend::Traits<Exec>::is_gpu) {
    pairs_between_cpu(label, exec, first_size, problem, store, scratch);
  } else {
    for (Index const own : {Index{0}, first_size}) {
      Index const targets = own == 0 ? first_size : second_size;
      all_pairs(label, exec, targets, count - targets, ShiftedValue<Target>{target, own},
                ShiftedValue<Source>{source, first_size - own}, pair,
                ShiftedStore<Store>{store, own}, {}, scratch);
    }
  }
}

}  // namespace korral::detail
