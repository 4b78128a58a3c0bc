// The types in which the primitives accumulate, and the operators of segmented scans.
#pragma once

#include <korral/core/backend/traits.hpp>
#include <korral/core/functional.hpp>
#include <korral/core/index.hpp>
#include <korral/core/tuple.hpp>

namespace korral::detail {

template <class Value>
struct SumType {
  using type = std::conditional_t<NarrowInteger<Value>, Index, Value>;
};
template <class... Values>
struct SumType<Tuple<Values...>> {
  using type = Tuple<typename SumType<Values>::type...>;
};

/// The type that sums of `Value` are returned in. Booleans and narrow integers widen, so that their
/// sums don't wrap round.
template <class Value>
using SumOf = typename SumType<Value>::type;

/// A CPU thread adds a long stretch one item at a time, which in float would lose its last digits.
template <class T, class Op, class Exec>
using RunningType = std::conditional_t<
    std::is_same_v<T, float> && std::is_same_v<Op, Plus> && !backend::uses_teams<Exec>, double, T>;

/// The total of a range since its last segment boundary, and whether it had one.
template <class T>
struct SegmentedValue {
  T value{};
  bool restarted = false;
};

template <class Op>
struct SegmentedOp {
  Op op;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION SegmentedValue<T> operator()(SegmentedValue<T> const& a,
                                                           SegmentedValue<T> const& b) const {
    return {b.restarted ? b.value : static_cast<T>(op(a.value, b.value)),
            a.restarted || b.restarted};
  }
};

/// The same, with the number of boundaries.
template <class T>
struct CountedValue {
  T value{};
  Index runs = 0;
};

template <class Op>
struct CountingOp {
  Op op;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION CountedValue<T> operator()(CountedValue<T> const& a,
                                                         CountedValue<T> const& b) const {
    if constexpr (std::is_integral_v<T> && std::is_same_v<Op, Plus>) {
      // Multiplying leaves no branch to mispredict.
      return {static_cast<T>(a.value * static_cast<T>(b.runs == 0) + b.value), a.runs + b.runs};
    } else {
      return {b.runs != 0 ? b.value : static_cast<T>(op(a.value, b.value)), a.runs + b.runs};
    }
  }
};

/// Whether item i begins a run of equal keys.
template <class Keys, class Same>
struct BeginsRun {
  Keys keys;
  Same same;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Index i) const {
    using Key = typename Keys::value_type;
    // With no branch before them, a GPU has the loads of several items in flight at once.
    bool const is_same = same(Key(keys[i - (i > 0 ? 1 : 0)]), Key(keys[i]));
    return i == 0 || !is_same;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool after_first(Index i) const {
    using Key = typename Keys::value_type;
    return !same(Key(keys[i - 1]), Key(keys[i]));
  }
};

/// Makes a segmented scan's input from item i and whether it begins a run.
template <class State, class Read, class Begins>
struct ReadRun {
  Read read;
  Begins begins;

  KOKKOS_FORCEINLINE_FUNCTION State operator()(Index i) const { return {read(i), begins(i)}; }
};

}  // namespace korral::detail
