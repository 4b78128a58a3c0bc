// The CPU schedule of reduce_indices: each thread reduces one contiguous chunk.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// Reduces load(i) over the non-empty range [begin, end), in order. Going block by block keeps a
/// long floating-point sum accurate.
template <class T, class Load, class Op>
T reduce_range(Index begin, Index end, Load const& load, Op const& op) {
  constexpr Index block = 1024;
  auto const fold_block = [&](Index first) {
    Index const last = std::min(first + block, end);
    auto partial = static_cast<T>(load(first));
    for (Index i = first + 1; i < last; ++i) partial = op(partial, static_cast<T>(load(i)));
    return partial;
  };
  T total = fold_block(begin);
  for (Index first = begin + block; first < end; first += block) {
    total = op(total, fold_block(first));
  }
  return total;
}

template <class T, class Exec, class Load, class Op, class Finish>
void reduce_cpu(std::string const& label, Exec const& exec, Index count, Index shares,
                Load const& load, Op const& op, Finish const& finish) {
  backend::for_each_chunk(label, exec, shares, [=](Index share) {
    finish(share, reduce_range<T>(part_begin(count, shares, share),
                                  part_begin(count, shares, share + 1), load, op));
  });
}

}  // namespace korral::detail
