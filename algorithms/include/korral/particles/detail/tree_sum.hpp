// Gravity by a Barnes-Hut tree: a cell that is far enough from a group of targets stands for all
// its bodies. As in the direct sum, the walk has no guards, and a target whose sum isn't finite
// walks again, alone and with care. Barnes and Hut, "A hierarchical O(N log N) force-calculation
// algorithm", 1986.
#pragma once

#include <korral/core/detail/tree_walk.hpp>
#include <korral/particles/detail/checks.hpp>
#include <korral/particles/detail/multipoles.hpp>
#include <korral/particles/detail/octree.hpp>

namespace korral::detail {

template <class T>
struct ScaledPosition {
  Triples<T const> positions;
  Units<T> const* units;

  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> operator()(Index i) const {
    return positions[i] * units->length;
  }
};

/// Bodies and cells are in the scaled units.
template <class T>
struct GravityTree {
  std::uint32_t const* order = nullptr;
  Packed<T, 4> const* bodies = nullptr;
  GravityCell<T> const* cells = nullptr;
  Index cell_count = 0;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index j) const {
    Packed<T, 4> const body = bodies[j];
    return body.values;
  }

  /// Sums in the caller's units, in which a very close pair doesn't overflow. `own` is the target's
  /// place among the bodies, or -1.
  KOKKOS_FUNCTION FieldSum sum_with_care(Kokkos::Array<T, 4> const& target, Index own,
                                         Units<T> const& units, double softening) const {
    auto const place = [&](auto const& scaled) {
      return Vector3<double>{scaled[0], scaled[1], scaled[2]} / units.length;
    };
    CarefulSum sum{place(target), softening};
    double const soft = softening * units.length;
    std::uint32_t at = 0;
    do {
      auto const& [values, links] = cells[at];
      at = links.next;
      // A lone target lacks the margin that its group's other members give it, so it keeps further
      // off.
      if (distance_squared(target, values) > 2 * values[Moment::reach] &&
          values[Moment::reach] != 0) {
        Kokkos::Array<double, Moment::count> wide;
        for (int k = 0; k < Moment::count; ++k) wide[k] = values[k];
        FieldSum const far = units.unscaled(widened(QuadrupoleGravity<true>{}(
            Kokkos::Array<double, 4>{target[0], target[1], target[2], soft * soft}, wide)));
        sum.field = {sum.field.pull + far.pull, sum.field.depth + far.depth};
      } else if (links.child != 0) {
        at = links.child;
      } else if (links.end - links.begin > leaf_size) {
        T const own_mass = own >= links.begin && own < links.end ? bodies[own].values[3] : 0;
        sum.add(place(values), double{values[Moment::mass] - own_mass} / units.mass);
      } else {
        for (Index j = links.begin; j < links.end; ++j) {
          auto const& body = bodies[j].values;
          if (j != own) sum.add(place(body), double{body[3]} / units.mass);
        }
      }
    } while (at != 0);
    return sum.field;
  }
};

/// Works out each cell's moments, from the deepest level up.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void weigh_cells(Exec const& exec, std::vector<Index> const& levels,
                                      CellLinks const* links, Packed<T, 4> const* bodies,
                                      double theta, GravityCell<T>* cells, Box<T>* boxes) {
  for (auto level = std::ssize(levels) - 2; level >= 0; --level) {
    korral::parallel_for(
        "korral::particles::tree::weigh", exec, levels[level], levels[level + 1],
        KOKKOS_LAMBDA(Index c) {
          CellLinks const own = links[c];
          MomentSum<T> sum;
          if (own.child == 0) {
            for (Index j = own.begin; j < own.end; ++j) sum.add_body(bodies[j].values);
          } else {
            for (auto k = own.child; k != own.next; k = links[k].next)
              sum.add_cell(cells[k].values, boxes[k]);
          }
          cells[c] = {sum.values(theta), own};
          boxes[c] = sum.box();
        });
  }
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS GravityTree<T> build_tree(Exec const& exec, Sources<T> const& sources,
                                               Units<T> const* units, double theta,
                                               Box<T> const* frame, Scratch<Exec>& scratch) {
  std::string const name = "korral::particles::tree";
  Index const count = sources.masses.size;
  ScaledPosition<T> const position{sources.positions, units};
  // Usual clouds need a cell for every 6 or 7 bodies, and none needs more than 2 for each.
  for (Index capacity = count / 3 + 64;; capacity = std::min(4 * capacity, 2 * count)) {
    CurveOrder const curve = sort_along_curve(name, exec, count, position, frame, scratch);
    auto* const links = scratch.template take<CellLinks>(exec, capacity);
    auto const levels = link_cells(exec, count, position, curve, links, capacity, scratch);
    if (levels.empty()) continue;

    auto* const bodies = scratch.template take<Packed<T, 4>>(exec, count);
    std::uint32_t const* const order = curve.order.current;
    korral::parallel_for(
        name + "::gather", exec, 0, count, KOKKOS_LAMBDA(Index k) {
          Vector3<T> const at = position(order[k]);
          bodies[k] = {{at.x, at.y, at.z, sources.masses[order[k]] * units->mass}};
        });
    auto* const cells = scratch.template take<GravityCell<T>>(exec, capacity);
    weigh_cells(exec, levels, links, bodies, theta, cells,
                scratch.template take<Box<T>>(exec, capacity));
    return {order, bodies, cells, levels.back()};
  }
}

template <class T>
struct TargetInOrder {
  LoadTarget<T> load;
  std::uint32_t const* order;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index k) const {
    return load(order[k]);
  }
};

