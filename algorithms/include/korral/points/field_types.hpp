// What a point's fields can hold, and how a cell's points merge them.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include <korral/core/index.hpp>

namespace korral::points {

enum class Scalar : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

enum class Merge : std::uint8_t {
  mean,      ///< Each column's mean. Integers round to the nearest, and halves up.
  color,     ///< Four bytes packed in one 32-bit number: each byte's mean.
  normal,    ///< Three reals: the sum of the finite ones, scaled to length 1 unless it is 0.
  majority,  ///< Each column's commonest value, and the smallest on a tie.
  first,     ///< That of the cell's first point, so that fields which belong together stay so.
};

template <class T>
inline constexpr Scalar scalar_of = [] {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                "korral::points: a field must hold integers, float or double");
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Scalar::float32 : Scalar::float64;
  return static_cast<Scalar>(2 * std::countr_zero(sizeof(T)) + (std::is_signed_v<T> ? 0 : 1));
}();

/// Returns use(T{}), for the type T that `type` names.
template <class Use>
constexpr decltype(auto) with_scalar(Scalar type, Use const& use) {
  if (type == Scalar::int8) return use(std::int8_t{});
  if (type == Scalar::uint8) return use(std::uint8_t{});
  if (type == Scalar::int16) return use(std::int16_t{});
  if (type == Scalar::uint16) return use(std::uint16_t{});
  if (type == Scalar::int32) return use(std::int32_t{});
  if (type == Scalar::uint32) return use(std::uint32_t{});
  if (type == Scalar::int64) return use(std::int64_t{});
  if (type == Scalar::uint64) return use(std::uint64_t{});
  return type == Scalar::float32 ? use(float{}) : use(double{});
}

constexpr Index bytes_of(Scalar type) {
  return with_scalar(type, [](auto value) { return Index{sizeof(value)}; });
}

constexpr bool is_real(Scalar type) { return type >= Scalar::float32; }

constexpr bool is_signed(Scalar type) {
  return with_scalar(type, []<class T>(T) { return std::is_signed_v<T>; });
}

constexpr char const* name_of(Scalar type) {
  constexpr char const* names[] = {"int8",   "uint8", "int16",  "uint16",  "int32",
                                   "uint32", "int64", "uint64", "float32", "float64"};
  return names[static_cast<int>(type)];
}

}  // namespace korral::points
