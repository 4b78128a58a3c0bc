// A vector of three numbers, for positions and forces in kernels.
#pragma once

#include <Kokkos_Macros.hpp>

namespace korral {

/// Three components that add up, so that a reduction can return them together.
template <class T>
struct Vector3 {
  T x{};
  T y{};
  T z{};

  template <class U>
  KOKKOS_FUNCTION constexpr explicit operator Vector3<U>() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend KOKKOS_FUNCTION constexpr Vector3 operator+(Vector3 const& a, Vector3 const& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend KOKKOS_FUNCTION constexpr Vector3 operator-(Vector3 const& a, Vector3 const& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend KOKKOS_FUNCTION constexpr Vector3 operator*(Vector3 const& a, T factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
  }
  friend KOKKOS_FUNCTION constexpr Vector3 operator/(Vector3 const& a, T divisor) {
    return {a.x / divisor, a.y / divisor, a.z / divisor};
  }
  friend KOKKOS_FUNCTION constexpr bool operator==(Vector3 const& a, Vector3 const& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
};

template <class T>
KOKKOS_FUNCTION constexpr T dot(Vector3<T> const& a, Vector3<T> const& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

}  // namespace korral
