// The terms of a Cartesian expansion, and where each is stored. The term x^a y^b z^c lies in plane
// c, row a + b, place b. Without softening the potential is harmonic, so that ∂z² = -∂x² - ∂y², and
// planes 0 and 1 say everything. Coles and Bieri, "An optimizing symbolic algebra approach for
// generating fast multipole method operators", 2020.
#pragma once

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/static_int.hpp>
#include <korral/particles/detail/namespace.hpp>

namespace korral::particles::detail {

/// How many terms have a degree of at most `degree`.
KOKKOS_INLINE_FUNCTION constexpr int term_count(int degree) {
  return (degree + 1) * (degree + 2) * (degree + 3) / 6;
}

/// The first `planes` planes of the terms up to `degree`. Each is an int or a StaticInt.
template <class Degree, class Planes>
struct TermsOf {
  Degree degree;
  Planes planes;

  KOKKOS_FUNCTION constexpr int row(int c, int j) const {
    return term_count(degree) - term_count(degree - c) + j * (j + 1) / 2;
  }
  KOKKOS_FUNCTION constexpr int place(int a, int b, int c) const { return row(c, a + b) + b; }
  KOKKOS_FUNCTION constexpr int size() const { return row(planes, 0); }

  /// The size, as a StaticInt where it is one.
  KOKKOS_FUNCTION constexpr auto count() const {
    if constexpr (std::is_same_v<Degree, int>) {
      return size();
    } else {
      return StaticInt<TermsOf{}.size()>{};
    }
  }

  KOKKOS_FUNCTION constexpr auto whole() const { return with(degree, degree + One{}); }
  /// A multipole's. Those of the last degree would add to the potential alone.
  KOKKOS_FUNCTION constexpr auto one_degree_less() const {
    return with(degree - One{}, least(planes, degree));
  }
  /// The derivatives that turn such a multipole into these terms.
  KOKKOS_FUNCTION constexpr auto one_plane_more() const {
    return with(degree, least(planes, degree) + One{});
  }

  KOKKOS_FUNCTION constexpr auto one_degree_more() const {
    return with(degree + One{}, planes + One{});
  }

  /// Calls visit(place, a, b, c) for each term, in the order of their places.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Visit const& visit) const {
    nest(planes, [&](auto c) {
      int const plane = row(c, 0);
      nest(degree - c + One{}, [&](auto j) {
        repeat(j + One{}, [&](int b) { visit(plane + j * (j + 1) / 2 + b, j - b, b, c); });
      });
    });
  }

 private:
  template <class D, class P>
  KOKKOS_FUNCTION static constexpr TermsOf<D, P> with(D new_degree, P new_planes) {
    return {new_degree, new_planes};
  }
};

using Terms = TermsOf<int, int>;
template <int Degree>
using HarmonicTerms = TermsOf<StaticInt<Degree>, StaticInt<2>>;

/// A stored multipole follows its cell's centre and radius, and is padded to a multiple of 4.
/// `local` are the terms of the evaluation's local expansions.
template <class Local>
KOKKOS_FUNCTION constexpr auto fours_in_multipole(Local const& local) {
  if constexpr (std::is_same_v<Local, Terms>) {
    return (local.one_degree_less().size() + 3) / 4;
  } else {
    return StaticInt<(Local{}.one_degree_less().size() + 3) / 4>{};
  }
}

template <class Local>
KOKKOS_FUNCTION constexpr int multipole_stride(Local const& local) {
  return 4 + 4 * fours_in_multipole(local);
}

/// Calls run(same), with `same` equal to `terms`: the first of `Unrolled` that is, or else `terms`.
template <class... Unrolled, class Run>
void with_terms(Terms const& terms, Run const& run) {
  [[maybe_unused]] auto const tried = [&](auto const& same) {
    if (same.degree != terms.degree || same.planes != terms.planes) return false;
    run(same);
    return true;
  };
  if (!(tried(Unrolled{}) || ...)) run(terms);
}

/// The terms of the default tolerance under Plummer's softening.
using SoftenedTerms = TermsOf<StaticInt<6>, StaticInt<7>>;

/// For the passes up and down the trees, which only a GPU in float spends much of its time on.
template <class Exec, class T, class Run>
void with_terms_of_passes(Terms const& terms, Run const& run) {
  if constexpr (backend::Traits<Exec>::is_gpu && std::is_same_v<T, float>) {
    with_terms<HarmonicTerms<7>, SoftenedTerms, HarmonicTerms<9>>(terms, run);
  } else {
    run(terms);
  }
}

/// Each GPU thread has room for a few whole expansions, which limits this.
inline constexpr int highest_degree = 12;
inline constexpr int most_terms = term_count(highest_degree);

/// The highest degree that terms of this type can have.
template <class Local>
inline constexpr int most_degree = highest_degree;
template <int Degree, class Planes>
inline constexpr int most_degree<TermsOf<StaticInt<Degree>, Planes>> = Degree;

}  // namespace korral::particles::detail
