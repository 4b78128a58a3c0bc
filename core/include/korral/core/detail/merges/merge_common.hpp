// Cuts the merge of two sorted sequences into independent parts, and walks one part.
//
// A set operation pairs the k-th copy of a key in one sequence with the k-th in the other, so its
// cuts are moved to fall between pairs: Baxter's "balanced path", in Modern GPU, 2013.
#pragma once

#include <Kokkos_Core.hpp>

#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// Which items an operation keeps.
template <bool PairsEqualKeys, bool FirstAlone, bool SecondAlone, bool FirstOfPair>
struct MergeRule {
  static constexpr bool pairs_equal_keys = PairsEqualKeys;
  static constexpr bool first_alone = FirstAlone;
  static constexpr bool second_alone = SecondAlone;
  static constexpr bool first_of_pair = FirstOfPair;
};

using KeepAll = MergeRule<false, true, true, true>;
using KeepUnion = MergeRule<true, true, true, true>;
using KeepIntersection = MergeRule<true, false, false, true>;
using KeepDifference = MergeRule<true, true, false, false>;
using KeepSymmetricDifference = MergeRule<true, true, true, false>;

/// How many items of each sequence lie before a cut.
template <class Position>
struct MergeCut {
  Position first;
  Position second;
};

/// The start of the run that ends at `end`. Most runs are short, so the steps back double.
template <class Position, class IsBefore>
KOKKOS_FORCEINLINE_FUNCTION Position start_of_run(Position end, IsBefore const& is_before) {
  Position step = 1;
  for (; step <= end && !is_before(end - step); step *= 2) end -= step;
  return partition_point(step <= end ? end - step + 1 : 0, end, is_before);
}

/// The cut after `taken` items, or one fewer if that would part a pair.
template <bool PairsEqualKeys, class Position, class First, class Second, class Compare>
KOKKOS_FORCEINLINE_FUNCTION MergeCut<Position> cut_merge(First const& first, Second const& second,
                                                         MergeCut<Position> sizes, Position taken,
                                                         Compare const& less) {
  Position const a = partition_point(
      taken > sizes.second ? taken - sizes.second : 0, Kokkos::min(taken, sizes.first),
      [&](Position i) { return !less(second(taken - i - 1), first(i)); });
  Position const b = taken - a;
  if (!PairsEqualKeys || b == sizes.second) return {a, b};

  auto const key = second(b);
  Position const run_a = start_of_run(a, [&](Position i) { return less(first(i), key); });
  if (run_a == a) return {a, b};
  Position const run_b = start_of_run(b, [&](Position i) { return less(second(i), key); });
  Position const copies = (a - run_a) + (b - run_b);
  Position const half = run_b + copies / 2;
  if (half < b) return {a, b};
  Position const end_b = partition_point(b + 1, Kokkos::min(half + 1, sizes.second),
                                         [&](Position i) { return !less(key, second(i)); });
  if (end_b > half) return {run_a + copies / 2, half};
  return {taken - end_b, end_b};
}

struct MergeStep {
  bool takes_first;
  bool takes_second;
  bool keeps;
};

/// The next item or pair between `at` and `end`, where the keys are x and y.
template <class Rule, class Position, class Key, class Compare>
KOKKOS_FORCEINLINE_FUNCTION MergeStep merge_step(MergeCut<Position> const& at,
                                                 MergeCut<Position> const& end, Key const& x,
                                                 Key const& y, Compare const& less) {
  bool const has_first = at.first < end.first;
  bool const has_second = at.second < end.second;
  bool const second_is_less = less(y, x);
  bool const first_is_less = Rule::pairs_equal_keys ? less(x, y) : !second_is_less;
  bool const takes_first = has_first && (!has_second || !second_is_less);
  bool const takes_second = has_second && (!has_first || !first_is_less);
  bool const keeps = (Rule::first_of_pair && takes_first && takes_second) ||
                     (Rule::first_alone && takes_first && !takes_second) ||
                     (Rule::second_alone && takes_second && !takes_first);
  return {takes_first, takes_second, keeps};
}

/// first(i) and second(i) give keys. emit(place, key, is_first, i) writes an item that is kept;
/// its last two arguments hold only if it `needs_source`.
template <class First, class Second, class Compare, class Emit>
struct MergeProblem {
  using Key = decltype(std::declval<First>()(0));

  MergeCut<Index> sizes;
  First first;
  Second second;
  Compare less;
  Emit emit;

  KOKKOS_FUNCTION Index size() const { return sizes.first + sizes.second; }
};

}  // namespace korral::detail
