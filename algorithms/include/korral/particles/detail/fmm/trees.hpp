// The FMM's two trees, in the scaled units. They share an octree if the targets are the sources,
// but never their centres: a source cell expands about its mass, and a target cell about its
// middle.
#pragma once

#include <korral/particles/detail/gravity_tree.hpp>

namespace korral::particles::detail {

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
  T weakest_field;  ///< A rough size of the acceleration, in the leaf that has the least.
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
};

/// An octree, with each cell's box and sphere. A leaf of more than `leaf_bodies` is one position.
template <class T>
struct SortedBodies {
  std::vector<Index> levels;
  std::uint32_t const* order;
  Packed<T, 4> const* bodies;  ///< With masses of 0, for targets.
  Box<T> const* boxes;
  TargetCell<T>* cells;
};

/// Calls visit(child) for each child of a cell that has some.
template <class Cell, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_child(Cell const* cells, CellLinks const& parent,
                                                Visit const& visit) {
  for (auto k = parent.child; k != parent.next; k = cells[k].links.next) visit(k);
}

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
    if (own.child != 0) {
      radius = radius_round_children(center, cells, own, box);
    } else {
      for (auto j = own.begin; j < own.end; ++j)
        radius = Max{}(radius, square_between(center, position_of(bodies[j])));
      radius = Kokkos::sqrt(radius);
    }
    boxes[c] = box;
    cells[c] = {center, static_cast<T>(radius), own, 0};
  }
};

/// Masses may be empty.
template <class Exec, class T>
SortedBodies<T> sort_bodies(Exec const& exec, Sources<T> const& sources, Units<T> const* units,
                            std::uint32_t leaf_bodies, Scratch<Exec>& scratch) {
  std::string const name = "korral::particles::fmm";
  Box<T> const* const own_frame = nullptr;
  auto const octree =
      build_octree(name, exec, sources, units, own_frame, LeafRule{leaf_bodies, true}, scratch);
  auto const& levels = octree.levels;
  BoundCell<T> const bound{octree.links, octree.bodies,
                           scratch.template take<Box<T>>(exec, levels.back()),
                           scratch.template take<TargetCell<T>>(exec, levels.back())};
  for (auto level = std::ssize(levels) - 2; level >= 0; --level)
    korral::parallel_for(name + "::bounds", exec, levels[level], levels[level + 1], bound);
  return {levels, octree.order, octree.bodies, bound.boxes, bound.cells};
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
                static_cast<T>(Kokkos::sqrt(graininess))};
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

/// What the kernels of one evaluation read.
template <class T>
struct TreePair {
  TargetCell<T> const* targets;
  SourceCell<T> const* sources;
  Packed<T, 4> const* target_bodies;
  Packed<T, 4> const* source_bodies;
  T softening_squared;
  std::uint32_t leaf_bodies;
  bool at_sources;

  /// How many of a leaf's bodies have to be worked out.
  KOKKOS_FUNCTION int distinct_bodies(CellLinks const& leaf) const {
    std::uint32_t const count = leaf.end - leaf.begin;
    return count > leaf_bodies ? 1 : static_cast<int>(count);
  }
};

/// The group's lanes hold `count` bodies, and then the last again.
template <class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION auto load_bodies(Group const& group, Packed<T, 4> const* bodies,
                                             int count) {
  std::int32_t places[Group::lanes / Group::threads];
  for (int k = 0; k < Group::lanes / Group::threads; ++k)
    places[k] = Kokkos::min(k + group.thread(), count - 1);
  return group.gather(bodies->values.data(), 4, places);
}

}  // namespace korral::particles::detail