template <bool WithPotential, class Exec, class T>
KORRAL_HOLDS_LAMBDAS void walk_gravity_tree(Exec const& exec, GravityTree<T> const& tree,
                                            TargetInOrder<T> const& target,
                                            ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  using Pairs = PairProblem<TargetInOrder<T>, GravityTree<T>, Gravity<WithPotential>>;
  Index const count = problem.targets.size();
  auto* const sums = scratch.template take<typename Pairs::Sum>(exec, count);
  walk_tree("korral::particles::tree::walk", exec,
            TreeProblem<Pairs, GravityCell<T>, QuadrupoleGravity<WithPotential>>{
                {count, problem.sources.masses.size, target, tree, {}, problem.at_sources},
                tree.cells,
                {},
                leaf_size},
            sums);
  Units<T> const* const units = target.load.units;
  korral::parallel_for(
      "korral::particles::tree::store", exec, 0, count, KOKKOS_LAMBDA(Index k) {
        FieldSum const sum = widened(sums[k]);
        problem.store(target.order[k],
                      sum.is_finite() ? units->unscaled(sum)
                                      : tree.sum_with_care(target(k), problem.at_sources ? k : -1,
                                                           *units, problem.options.softening));
      });
}

template <class Exec, class T>
void sum_over_tree(Exec const& exec, GravityTree<T> const& tree, TargetInOrder<T> const& target,
                   ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  if (problem.fields.potentials.size != 0) {
    walk_gravity_tree<true>(exec, tree, target, problem, scratch);
  } else {
    walk_gravity_tree<false>(exec, tree, target, problem, scratch);
  }
}

inline void require_room_in_tree(char const* function, Index bodies) {
  if (bodies > std::numeric_limits<std::int32_t>::max())
    fail(function, "a tree takes fewer than 2^31 bodies, but there are ", bodies);
}

template <class Exec, class T>
void sum_by_tree(Exec const& exec, ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  char const* const name = "korral::particles::accelerations";
  require_room_in_tree(name, std::max(problem.sources.masses.size, problem.targets.size()));
  require_sound(name, "body", exec, problem.sources, {}, scratch);
  if (!problem.at_sources)
    require_sound(name, "target", exec, Sources<T>{problem.targets, {}}, {}, scratch);
  auto const* const units = choose_units(exec, problem, scratch);
  Box<T> const* const own_frame = nullptr;
  GravityTree<T> const tree =
      build_tree(exec, problem.sources, units, problem.options.theta, own_frame, scratch);
  TargetInOrder<T> target{{problem.targets, units, problem.options.softening}, tree.order};
  if (!problem.at_sources) {
    target.order =
        sort_along_curve("korral::particles::tree::targets", exec, problem.targets.size(),
                         ScaledPosition<T>{problem.targets, units}, own_frame, scratch)
            .order.current;
  }
  sum_over_tree(exec, tree, target, problem, scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_TREE_SUM(prefix, T)                                                      \
  prefix template void sum_by_tree(DefaultExecutionSpace const&, ForceProblem<T> const&,     \
                                   Scratch<DefaultExecutionSpace>);                          \
  prefix template GravityTree<T> build_tree(DefaultExecutionSpace const&, Sources<T> const&, \
                                            Units<T> const*, double, Box<T> const*,          \
                                            Scratch<DefaultExecutionSpace>&);                \
  prefix template void sum_over_tree(DefaultExecutionSpace const&, GravityTree<T> const&,    \
                                     TargetInOrder<T> const&, ForceProblem<T> const&,        \
                                     Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_TREE_SUM(extern, float);
KORRAL_IMPL_TREE_SUM(extern, double);

}  // namespace korral::detail
