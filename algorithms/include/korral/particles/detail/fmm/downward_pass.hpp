// Brings the far field to the bodies: each local expansion is added to its cell's children (L2L),
// and a leaf's is evaluated (L2P), with the multipoles that act on its bodies one by one (M2P).
#pragma once

#include <korral/core/detail/dual_trees/dual_walk.hpp>
#include <korral/particles/detail/fmm/upward_pass.hpp>

namespace korral::particles::detail {

template <class T, class Local>
struct PassDown {
  static constexpr int most_local_terms = term_count(most_degree<Local>);

  TreePair<T> trees;
  Local terms;
  Interactions const* lists;
  T const* multipoles;
  T* locals;
  Packed<T, 4>* fields;

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index c) const {
    TargetCell<T> const cell = trees.targets[c];
    if (!cell.is_wanted()) return;
    T const* const record = locals + c * terms.size();
    // The potential at the centre has other units than the rest, so it is kept apart.
    T local[most_local_terms];
    repeat(terms.count(), [&](int k) { local[k] = k == 0 ? 0 : record[k]; });
    unfold_planes(terms.whole(), terms.planes, local);
    if (cell.links.child != 0) return add_to_children(group, cell, record[0], local);

    using Real = typename Group::Real;
    Real const unit = inverse_radius(cell.radius);
    auto const degree = terms.degree - One{};
    int const count = trees.distinct_bodies(cell.links);
    for (int first = 0; first < count; first += Group::lanes) {
      auto const body =
          load_bodies(group, trees.target_bodies + cell.links.begin + first, count - first);
      auto const x = taylor_factors<T>(degree, (body[0] - Real(cell.center.x)) * unit);
      auto const y = taylor_factors<T>(degree, (body[1] - Real(cell.center.y)) * unit);
      auto const z = taylor_factors<T>(degree, (body[2] - Real(cell.center.z)) * unit);
      auto field = contract<T, Real>(terms.one_degree_less().whole(), local,
                                     [&](int, int a, int b, int k) { return x[a] * y[b] * z[k]; });
      field[3] = Real(record[0]) + Real(cell.radius) * field[3];
      lists[c].far_from_bodies.for_each(
          [&](std::int32_t entry) { add_to(field, field_of(entry, body)); });
      for (int lane = group.thread(); lane < Group::lanes && first + lane < count;
           lane += Group::threads) {
        fields[cell.links.begin + first + lane] = {
            {group.in_lane(field[0], lane), group.in_lane(field[1], lane),
             group.in_lane(field[2], lane), group.in_lane(field[3], lane)}};
      }
    }
  }

  /// It is rare, so it is never unrolled.
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 4> field_of(std::int32_t entry,
                                                  Kokkos::Array<Real, 4> const& body) const {
    Terms const local_terms{terms.degree, terms.planes};
    T const* const record =
        multipoles + Index{trees.images.cell(entry)} * multipole_stride(local_terms);
    Vector3<T> const shift = trees.images.shift(trees.images.copy(entry));
    Real const x = body[0] - Real(shift.x) - Real(record[0]);
    Real const y = body[1] - Real(shift.y) - Real(record[1]);
    Real const z = body[2] - Real(shift.z) - Real(record[2]);
    Real const inverse = fast_rsqrt(Real(trees.softening_squared) + x * x + y * y + z * z);
    Real derivatives[most_terms];
    differentiate<T>(local_terms, Kokkos::Array<Real, 3>{x * inverse, y * inverse, z * inverse},
                     derivatives);
    auto const scales = powers(local_terms.degree - 1, inverse, Real(record[3]) * inverse);
    auto const sum = contract<T, Real>(local_terms.one_degree_less(), derivatives,
                                       [&](int place, int a, int b, int c) {
                                         return Real(record[4 + place]) * scales[a + b + c];
                                       });
    return {sum[0] * inverse, sum[1] * inverse, sum[2] * inverse, sum[3]};
  }

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_children(Group const& group, TargetCell<T> const& cell,
                                                   T potential, T const* local) const {
    using Real = typename Group::Real;
    Real const unit = inverse_radius(cell.radius);
    int const count = child_count(trees.targets, cell.links);
    for (int first = 0; first < count; first += Group::lanes) {
      auto const of_children = [&](auto const& value_of) {
        return unit * group.make([&](int lane) {
          return value_of(trees.targets[cell.links.child + Kokkos::min(first + lane, count - 1)]);
        });
      };
      Real moved[most_local_terms];
      repeat(terms.whole().count(), [&](int k) { moved[k] = local[k]; });
      shift<T, true>(
          terms.degree,
          Kokkos::Array<Real, 3>{
              of_children([&](TargetCell<T> const& to) { return to.center.x - cell.center.x; }),
              of_children([&](TargetCell<T> const& to) { return to.center.y - cell.center.y; }),
              of_children([&](TargetCell<T> const& to) { return to.center.z - cell.center.z; })},
          moved);
      auto const scales = powers(terms.degree - One{}, Real(T(1)),
                                 of_children([](TargetCell<T> const& to) { return to.radius; }));
      terms.for_each([&](int place, int a, int b, int c) {
        moved[place] = place == 0 ? Real(potential) + Real(cell.radius) * moved[0]
                                  : moved[place] * scales[a + b + c - 1];
      });
      for (int lane = group.thread(); lane < Group::lanes && first + lane < count;
           lane += Group::threads) {
        T* const child = locals + (Index{cell.links.child} + first + lane) * terms.size();
        repeat(terms.count(), [&](int k) { child[k] += group.in_lane(moved[k], lane); });
      }
    }
  }
};

/// Returns the far field at each of the target tree's bodies.
template <class Exec, class T>
Packed<T, 4> const* pass_down(Exec const& exec, SortedBodies<T> const& targets,
                              TreePair<T> const& trees, Terms const& local_terms,
                              Interactions const* lists, T const* multipoles, T* locals,
                              Scratch<Exec>& scratch) {
  auto* const fields = scratch.template take<Packed<T, 4>>(exec, targets.count);
  with_terms_of_passes<Exec, T>(local_terms, [&]<class Local>(Local const& terms) {
    for (std::size_t level = 0; level + 1 < targets.levels.size(); ++level) {
      for_each_lane_group<T>("korral::particles::fmm::locals", exec, targets.levels[level],
                             targets.levels[level + 1],
                             PassDown<T, Local>{trees, terms, lists, multipoles, locals, fields});
    }
  });
  return fields;
}

}  // namespace korral::particles::detail
