// The FMM's two trees, in the scaled units. They share an octree if the targets are the sources,
// but never their centres: a source cell expands about its mass, and a target cell about its
// middle.
#pragma once

#include <korral/particles/detail/gravity_tree.hpp>

namespace korral::particles::detail {

inline constexpr std::uint32_t fmm_leaf_bodies = 64;

/// x^n, for n below 16.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T small_power(T x, int n) {
  T const square = x * x;
  T const fourth = square * square;
  return ((n & 1) != 0 ? x : 1) * ((n & 2) != 0 ? square : 1) *
         (((n & 4) != 0 ? fourth : 1) * ((n & 8) != 0 ? fourth * fourth : 1));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<T> position_of(Packed<T, 4> const& body) {
  return {body.values[0], body.values[1], body.values[2]};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION double square_between(Vector3<T> const& a, Vector3<T> const& b) {
  auto const d = static_cast<Vector3<double>>(a) - static_cast<Vector3<double>>(b);
  return dot(d, d);
}

/// 1/radius, or 0 for a cell that is as good as a point.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T inverse_radius(T radius) {
  return radius > Kokkos::Experimental::norm_min_v<T> ? 1 / radius : 0;
}

template <class T>
struct alignas(16) TargetCell {
  Vector3<T> center;
  T radius;
  CellLinks links;
  T support;  ///< The widest of its bodies' splines.
  /// A rough size of the acceleration, in the leaf that has the least. It is infinite in a cell
  /// without active bodies.
  T weakest_field;

  KOKKOS_FUNCTION bool is_wanted() const { return !Kokkos::isinf(weakest_field); }
};

template <class T>
struct alignas(16) SourceCell {
  Vector3<T> center;
  T radius;
  CellLinks links;
  /// The moments of degree n, up to the expansion's, are about strength × reach^n or less.
  T strength;
  T reach;
  T mass;
  T graininess;  ///< sqrt(Σ m²), which gives the field's fluctuation even where masses cancel.
  T support = 0;

  /// Another rank has kept what lies under it.
  KOKKOS_FUNCTION bool is_closed() const { return links.begin == links.end; }
};

/// An octree, with each cell's box and sphere. A leaf of more than `fmm_leaf_bodies` is one
/// position.
template <class T>
struct SortedBodies {
  std::vector<Index> levels{0};
  Index count = 0;
  std::uint32_t const* order = nullptr;
  Packed<T, 4> const* bodies = nullptr;  ///< With masses of 0, for targets.
  T const* inverse_supports = nullptr;   ///< Null, unless the bodies have their own softenings.
  Box<T> const* boxes = nullptr;
  TargetCell<T>* cells = nullptr;
};

/// The radius about `center` that holds a cell which has children.
template <class T, class Cell>
KOKKOS_FUNCTION double radius_round_children(Vector3<T> const& center, Cell const* cells,
                                             CellLinks const& links, Box<T> const& box) {
  double radius = 0;
  for_each_child(cells, links, [&](std::uint32_t k) {
    radius = Max{}(radius, Kokkos::sqrt(square_between(center, cells[k].center)) + cells[k].radius);
  });
  auto const further = [](T x, T low, T high) { return x - low > high - x ? low : high; };
  Vector3<T> const corner{further(center.x, box.low.x, box.high.x),
                          further(center.y, box.low.y, box.high.y),
                          further(center.z, box.low.z, box.high.z)};
  return Min{}(radius, Kokkos::sqrt(square_between(center, corner)));
}

template <class T>
struct BoundCell {
  CellLinks const* links;
  Packed<T, 4> const* bodies;
  T const* inverse_supports;
  Box<T>* boxes;
  TargetCell<T>* cells;

