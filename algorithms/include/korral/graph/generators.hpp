// Edge lists for tests and benchmarks, for `from_edges` to make undirected. A seed gives the same
// edges on every backend, whole or in shares. Only `road_edges` fences.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/core/error.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/share.hpp>
#include <korral/core/workspace.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph {

template <class MemorySpace>
struct GeneratedEdges {
  using View = Kokkos::View<std::int32_t* [2], Kokkos::LayoutRight, MemorySpace>;

  Index num_vertices;
  View edges;
};

}  // namespace korral::graph

namespace korral::graph::detail {

inline Index edges_at_scale(char const* name, int scale) {
  constexpr Index edge_factor = 16;
  if (scale < 0 || scale > 30) fail(name, "the scale is ", scale, ", outside [0, 30]");
  return edge_factor << scale;
}

/// The last sides whose square and cube fit 31 bits.
inline constexpr Index largest_square = 46340;
inline constexpr Index largest_cube = 1290;

inline void require_side(char const* name, Index side, Index largest) {
  if (side < 1 || side > largest) fail(name, "the side is ", side, ", outside [1, ", largest, "]");
}

template <class Exec>
typename GeneratedEdges<typename Exec::memory_space>::View room_for_edges(Exec const& exec,
                                                                          Index count) {
  return allocate<typename GeneratedEdges<typename Exec::memory_space>::View>(
      "korral::graph::generators::edges", exec, count);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// Graph500's Kronecker graph: 2^scale vertices with permuted labels, and 16 edges for each. An
/// edge descends into one quadrant of the adjacency matrix for each bit, with probabilities 0.57,
/// 0.19, 0.19 and 0.05.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> kronecker_edges(
    Exec const& exec, int scale, std::uint64_t seed = 1, Share const& share = {}) {
  Index const count = detail::edges_at_scale("korral::graph::kronecker_edges", scale);
  Index const first = share.begin(count);
  auto const edges = detail::room_for_edges(exec, share.size(count));
  korral::parallel_for(
      "korral::graph::kronecker_edges::draw", exec, 0, static_cast<Index>(edges.extent(0)),
      KOKKOS_LAMBDA(Index e) {
        constexpr auto a = static_cast<std::uint32_t>(0.57 * 0x1p32);
        constexpr auto ab = static_cast<std::uint32_t>(0.76 * 0x1p32);
        constexpr auto abc = static_cast<std::uint32_t>(0.95 * 0x1p32);
        detail::RandomStream random(seed, first + e);
        std::uint64_t from = 0;
        std::uint64_t to = 0;
        std::uint64_t bits = 0;
        for (int level = 0; level < scale; ++level) {
          bits = level % 2 == 0 ? random.bits() : bits >> 32;
          auto const draw = static_cast<std::uint32_t>(bits);
          unsigned const quadrant =
              unsigned{draw >= a} + unsigned{draw >= ab} + unsigned{draw >= abc};
          from = from << 1 | quadrant >> 1;
          to = to << 1 | (quadrant & 1U);
        }
        edges(e, 0) = static_cast<std::int32_t>(detail::permute_bits(from, scale, seed));
        edges(e, 1) = static_cast<std::int32_t>(detail::permute_bits(to, scale, seed));
      });
  return {Index{1} << scale, edges};
}

/// 2^scale vertices, and 16 edges for each, with uniform ends.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> uniform_edges(
    Exec const& exec, int scale, std::uint64_t seed = 1, Share const& share = {}) {
  Index const count = detail::edges_at_scale("korral::graph::uniform_edges", scale);
  Index const first = share.begin(count);
  auto const edges = detail::room_for_edges(exec, share.size(count));
  korral::parallel_for(
      "korral::graph::uniform_edges::draw", exec, 0, static_cast<Index>(edges.extent(0)),
      KOKKOS_LAMBDA(Index e) {
        std::uint64_t const bits = detail::RandomStream(seed, first + e).bits();
        edges(e, 0) = static_cast<std::int32_t>(bits & detail::low_bits(scale));
        edges(e, 1) = static_cast<std::int32_t>(bits >> 32 & detail::low_bits(scale));
      });
  return {Index{1} << scale, edges};
}

/// A side × side mesh, numbered row by row, in which each vertex joins its four neighbours.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> grid_edges(
    Exec const& exec, Index side, Share const& share = {}) {
  detail::require_side("korral::graph::grid_edges", side, detail::largest_square);
  Index const count = 2 * side * (side - 1);
  Index const first = share.begin(count);
  auto const edges = detail::room_for_edges(exec, share.size(count));
  korral::parallel_for(
      "korral::graph::grid_edges::join", exec, 0, share.size(count), KOKKOS_LAMBDA(Index e) {
        Index const k = (first + e) / 2;
        bool const runs_across = (first + e) % 2 == 0;
        Index const from = runs_across ? k + k / (side - 1) : k;
        edges(e, 0) = static_cast<std::int32_t>(from);
        edges(e, 1) = static_cast<std::int32_t>(from + (runs_across ? 1 : side));
      });
  return {side * side, edges};
}

