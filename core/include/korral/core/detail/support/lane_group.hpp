// One kernel text for both kinds of lanes: a group is a GPU warp with a number in each thread, or a
// CPU thread with a SIMD vector. Every thread of a group must make each call.
#pragma once

#include <string>

#include <korral/core/backend/simd_gather.hpp>
#include <korral/core/backend/warp.hpp>
#include <korral/core/detail/pairs/all_pairs_common.hpp>

namespace korral::detail {

/// No group has more lanes.
inline constexpr int most_lanes = 32;

template <class T>
struct LaneGroupCpu {
  using Real = backend::Lanes<T>;
  static constexpr int threads = 1;
  static constexpr int lanes = backend::lane_count<Real>();

  KOKKOS_FUNCTION static int thread() { return 0; }
  KOKKOS_FUNCTION static std::uint32_t ballot(bool condition) { return condition ? 1 : 0; }
  KOKKOS_FUNCTION static std::uint32_t from_first_thread(std::uint32_t value) { return value; }

  /// Each lane holds value_of(lane).
  template <class ValueOf>
  KOKKOS_FORCEINLINE_FUNCTION static Real make(ValueOf const& value_of) {
    if constexpr (lanes == 1) {
      return value_of(0);
    } else {
      return backend::make_lanes<Real>(value_of);
    }
  }

  /// The lanes hold the numbers from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION static Real load(T const* first) {
    return backend::load_lanes<Real>(first);
  }
  KOKKOS_FORCEINLINE_FUNCTION static void store(Real const& values, T* first) {
    backend::store_lanes(values, first);
  }

  /// The thread's k-th lane holds the four aligned numbers from first[places[k] * stride] on.
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<Real, 4> gather(T const* first, Index stride,
                                                                   std::int32_t const* places) {
    if constexpr (lanes == 1) {
      T const* const at = first + *places * stride;
      return {at[0], at[1], at[2], at[3]};
    } else {
      return backend::gather_fours<Real>(first, stride, places);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static T sum(Real const& values) {
    if constexpr (lanes == 1) {
      return values;
    } else {
      return backend::lane_sum(values);
    }
  }

  /// None may be NaN.
  KOKKOS_FORCEINLINE_FUNCTION static T least(Real const& values) {
    T found = in_lane(values, 0);
    for (int lane = 1; lane < lanes; ++lane) found = Kokkos::min(found, in_lane(values, lane));
    return found;
  }

  /// Calls visit(lane) for this thread's lanes in which `condition` holds.
  template <class Mask, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_lanes_with(Mask const& condition,
                                                         Visit const& visit) {
    if constexpr (lanes == 1) {
      if (condition) visit(0);
    } else {
      for (auto bits = backend::lane_bits<T>(condition); bits != 0; bits &= bits - 1)
        visit(Kokkos::Experimental::countr_zero_builtin(bits));
    }
  }

  /// `lane` must be this thread's: one of thread(), thread() + threads, and so on.
  KOKKOS_FORCEINLINE_FUNCTION static T in_lane(Real const& values, [[maybe_unused]] int lane) {
    if constexpr (lanes == 1) {
      return values;
    } else {
      return backend::lane_of(values, lane);
    }
  }
};

template <class T, class Warp>
struct LaneGroupGpu {
  using Real = T;
  static constexpr int threads = most_lanes;
  static constexpr int lanes = most_lanes;

  Warp const& warp;
  int lane;

  KOKKOS_FUNCTION int thread() const { return lane; }
  KOKKOS_FUNCTION std::uint32_t ballot(bool condition) const { return warp.ballot(condition); }
  KOKKOS_FUNCTION std::uint32_t from_first_thread(std::uint32_t value) const {
    return warp.broadcast(value, 0);
  }

  template <class ValueOf>
  KOKKOS_FORCEINLINE_FUNCTION T make(ValueOf const& value_of) const {
    return value_of(lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<T, 4> gather(T const* first, Index stride,
                                                                std::int32_t const* places) {
    Packed<T, 4> const four = *reinterpret_cast<Packed<T, 4> const*>(first + *places * stride);
    return four.values;
  }

  KOKKOS_FORCEINLINE_FUNCTION T load(T const* first) const { return first[lane]; }
  KOKKOS_FORCEINLINE_FUNCTION void store(T value, T* first) const { first[lane] = value; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_lanes_with(bool condition, Visit const& visit) const {
    if (condition) visit(lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const { return warp.sum(value); }
  KOKKOS_FORCEINLINE_FUNCTION T least(T value) const { return -warp.max(-value); }
  KOKKOS_FORCEINLINE_FUNCTION static T in_lane(T value, int /*lane*/) { return value; }
};

/// 1 in the first `count` lanes, and 0 in the rest.
template <class T, class Group>
KOKKOS_FORCEINLINE_FUNCTION typename Group::Real first_lanes(Group const& group, int count) {
  return group.make([&](int lane) { return lane < count ? T(1) : T(0); });
}

template <class T, class Body>
struct LaneGroupKernel {
  Index begin;
  Body body;

  KOKKOS_FUNCTION void operator()(Index k) const { body(LaneGroupCpu<T>{}, begin + k); }

  template <class Exec>
  KOKKOS_FUNCTION void operator()(backend::Warp<Exec, most_lanes> const& warp) const {
    body(LaneGroupGpu<T, backend::Warp<Exec, most_lanes>>{warp, warp.lane()}, begin + warp.index());
  }
};

/// Calls body(group, i) for i in [begin, end), where the group's lanes hold numbers of type T.
template <class T, class Exec, class Body>
void for_each_lane_group(std::string const& label, Exec const& exec, Index begin, Index end,
                         Body const& body) {
  LaneGroupKernel<T, Body> const kernel{begin, body};
  if constexpr (backend::Traits<Exec>::is_gpu) {
    backend::for_each_warp<most_lanes>(label, exec, end - begin, kernel);
  } else {
    backend::for_each_chunk(label, exec, end - begin, kernel);
  }
}

}  // namespace korral::detail
