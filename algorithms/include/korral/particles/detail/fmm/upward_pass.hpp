// Works out each source cell's multipole: a leaf's from its bodies (P2M), and another's from its
// children (M2M). The parts lie in a group's lanes, and are added across them at the end.
#pragma once

#include <korral/core/detail/support/lane_group.hpp>
#include <korral/particles/detail/fmm/operators.hpp>
#include <korral/particles/detail/fmm/tree_pair.hpp>

namespace korral::particles::detail {

template <class T, class Local>
struct ExpandCell {
  static constexpr int most_moments = term_count(most_degree<Local> - 1);

  TreePair<T> trees;
  Local local_terms;
  T* multipoles;

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index c) const {
    SourceCell<T> const cell = trees.sources[c];
    auto const terms = local_terms.one_degree_less();
    typename Group::Real sums[most_moments];
    repeat(terms.whole().count(), [&](int k) { sums[k] = T(0); });
    cell.links.child == 0 ? add_bodies(group, cell, sums) : add_children(group, cell, sums);
    fold_planes(terms, sums);
    T* const record = multipoles + c * multipole_stride(local_terms);
    repeat(terms.count() - One{}, [&](int k) {
      T const sum = group.sum(sums[k + 1]);
      if (group.thread() == 0) record[5 + k] = sum;
    });
    if (group.thread() != 0) return;
    for (int k = 4 + terms.size(); k < multipole_stride(local_terms); ++k) record[k] = 0;
    record[0] = cell.center.x;
    record[1] = cell.center.y;
    record[2] = cell.center.z;
    record[3] = cell.radius;
    record[4] = cell.mass;  // It was added up in double.
  }

  template <class Group, class Real>
  KOKKOS_FORCEINLINE_FUNCTION void add_bodies(Group const& group, SourceCell<T> const& cell,
                                              Real* sums) const {
    auto const terms = local_terms.one_degree_less().whole();
    Real const unit = inverse_radius(cell.radius);
    int const count = trees.distinct_bodies(cell.links);
    for (int first = 0; first < count; first += Group::lanes) {
      auto const body =
          load_bodies(group, trees.source_bodies + cell.links.begin + first, count - first);
      Real const mass = body[3] * first_lanes<T>(group, count - first);
      auto const x = taylor_factors<T>(terms.degree, (Real(cell.center.x) - body[0]) * unit);
      auto const y = taylor_factors<T>(terms.degree, (Real(cell.center.y) - body[1]) * unit);
      auto const z = taylor_factors<T>(terms.degree, (Real(cell.center.z) - body[2]) * unit);
      terms.for_each([&](int place, int a, int b, int c) {
        sums[place] = sums[place] + x[a] * y[b] * (z[c] * mass);
      });
    }
  }

  template <class Group, class Real>
  KOKKOS_FORCEINLINE_FUNCTION void add_children(Group const& group, SourceCell<T> const& cell,
                                                Real* sums) const {
    auto const terms = local_terms.one_degree_less();
    Real const unit = inverse_radius(cell.radius);
    int const count = child_count(trees.sources, cell.links);
    for (int first = 0; first < count; first += Group::lanes) {
      auto const value = [&](int place) {
        return group.make([&](int lane) {
          Index const child = Index{cell.links.child} + Kokkos::min(first + lane, count - 1);
          return multipoles[child * multipole_stride(local_terms) + place];
        });
      };
      auto const scales =
          powers(terms.degree, first_lanes<T>(group, count - first), value(3) * unit);
      Real moved[most_moments];
      terms.whole().for_each([&](int place, int a, int b, int c) {
        moved[place] = c < terms.planes ? value(4 + place) * scales[a + b + c] : Real(T(0));
      });
      shift<T, false>(terms.degree,
                      Kokkos::Array<Real, 3>{(Real(cell.center.x) - value(0)) * unit,
                                             (Real(cell.center.y) - value(1)) * unit,
                                             (Real(cell.center.z) - value(2)) * unit},
                      moved);
      repeat(terms.whole().count(), [&](int k) { sums[k] = sums[k] + moved[k]; });
    }
  }
};

/// Returns a record of `multipole_stride(local_terms)` numbers for each source cell.
template <class Exec, class T>
T const* expand_sources(Exec const& exec, std::vector<Index> const& levels,
                        TreePair<T> const& trees, Terms const& local_terms,
                        Scratch<Exec>& scratch) {
  T* const multipoles =
      scratch.template take<T>(exec, levels.back() * multipole_stride(local_terms));
  with_terms_of_passes<Exec, T>(local_terms, [&]<class Local>(Local const& terms) {
    for (auto level = std::ssize(levels) - 2; level >= 0; --level) {
      for_each_lane_group<T>("korral::particles::fmm::multipoles", exec, levels[level],
                             levels[level + 1], ExpandCell<T, Local>{trees, terms, multipoles});
    }
  });
  return multipoles;
}

}  // namespace korral::particles::detail
