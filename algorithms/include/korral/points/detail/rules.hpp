// The compile-time rules for the arguments of decimation.
#pragma once

#include <cstdint>
#include <type_traits>

#include <korral/core/coordinates.hpp>
#include <korral/points/detail/namespace.hpp>

namespace korral::points::detail {

template <class Points>
struct HoldsCoordinates {
  static constexpr bool value =
      std::is_same_v<ElementOf<Points>, float> || std::is_same_v<ElementOf<Points>, double>;
  static_assert(value, "korral::points: coordinates must be float or double");
};

template <class Exec, class Points>
using InputPoints = All<IsInstance<Exec>, InputTriples<Exec, Points>, HoldsCoordinates<Points>>;

template <class Result, class Points>
struct HoldsPoints {
  static constexpr bool value = std::is_same_v<ElementOf<Result>, ElementOf<Points>>;
  static_assert(value, "korral::points::decimate: the result must have the points' type");
};

template <class Result>
struct HoldsCells {
  static constexpr bool value = std::is_same_v<ElementOf<Result>, std::int64_t>;
  static_assert(value, "korral::points::occupied_cells: the result must hold std::int64_t");
};

template <class Points, class T>
struct HasAccumulatorType {
  static constexpr bool value = std::is_same_v<ElementOf<Points>, T>;
  static_assert(value,
                "korral::points::VoxelAccumulator: the points must have the accumulator's type");
};

}  // namespace korral::points::detail
