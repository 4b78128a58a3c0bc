// Builds the Barnes-Hut tree: an octree with its bodies in order and its cells' multipole moments.
#pragma once

#include <korral/particles/detail/kept_octree.hpp>
#include <korral/particles/detail/multipoles.hpp>
#include <korral/spatial/detail/octree.hpp>

namespace korral::particles::detail {

using spatial::detail::Box;
using spatial::detail::CurveOrder;
using spatial::detail::leaf_size;
using spatial::detail::LeafRule;
using spatial::detail::link_cells;
using spatial::detail::sort_along_curve;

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
  bool has_other_ranks = false;  ///< Their cells list only the bodies that were sent.

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index j) const {
    Packed<T, 4> const body = bodies[j];
    return body.values;
  }

  /// Sums in the caller's units, in which a very close pair doesn't overflow. `own` is the target's
  /// place among the bodies, or -1.
  KOKKOS_FUNCTION FieldSum guarded_walk(Kokkos::Array<T, 4> const& target, Index own,
                                        Units<T> const& units, double softening) const {
    auto const place = [&](auto const& scaled) {
      return Vector3<double>{scaled[0], scaled[1], scaled[2]} / units.length;
    };
    GuardedSum sum{place(target), softening};
    double const soft = softening * units.length;
    std::uint32_t at = 0;
    do {
      auto const& [values, links] = cells[at];
      at = links.next;
      // A lone target lacks the margin that its group's other members give it, so it keeps further
      // off.
      if (distance_squared(target, values) > 2 * values[Moment::opening_radius_squared] &&
          values[Moment::opening_radius_squared] != 0) {
        Kokkos::Array<double, Moment::count> wide;
        for (int k = 0; k < Moment::count; ++k) wide[k] = values[k];
        FieldSum const far = units.unscaled(widened(QuadrupoleGravity<true>{}(
            Kokkos::Array<double, 4>{target[0], target[1], target[2], soft * soft}, wide)));
        sum.field = sum.field + far;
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
KORRAL_HOLDS_LAMBDAS void compute_moments(Exec const& exec, std::vector<Index> const& levels,
                                          CellLinks const* links, Packed<T, 4> const* bodies,
                                          double theta, GravityCell<T>* cells, Box<T>* boxes) {
  for (auto level = std::ssize(levels) - 2; level >= 0; --level) {
    korral::parallel_for(
        "korral::particles::tree::moments", exec, levels[level], levels[level + 1],
        KOKKOS_LAMBDA(Index c) {
          CellLinks const own = links[c];
          MomentSum<T> sum;
          if (own.child == 0) {
            for (Index j = own.begin; j < own.end; ++j) sum.add_body(bodies[j].values);
          } else {
            for_each_child(links, own,
                           [&](std::uint32_t k) { sum.add_cell(cells[k].values, boxes[k]); });
          }
          cells[c] = {sum.values(theta), own};
          boxes[c] = sum.box();
        });
  }
}

template <class Exec, class Position, class T>
OctreeShape shape_octree(std::string const& label, Exec const& exec, Index count,
                         Position const& position, Box<T> const* frame, LeafRule const& rule,
                         Scratch<Exec>& scratch) {
  // Usual clouds need half of this many cells or fewer, and none needs more than 2 for each body.
  Index capacity = count / (rule.joins_octants ? 8 : 3) + 64;
  auto* const order = scratch.template take<std::uint32_t>(exec, count);
  for (;; capacity = std::min(4 * capacity, 2 * count)) {
    auto* const links = scratch.template take<CellLinks>(exec, capacity);
    Scratch<Exec> keys(scratch);  // Their memory then serves the bodies and the cells.
    CurveOrder const curve = sort_along_curve(label, exec, count, position, frame, keys);
    auto levels = link_cells(exec, count, position, curve, rule, links, capacity, keys);
    if (levels.empty()) continue;
    copy_values(exec, order, curve.order.current, count);
    return {std::move(levels), capacity, links, order};
  }
}

/// With its bodies in their order and in the scaled units.
template <class T>
struct BodyOctree : OctreeShape {
  Packed<T, 4> const* bodies;
};

/// Where an octree comes from. `frame` is the box that its curve fills, in the kernels' memory.
template <class Exec, class T>
struct OctreeOrigin {
  Box<T> const* frame = nullptr;
  KeptOctree<Exec, T>* kept = nullptr;  ///< Its shape is used if it has one, and else filled in.
};

/// Empty masses count as 0.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS BodyOctree<T> build_octree(std::string const& label, Exec const& exec,
                                                Sources<T> const& sources, Units<T> const* units,
                                                OctreeOrigin<Exec, T> const& origin,
                                                LeafRule const& rule, Scratch<Exec>& scratch) {
  Index const count = sources.positions.size();
  ScaledPosition<T> const position{sources.positions, units};
  bool const is_kept = origin.kept != nullptr && origin.kept->has_shape();
  OctreeShape const shape =
      is_kept ? origin.kept->shape()
              : shape_octree(label, exec, count, position, origin.frame, rule, scratch);
  if (origin.kept != nullptr && !is_kept)
    origin.kept->keep(exec, shape, rule.most_bodies, sources.positions, scratch);
  std::uint32_t const* const order = shape.order;
  auto* const bodies = scratch.template take<Packed<T, 4>>(exec, count);
  korral::parallel_for(
      label + "::gather", exec, 0, count, KOKKOS_LAMBDA(Index k) {
        Vector3<T> const at = position(order[k]);
        T const mass = sources.masses.size == 0 ? 0 : sources.masses[order[k]] * units->mass;
        bodies[k] = {{at.x, at.y, at.z, mass}};
      });
  return {shape, bodies};
}

template <class Exec, class T>
GravityTree<T> build_tree(Exec const& exec, Sources<T> const& sources, Units<T> const* units,
                          double theta, OctreeOrigin<Exec, T> const& origin,
                          Scratch<Exec>& scratch) {
  auto const octree =
      build_octree("korral::particles::tree", exec, sources, units, origin, LeafRule{}, scratch);
  auto* const cells = scratch.template take<GravityCell<T>>(exec, octree.capacity);
  compute_moments(exec, octree.levels, octree.links, octree.bodies, theta, cells,
                  scratch.template take<Box<T>>(exec, octree.capacity));
  return {octree.order, octree.bodies, cells, octree.levels.back()};
}

}  // namespace korral::particles::detail