/// A stand-in for a road network: the grid, with each edge kept with probability 0.6. Fences
/// `exec`.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> road_edges(
    Exec const& exec, Index side, std::uint64_t seed = 1, Share const& share = {}) {
  detail::require_side("korral::graph::road_edges", side, detail::largest_square);
  auto const grid = grid_edges(exec, side, share);
  auto const all = grid.edges;
  Index const first = share.begin(2 * side * (side - 1));
  auto const edges = detail::room_for_edges(exec, static_cast<Index>(all.extent(0)));
  Index const kept = detail::select_indices(
      "korral::graph::road_edges::draw", exec, static_cast<Index>(all.extent(0)),
      KOKKOS_LAMBDA(Index e) { return detail::RandomStream(seed, first + e).bits() % 5 < 3; },
      KOKKOS_LAMBDA(Index e, Index place) {
        edges(place, 0) = all(e, 0);
        edges(place, 1) = all(e, 1);
      },
      detail::Scratch<Exec>{});
  return {grid.num_vertices, Kokkos::subview(edges, std::pair<Index, Index>(0, kept), Kokkos::ALL)};
}

/// A side × side × side mesh, numbered row by row, in which each vertex joins its six neighbours.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> mesh_edges(
    Exec const& exec, Index side, Share const& share = {}) {
  detail::require_side("korral::graph::mesh_edges", side, detail::largest_cube);
  Index const count = 3 * side * side * (side - 1);
  Index const first = share.begin(count);
  auto const edges = detail::room_for_edges(exec, share.size(count));
  korral::parallel_for(
      "korral::graph::mesh_edges::join", exec, 0, share.size(count), KOKKOS_LAMBDA(Index e) {
        Index const k = (first + e) / 3;
        Index const axis = (first + e) % 3;
        Index const step = axis == 0 ? 1 : axis == 1 ? side : side * side;
        Index const from = k + k / (step * (side - 1)) * step;  // The last layer has no such edge.
        edges(e, 0) = static_cast<std::int32_t>(from);
        edges(e, 1) = static_cast<std::int32_t>(from + step);
      });
  return {side * side * side, edges};
}

/// A path through the vertices in their order.
template <class Exec>
KORRAL_HOLDS_LAMBDAS GeneratedEdges<typename Exec::memory_space> path_edges(
    Exec const& exec, Index vertices, Share const& share = {}) {
  if (vertices < 1 || vertices > std::numeric_limits<std::int32_t>::max())
    detail::fail("korral::graph::path_edges", "there are ", vertices,
                 " vertices, outside [1, 2^31)");
  Index const first = share.begin(vertices - 1);
  auto const edges = detail::room_for_edges(exec, share.size(vertices - 1));
  korral::parallel_for(
      "korral::graph::path_edges::join", exec, 0, share.size(vertices - 1), KOKKOS_LAMBDA(Index e) {
        edges(e, 0) = static_cast<std::int32_t>(first + e);
        edges(e, 1) = static_cast<std::int32_t>(first + e + 1);
      });
  return {vertices, edges};
}

/// The weights of `count` edges from `first_edge` on, for a rank that has only those.
template <class Weight, class Exec, std::integral First>
KORRAL_HOLDS_LAMBDAS Kokkos::View<Weight*, typename Exec::memory_space> random_weights(
    Exec const& exec, Index count, std::uint64_t seed, First first_edge) {
  if (count < 0) detail::fail("korral::graph::random_weights", "the count is ", count);
  auto const weights = detail::allocate<Kokkos::View<Weight*, typename Exec::memory_space>>(
      "korral::graph::random_weights::weights", exec, count);
  korral::parallel_for(
      "korral::graph::random_weights::draw", exec, 0, count, KOKKOS_LAMBDA(Index e) {
        weights(e) = static_cast<Weight>(
            1 + detail::RandomStream(~seed, static_cast<Index>(first_edge) + e).bits() % 255);
      });
  return weights;
}

/// A weight for each of `count` edges: a whole number from 1 to 255, as in the GAP Benchmark Suite.
template <class Weight, class Exec>
Kokkos::View<Weight*, typename Exec::memory_space> random_weights(Exec const& exec, Index count,
                                                                  std::uint64_t seed = 1) {
  return random_weights<Weight>(exec, count, seed, Index{0});
}

}  // namespace korral::graph
