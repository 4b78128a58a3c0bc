// Turns the multipoles of a target cell's far sources into its local expansion (M2L). Each lane of
// a group takes a source, and the lanes are added at the end.
#pragma once

#include <korral/particles/detail/fmm/operators.hpp>
#include <korral/particles/detail/fmm/tree_pair.hpp>

namespace korral::particles::detail {

template <class T, class Local>
struct SumFarCells {
  static constexpr int degree = most_degree<Local>;

  TreePair<T> trees;
  Local terms;
  Interactions const* lists;
  T const* multipoles;
  T* locals;

  template <class Group>
  [[gnu::flatten]] KOKKOS_FUNCTION void operator()(Group const& group, Index c) const {
    using Real = typename Group::Real;
    TargetCell<T> const cell = trees.targets[c];
    if (!cell.is_wanted()) return;
    int const stride = multipole_stride(terms);
    auto const fours = fours_in_multipole(terms);
    Real local[term_count(degree)];
    terms.for_each([&](int place, int, int, int) { local[place] = T(0); });
    lists[c].far.template for_each_run<Group::lanes>([&](std::int32_t const* run, int count) {
      constexpr int own_lanes = Group::lanes / Group::threads;
      std::int32_t sources[own_lanes];
      std::int32_t images[own_lanes];
      for (int k = 0; k < own_lanes; ++k) {
        sources[k] = trees.images.cell(run[group.thread() + k]);
        images[k] = trees.images.copy(run[group.thread() + k]);
      }
      Kokkos::Array<Real, 3> d{Real(cell.center.x), Real(cell.center.y), Real(cell.center.z)};
      if (trees.images.count > 1) {
        auto const shift = group.gather(trees.images.shifts->values.data(), 4, images);
        d = {d[0] - shift[0], d[1] - shift[1], d[2] - shift[2]};
      }
      auto const sphere = group.gather(multipoles, stride, sources);
      d = {d[0] - sphere[0], d[1] - sphere[1], d[2] - sphere[2]};
      Real inverse =
          fast_rsqrt(Real(trees.softening_squared) + d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      if (count < Group::lanes)
        inverse = select(Real(T(0)) < first_lanes<T>(group, count), inverse, Real(T(0)));

      Real multipole[term_count(degree - 1) + 3];
      repeat(fours, [&](int k) {
        auto const four = group.gather(multipoles + 4 * k + 4, stride, sources);
        repeat(StaticInt<4>{}, [&](int n) { multipole[4 * k + n] = four[n]; });
      });
      auto const scales = powers(terms.degree - One{}, Real(T(1)), sphere[3] * inverse);
      terms.one_degree_less().for_each([&](int place, int a, int b, int z) {
        multipole[place] = multipole[place] * scales[a + b + z];
      });

      Real derivatives[term_count(degree)];
      differentiate<T>(terms,
                       Kokkos::Array<Real, 3>{d[0] * inverse, d[1] * inverse, d[2] * inverse},
                       derivatives);
      Powers<Real> factors;
      factors[0] = inverse;
      factors[1] = inverse * inverse;
      Real const ratio = Real(cell.radius) * inverse;
      repeat(terms.degree - One{}, [&](int n) { factors[n + 2] = factors[n + 1] * ratio; });
      convolve<T>(terms, multipole, derivatives, factors, local);
    });
    T* const record = locals + c * terms.size();
    terms.for_each([&](int k, int, int, int) {
      T const sum = group.sum(local[k]);
      if (group.thread() == 0) record[k] = sum;
    });
  }
};

/// Writes `terms.size()` numbers for each of a range of the target tree's cells.
template <class Exec, class T>
void sum_far_cells(Exec const& exec, Index begin, Index end, TreePair<T> const& trees,
                   Terms const& terms, Interactions const* lists, T const* multipoles, T* locals) {
  auto const sum = [&]<class Local>(Local const& same) {
    for_each_lane_group<T>("korral::particles::fmm::far_cells", exec, begin, end,
                           SumFarCells<T, Local>{trees, same, lists, multipoles, locals});
  };
  // Unrolled terms are slow to compile, so only the usual tolerances have them. They are about 3
  // times as fast on a CPU, and 20 times on a GPU, which therefore gets more.
  constexpr bool is_float = std::is_same_v<T, float>;
  constexpr bool is_gpu = backend::Traits<Exec>::is_gpu;
  if constexpr (is_float && is_gpu) {
    with_terms<HarmonicTerms<7>, SoftenedTerms, HarmonicTerms<9>, HarmonicTerms<11>>(terms, sum);
  } else if constexpr (is_float) {
    with_terms<HarmonicTerms<7>, SoftenedTerms>(terms, sum);
  } else if constexpr (is_gpu) {
    with_terms<HarmonicTerms<7>>(terms, sum);
  } else {
    sum(terms);
  }
}

}  // namespace korral::particles::detail
