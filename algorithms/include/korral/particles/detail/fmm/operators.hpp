// The arithmetic of Cartesian Taylor expansions of f = 1/sqrt(r² + ε²), for any order, on numbers
// or SIMD vectors. With k = (a, b, c), a cell of radius s holds
//   the multipole  M_k = Σ m (-d/s)^k / k!, of its bodies at d from its centre, or
//   the local      L_k = s^(|k| - 1) ∂^k Σ m f at its centre, and L_0 = Σ m f.
// Lengths thus appear only as ratios below 1, and no power of them overflows.
#pragma once

#include <korral/core/lanes.hpp>
#include <korral/core/vector3.hpp>
#include <korral/particles/detail/fmm/terms.hpp>

namespace korral::particles::detail {

template <class Real>
using Powers = Kokkos::Array<Real, highest_degree + 1>;

/// first, first x, first x², and so on.
template <class Degree, class Real>
KOKKOS_FORCEINLINE_FUNCTION Powers<Real> powers(Degree degree, Real const& first, Real const& x) {
  Powers<Real> all;
  all[0] = first;
  repeat(degree, [&](int n) { all[n + 1] = all[n] * x; });
  return all;
}

/// x^n / n!
template <class T, class Degree, class Real>
KOKKOS_FORCEINLINE_FUNCTION Powers<Real> taylor_factors(Degree degree, Real const& x) {
  Powers<Real> all;
  all[0] = T(1);
  repeat(degree, [&](int n) { all[n + 1] = all[n] * (x * Real(1 / static_cast<T>(n + 1))); });
  return all;
}

/// Moves what a harmonic multipole has in its higher planes into the first two.
template <class Kept, class Real>
KOKKOS_FORCEINLINE_FUNCTION void fold_planes(Kept const& terms, Real* multipole) {
  nest(terms.degree - terms.planes + One{}, [&](auto k) {
    int const c = terms.degree - k;
    nest(k + One{}, [&](auto j) {
      Real const* const from = multipole + terms.row(c, j);
      Real* const to = multipole + terms.row(c - 2, j + 2);
      repeat(j + One{}, [&](int b) {
        to[b] = to[b] - from[b];
        to[b + 2] = to[b + 2] - from[b];
      });
    });
  });
}

/// Works out the planes of a harmonic function's derivatives from `first` up to `terms.planes`.
template <class Wanted, class First, class Real>
KOKKOS_FORCEINLINE_FUNCTION void unfold_planes(Wanted const& terms, First first,
                                               Real* derivatives) {
  nest(terms.planes - first, [&](auto k) {
    auto const c = first + k;
    nest(terms.degree - c + One{}, [&](auto j) {
      Real const* const from = derivatives + terms.row(c - 2, j + 2);
      Real* const to = derivatives + terms.row(c, j);
      repeat(j + One{}, [&](int b) { to[b] = -from[b] - from[b + 2]; });
    });
  });
}

/// Moves the centre of a whole expansion, an axis at a time: of a multipole by `by` (M2M), or of a
/// local (L2L).
template <class T, bool IsLocal, class Degree, class Real>
KOKKOS_FORCEINLINE_FUNCTION void shift(Degree degree, Kokkos::Array<Real, 3> const& by,
                                       Real* expansion) {
  Terms const terms{degree, degree + 1};
  std::conditional_t<std::is_same_v<Degree, int>, int, StaticInt<3>> const axes = StaticInt<3>{};
  repeat(axes, [&](int axis) {
    auto const factors = taylor_factors<T>(degree, by[axis]);
    nest(degree, [&](auto u) {
      nest(degree - u, [&](auto v) {
        auto const length = degree - u - v + One{};
        // A local's terms add to those of lower degree, so its line is read backwards.
        int places[highest_degree + 1];
        repeat(length, [&](int n) {
          places[IsLocal ? length - 1 - n : n] = axis == 0   ? terms.place(n, u, v)
                                                 : axis == 1 ? terms.place(u, n, v)
                                                             : terms.place(u, v, n);
        });
        nest(length - One{}, [&](auto done) {
          auto const n = length - One{} - done;
          Real sum = expansion[places[n]];
          repeat(n, [&](int m) { sum = sum + expansion[places[m]] * factors[int{n} - m]; });
          expansion[places[n]] = sum;
        });
      });
    });
  });
}

/// The derivatives of f where r² + ε² = 1, from (r² + ε²) ∂f/∂x = -x f, differentiated.
template <class T, class Local, class Real>
KOKKOS_FORCEINLINE_FUNCTION void differentiate(Local const& terms, Kokkos::Array<Real, 3> const& at,
                                               Real* derivatives) {
  derivatives[0] = Real(T(1));
  terms.for_each([&](int place, int a, int b, int c) {
    if (place == 0) return;
    Real sum(T(-0.0));  // Adding to it costs nothing.
    // `lead` is 1 for the axis that the last derivative is taken along.
    auto const add = [&](int k, int lead, Real const& x, int one_less, int two_less) {
      if (k > 0) sum = sum + (Real(T(lead - 2 * k)) * x) * derivatives[one_less];
      if (k > 1) sum = sum + Real(T((lead - k) * (k - 1))) * derivatives[two_less];
    };
    int const j = a + b;
    add(a, 1, at[0], place - j, place - 2 * j + 1);
    add(b, a == 0 ? 1 : 0, at[1], place - j - 1, place - 2 * j - 1);
    if (c > 0) add(c, j == 0 ? 1 : 0, at[2], terms.place(a, b, c - 1), terms.place(a, b, c - 2));
    derivatives[place] = sum;
  });
  unfold_planes(terms.one_plane_more(), terms.planes, derivatives);
}

/// The gradient and then the value of Σ weight(place, a, b, c) ∂^k g, over the terms k of
/// `weighted`. `derivatives` are those of g, up to one degree more.
template <class T, class Real, class Weighted, class Number, class Weight>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Real, 4> contract(Weighted const& weighted,
                                                            Number const* derivatives,
                                                            Weight const& weight) {
  auto const terms = weighted.one_degree_more();
  Real const zero(T(0));
  Kokkos::Array<Real, 4> sum{zero, zero, zero, zero};
  // From the highest degree down, so that the small terms aren't rounded away.
  nest(weighted.planes, [&](auto planes_done) {
    auto const c = weighted.planes - One{} - planes_done;
    nest(weighted.degree - c + One{}, [&](auto rows_done) {
      auto const j = weighted.degree - c - rows_done;
      Number const* const row = derivatives + terms.row(c, j);
      Number const* const above = derivatives + terms.row(c + 1, j);
      int const first = weighted.row(c, j);
      repeat(j + One{}, [&](int b) {
        Real const factor = weight(first + b, j - b, b, c);
        sum = {sum[0] + factor * Real(row[j + 1 + b]), sum[1] + factor * Real(row[j + 2 + b]),
               sum[2] + factor * Real(above[b]), sum[3] + factor * Real(row[b])};
      });
    });
  });
  return sum;
}

/// Adds factors[|n|] Σ_k multipole_k derivatives_(k + n) to each term n of `local`. The length of
/// its rows is always a constant, so that a row's sums stay in registers.
template <class T, class Local, class Real>
KOKKOS_FORCEINLINE_FUNCTION void convolve(Local const& terms, Real const* multipole,
                                          Real const* derivatives, Powers<Real> const& factors,
                                          Real* local) {
  auto const source = terms.one_degree_less();
  nest(StaticInt<most_degree<Local> + 1>{}, [&](auto j) {
    auto const length = j + One{};
    nest(least(terms.planes, terms.degree - j + One{}), [&](auto c) {
      Real sums[int{decltype(j){}} + 1];
      repeat(length, [&](int b) { sums[b] = Real(T(-0.0)); });
      auto const degree = least(terms.degree - c - j, source.degree);
      nest(least(source.planes, degree + One{}), [&](auto plane) {
        Real const* moments = multipole + source.row(plane, 0);
        Real const* row = derivatives + terms.row(c + plane, j);
        nest(degree - plane + One{}, [&](auto i) {
          repeat(i + One{}, [&](int k) {
            repeat(length, [&](int b) { sums[b] = sums[b] + moments[k] * row[k + b]; });
          });
          moments += i + 1;
          row += j + i + 1;
        });
      });
      Real* const to = local + terms.row(c, j);
      repeat(length, [&](int b) { to[b] = to[b] + factors[int{c + j}] * sums[b]; });
    });
  });
}

}  // namespace korral::particles::detail
