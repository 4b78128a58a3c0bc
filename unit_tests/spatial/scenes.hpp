// Seeded point sets that are hard for a neighbour search, each with a radius and a box.
#pragma once

#include <limits>
#include <string>

#include <korral/spatial.hpp>
#include <korral/spatial/reference.hpp>

#include "support/device.hpp"

namespace korral::test {

template <class T>
struct Scene {
  std::string name;
  std::vector<T> xyz;
  T radius;
  std::array<T, 3> box{};

  Index size() const { return std::ssize(xyz) / 3; }
  Rows<T> points() const { return to_device<3>(Exec{}, xyz); }
  spatial::reference::PointSet<T> brute_force() const {
    return spatial::reference::PointSet<T>(xyz, box);
  }
  spatial::IndexOptions options(bool tells_radius) const {
    return {tells_radius ? radius : 0, {box[0], box[1], box[2]}};
  }
  spatial::NeighborIndex<T> index(bool tells_radius = true) const {
    return {Exec{}, points(), options(tells_radius)};
  }
};

template <class T>
std::vector<T> uniform_points(Index count, double low = 0, double high = 1, int seed = 1) {
  return random_values<T>(3 * count, static_cast<T>(low), static_cast<T>(high), seed);
}

/// change(coordinate, point, axis) makes them from those of the unit cube.
template <class T, class Change>
std::vector<T> shaped_points(Index count, Change const& change) {
  std::vector<T> xyz = uniform_points<T>(count);
  for (int k = 0; k < 3 * count; ++k) xyz[k] = static_cast<T>(change(xyz[k], k / 3, k % 3));
  return xyz;
}

template <class T>
std::vector<Scene<T>> hard_scenes() {
  constexpr Index count = 1300;  // Over 32 leaves, so two levels.
  using Limits = std::numeric_limits<T>;
  auto const shaped = [](auto const& change) { return shaped_points<T>(count, change); };
  auto const lattice = shaped([](double x, int, int) { return std::floor(x * 11) * 0.1; });
  std::vector<Scene<T>> scenes{
      {"cube", uniform_points<T>(count), T(0.15)},
      {"sparse", uniform_points<T>(count), T(0.02)},
      {"periodic", uniform_points<T>(count, -2, 3), T(0.15), {1, 1, 1}},
      {"slab", uniform_points<T>(count), T(0.15), {1, 0, T(0.7)}},
      {"half the box", uniform_points<T>(300), T(0.5), {1, 1, 2}},
      // Many pairs are within rounding of the radius, and points lie on faces and the box's edge.
      {"lattice", lattice, T(0.2)},
      {"periodic lattice", lattice, T(0.1), {1, 1, 1}},
      {"just outside",
       shaped([](double x, int i, int) { return i % 3 == 0 ? -x * 1e-20 : x; }),
       T(0.1),
       {1, 1, 1}},
      {"heaps", shaped([](double x, int i, int) { return i % 4 == 0 ? x : 0.3 * (i % 4); }),
       T(0.1)},
      {"no radius", lattice, 0},
      {"outliers", shaped([](double x, int i, int) { return i % 400 == 7 ? x * 1e15 : x; }),
       T(0.15)},
      {"the largest numbers",
       shaped([](double x, int i, int) { return i < 2 ? (i - 0.5) * Limits::max() * 2 : x; }),
       T(0.15)},
      {"sheet", shaped([](double x, int, int axis) { return axis == 1 ? x * 1e-7 : x; }), T(0.05)},
      {"line", shaped([](double x, int, int axis) { return axis == 2 ? x : 1; }), T(0.004)},
      {"UTM", shaped([](double x, int, int axis) { return 40 * x + 2.6e6 * (axis % 2 + 1); }), 6},
      {"contrast", shaped([](double x, int i, int) { return x * std::pow(0.01, i % 4); }),
       T(0.001)},
      {"clumps", shaped([](double x, int i, int) { return x * 0.05 + 0.055 * (i % 13); }), T(0.09)},
      {"not finite",
       shaped([](double x, int i, int axis) {
         if (i % 5 != axis) return x;
         return i % 2 == 0 ? double{Limits::quiet_NaN()} : -double{Limits::infinity()};
       }),
       T(0.2),
       {0, 1, 0}},
      {"none finite", std::vector<T>(120, Limits::quiet_NaN()), 1}};
  for (Index const few : {0, 1, 2, 3, 31, 32, 33, 65})
    scenes.push_back({std::to_string(few) + " points", uniform_points<T>(few), T(0.4)});
  return scenes;
}

/// Calls check(scene) for every hard scene, in both precisions.
template <class Check>
void for_each_scene(Check const& check) {
  auto const in_precision = [&]<class T>(T /*zero*/) {
    for (Scene<T> const& scene : hard_scenes<T>()) {
      SCOPED_TRACE(scene.name + (sizeof(T) == 4 ? ", float" : ", double"));
      check(scene);
    }
  };
  in_precision(0.0F);
  in_precision(0.0);
}

template <class T>
using NeighborRows = std::vector<std::vector<spatial::reference::Neighbor<T>>>;

template <class T>
NeighborRows<T> rows_within(Scene<T> const& scene) {
  auto const points = scene.brute_force();
  NeighborRows<T> rows;
  for (Index i = 0; i < points.size(); ++i)
    rows.push_back(points.within(points[i], i, scene.radius));
  return rows;
}

template <class T>
NeighborRows<T> rows_nearest(Scene<T> const& scene, Index k) {
  auto const points = scene.brute_force();
  NeighborRows<T> rows;
  for (Index i = 0; i < points.size(); ++i) rows.push_back(points.nearest(points[i], i, k));
  return rows;
}

/// Distances too must match, bit for bit.
template <class T>
testing::AssertionResult lists(spatial::NeighborList<T> const& list, NeighborRows<T> const& rows) {
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> neighbors;
  std::vector<T> distances;
  for (auto const& row : rows) {
    offsets.push_back(offsets.back() + std::ssize(row));
    for (auto const& near : row) {
      neighbors.push_back(near.index);
      distances.push_back(near.distance());
    }
  }
  if (auto result = same(host(list.graph.offsets()), offsets); !result)
    return result << " (offsets)";
  if (auto result = same(host(list.graph.neighbors()), neighbors); !result) return result;
  return same(host(list.distances), distances) << " (distances)";
}

inline constexpr spatial::ListOptions with_distances{true};

}  // namespace korral::test