  KOKKOS_FUNCTION void operator()(Index c) const {
    CellLinks const own = links[c];
    Box<T> box;
    if (own.child != 0) {
      for_each_child(cells, own, [&](std::uint32_t k) { box = box + boxes[k]; });
    } else {
      for (auto j = own.begin; j < own.end; ++j)
        box = box + Box<T>{position_of(bodies[j]), position_of(bodies[j])};
    }
    Vector3<T> const center = box.low + (box.high - box.low) / 2;
    double radius = 0;
    T support = 0;
    if (own.child != 0) {
      radius = radius_round_children(center, cells, own, box);
      for_each_child(cells, own,
                     [&](std::uint32_t k) { support = Max{}(support, cells[k].support); });
    } else {
      for (auto j = own.begin; j < own.end; ++j)
        radius = Max{}(radius, square_between(center, position_of(bodies[j])));
      radius = Kokkos::sqrt(radius);
      for (auto j = own.begin; inverse_supports != nullptr && j < own.end; ++j)
        support = Max{}(support, 1 / inverse_supports[j]);
    }
    boxes[c] = box;
    cells[c] = {center, static_cast<T>(radius), own, support, 0};
  }
};

/// Masses may be empty, and so may the tree.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS SortedBodies<T> sort_bodies(Exec const& exec, Sources<T> const& sources,
                                                 Units<T> const* units,
                                                 OctreeOrigin<Exec, T> const& origin,
                                                 Scratch<Exec>& scratch) {
  std::string const name = "korral::particles::fmm";
  if (sources.positions.size() == 0) return {};
  auto const octree =
      build_octree(name, exec, sources, units, origin, LeafRule{fmm_leaf_bodies, true}, scratch);
  auto const softenings = sources.softenings;
  std::uint32_t const* const order = octree.order;
  T* const inverse_supports =
      softenings.size == 0 ? nullptr : scratch.template take<T>(exec, softenings.size);
  backend::for_each_index(
      name + "::gather", exec, softenings.size, KOKKOS_LAMBDA(Index k) {
        inverse_supports[k] = inverse_support(softenings[order[k]] * units->length);
      });
  auto const& levels = octree.levels;
  BoundCell<T> const bound{octree.links, octree.bodies, inverse_supports,
                           scratch.template take<Box<T>>(exec, levels.back()),
                           scratch.template take<TargetCell<T>>(exec, levels.back())};
  for (auto level = std::ssize(levels) - 2; level >= 0; --level)
    korral::parallel_for(name + "::bounds", exec, levels[level], levels[level + 1], bound);
  return {levels,     sources.positions.size(), order, octree.bodies, inverse_supports, bound.boxes,
          bound.cells};
}

template <class T>
struct WeighCell {
  TargetCell<T> const* spheres;
  Box<T> const* boxes;
  Packed<T, 4> const* bodies;
  int degree;
  SourceCell<T>* cells;

  KOKKOS_FUNCTION void operator()(Index c) const {
    TargetCell<T> const sphere = spheres[c];
    CellLinks const own = sphere.links;
    auto const for_each_part = [&](auto const& visit) {
      if (own.child != 0)
        return for_each_child(cells, own, [&](std::uint32_t k) { visit(cells[k]); });
      for (auto j = own.begin; j < own.end; ++j) {
        T const mass = bodies[j].values[3];
        T const size = Kokkos::abs(mass);
        visit(SourceCell<T>{position_of(bodies[j]), 0, {}, size, 0, mass, size});
      }
    };
    // About the middle, so that bodies at one position give exactly that position.
    auto const middle = static_cast<Vector3<double>>(sphere.center);
    Vector3<double> first;
    double weight = 0;
    double mass = 0;
    double strengths = 0;
    double graininess = 0;
    for_each_part([&](SourceCell<T> const& part) {
      first = first + (static_cast<Vector3<double>>(part.center) - middle) * part.strength;
      weight += part.strength;
      mass += part.mass;
      strengths += double{part.strength} * part.strength;
      graininess += double{part.graininess} * part.graininess;
    });
    if (weight == 0) {
      cells[c] = {sphere.center, sphere.radius, own, 0, 0, 0, 0};
      return;
    }
    auto const center = static_cast<Vector3<T>>(middle + first / weight);
    // The reach is a high power mean of the distances, here over the square of the radius.
    int const half = (degree + 1) / 2;
    double const unit = sphere.radius > 0 ? 1 / (double{sphere.radius} * sphere.radius) : 0;
    double furthest = 0;
    double spread = 0;
    for_each_part([&](SourceCell<T> const& part) {
      double square = square_between(center, part.center);
      furthest = Max{}(furthest, square);
      if (part.reach > 0) square += part.reach * (Kokkos::sqrt(square) + part.reach);
      spread += part.strength * small_power(square * unit, half);
    });
    double const radius = own.child == 0 ? Kokkos::sqrt(furthest)
                                         : radius_round_children(center, cells, own, boxes[c]);
    double const reach = sphere.radius * Kokkos::pow(spread / weight, 0.5 / half);
    // Parts whose masses cancel still leave higher moments, which add like a random walk.
    double const strength = Max{}(Kokkos::abs(mass), Kokkos::sqrt(strengths));
    cells[c] = {center,
                static_cast<T>(radius),
                own,
                static_cast<T>(strength),
                static_cast<T>(Min{}(reach, radius)),
                static_cast<T>(mass),
                static_cast<T>(Kokkos::sqrt(graininess)),
                sphere.support};
  }
};

template <class Exec, class T>
SourceCell<T> const* weigh_cells(Exec const& exec, SortedBodies<T> const& tree, int degree,
                                 Scratch<Exec>& scratch) {
  WeighCell<T> const weigh{tree.cells, tree.boxes, tree.bodies, degree,
                           scratch.template take<SourceCell<T>>(exec, tree.levels.back())};
  for (auto level = std::ssize(tree.levels) - 2; level >= 0; --level) {
    korral::parallel_for("korral::particles::fmm::weigh", exec, tree.levels[level],
                         tree.levels[level + 1], weigh);
  }
  return weigh.cells;
}

}  // namespace korral::particles::detail
