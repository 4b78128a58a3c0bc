// Edge lists for tests and benchmarks, for `from_edges` to make undirected. A seed gives the same
// edges on every backend, whole or in shares. None of these fences.
#pragma once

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
  constexpr Index largest = 46340;  // Its square is the last to fit 31 bits.
  if (side < 1 || side > largest) {
    detail::fail("korral::graph::grid_edges", "the side is ", side, ", outside [1, ", largest, "]");
  }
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

/// A weight for each of `count` edges: a whole number from 1 to 255, as in the GAP Benchmark Suite.
template <class Weight, class Exec>
KORRAL_HOLDS_LAMBDAS Kokkos::View<Weight*, typename Exec::memory_space> random_weights(
    Exec const& exec, Index count, std::uint64_t seed = 1) {
  if (count < 0) detail::fail("korral::graph::random_weights", "the count is ", count);
  auto const weights = detail::allocate<Kokkos::View<Weight*, typename Exec::memory_space>>(
      "korral::graph::random_weights::weights", exec, count);
  korral::parallel_for(
      "korral::graph::random_weights::draw", exec, 0, count, KOKKOS_LAMBDA(Index e) {
        weights(e) = static_cast<Weight>(1 + detail::RandomStream(~seed, e).bits() % 255);
      });
  return weights;
}

}  // namespace korral::graph
