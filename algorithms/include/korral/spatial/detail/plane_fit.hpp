// The plane that fits some points best: its normal is the covariance's least eigenvector. The
// eigenvalue comes from the cubic in closed form, and the vector from a cross product of two rows.
// Kopp, "Efficient numerical diagonalization of hermitian 3x3 matrices", 2008.
#pragma once

#include <korral/core/vector3.hpp>
#include <korral/spatial/detail/namespace.hpp>

namespace korral::spatial::detail {

/// Sums over displacements from one point, which keeps them small wherever the cloud lies.
struct Moments {
  double count = 0;
  Vector3<double> sum{};
  Vector3<double> squares{};   ///< xx, yy, zz
  Vector3<double> products{};  ///< yz, zx, xy

  KOKKOS_FORCEINLINE_FUNCTION static Moments of(Vector3<double> const& d) {
    return {1, d, {d.x * d.x, d.y * d.y, d.z * d.z}, {d.y * d.z, d.z * d.x, d.x * d.y}};
  }

  friend KOKKOS_FORCEINLINE_FUNCTION Moments operator+(Moments const& a, Moments const& b) {
    return {a.count + b.count, a.sum + b.sum, a.squares + b.squares, a.products + b.products};
  }
};

struct Plane {
  Vector3<double> normal;
  double curvature;  ///< The least eigenvalue's share of the three.
};

KOKKOS_INLINE_FUNCTION Vector3<double> cross(Vector3<double> const& a, Vector3<double> const& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

KOKKOS_INLINE_FUNCTION Vector3<double> longest(Vector3<double> const& a, Vector3<double> const& b,
                                               Vector3<double> const& c) {
  Vector3<double> const longer = dot(a, a) < dot(b, b) ? b : a;
  return dot(longer, longer) < dot(c, c) ? c : longer;
}

/// The rows of a symmetric matrix.
struct Symmetric {
  Vector3<double> x;
  Vector3<double> y;
  Vector3<double> z;

  KOKKOS_FUNCTION Symmetric minus_identity_times(double shift) const {
    return {{x.x - shift, x.y, x.z}, {y.x, y.y - shift, y.z}, {z.x, z.y, z.z - shift}};
  }

  /// For a trace of 1.
  KOKKOS_FUNCTION double least_eigenvalue() const {
    Symmetric const m = minus_identity_times(1.0 / 3);
    double const spread = Kokkos::sqrt((dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z)) / 6);
    if (!(spread > 1e-30)) return 1.0 / 3;
    double const cosine = dot(m.x, cross(m.y, m.z)) / (2 * spread * spread * spread);
    double const angle = Kokkos::acos(Kokkos::clamp(cosine, -1.0, 1.0));
    return 1.0 / 3 + 2 * spread * Kokkos::cos((angle + 2 * Kokkos::numbers::pi) / 3);
  }

  /// A vector that a singular matrix takes to 0. Where there is a choice, as for points on a line,
  /// it is any of them.
  KOKKOS_FUNCTION Vector3<double> null_vector() const {
    constexpr double rounding = 1e-26;
    Vector3<double> const across = longest(cross(x, y), cross(y, z), cross(z, x));
    if (dot(across, across) > rounding) return across;
    Vector3<double> const row = longest(x, y, z);
    if (!(dot(row, row) > rounding)) return {0, 0, 1};
    return longest(cross(row, {1, 0, 0}), cross(row, {0, 1, 0}), cross(row, {0, 0, 1}));
  }
};

/// NaN for fewer than three points, or points that all coincide.
KOKKOS_INLINE_FUNCTION Plane fit_plane(Moments const& moments) {
  constexpr double nan = Kokkos::Experimental::quiet_NaN_v<double>;
  if (moments.count < 3) return {{nan, nan, nan}, nan};
  double const share = 1 / moments.count;
  Moments const centre = Moments::of(moments.sum * share);
  Vector3<double> const variances = moments.squares * share - centre.squares;
  double const trace = variances.x + variances.y + variances.z;
  if (!(trace > 0)) return {{nan, nan, nan}, nan};
  Vector3<double> const on = variances * (1 / trace);
  Vector3<double> const off = (moments.products * share - centre.products) * (1 / trace);
  Symmetric const c{{on.x, off.z, off.y}, {off.z, on.y, off.x}, {off.y, off.x, on.z}};
  Vector3<double> const found = c.minus_identity_times(c.least_eigenvalue()).null_vector();
  Vector3<double> const n = found * (1 / Kokkos::sqrt(dot(found, found)));
  // Taken again from the vector, the eigenvalue has twice the digits.
  double const least = dot(n, Vector3<double>{dot(c.x, n), dot(c.y, n), dot(c.z, n)});
  return {n, least > 0 ? least : 0};
}

}  // namespace korral::spatial::detail
