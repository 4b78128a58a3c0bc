// Checks of results on symmetric graphs too large for the serial references. Each is a plain loop
// that tests, at every vertex, the conditions that define the result.
#pragma once

#include <korral/graph.hpp>

#include "harness.hpp"

namespace korral::bench {

template <class IsRight>
void require_all(Index count, char const* what_is_wrong, IsRight const& is_right) {
  require(korral::transform_reduce("check", Exec{}, 0, count, is_right) == count, what_is_wrong);
}

/// No arc joins two labels, and the vertices that a search reached have one of their own.
inline void check_components(graph::Csr<> const& csr, Array<std::int32_t> const& labels,
                             std::vector<std::int32_t> const& depths) {
  auto const out = graph::out_arcs(csr);
  auto const reached = to_device(Exec{}, depths);
  auto const first =
      std::ranges::find_if(depths, [](int depth) { return depth >= 0; }) - depths.begin();
  require_all(
      csr.num_vertices(), "a label is wrong", KOKKOS_LAMBDA(Index v) {
        bool right = labels(v) <= v && labels(labels(v)) == labels(v) &&
                     (labels(v) == first) == (reached(v) >= 0);
        for (Index arc = out.begin(v); arc < out.end(v); ++arc)
          right = right && labels(out.neighbors[arc]) == labels(v);
        return right;
      });
}

inline void check_distances(graph::Weighted<graph::Csr<>, float> const& weighted, Index source,
                            Array<float> const& distances) {
  auto const out = graph::out_arcs(weighted.graph);
  auto const& weights = weighted.weights;
  require_all(
      weighted.graph.num_vertices(), "a distance is wrong", KOKKOS_LAMBDA(Index v) {
        float best = v == source ? 0 : Kokkos::Experimental::infinity_v<float>;
        for (Index arc = out.begin(v); arc < out.end(v); ++arc) {
          best = Kokkos::min(best, distances(out.neighbors[arc]) + weights(arc));
        }
        return distances(v) == best;
      });
}

template <class Rank>
void check_rank_step(graph::Csr<> const& csr, Array<Rank> const& before, Array<Rank> const& after) {
  auto const out = graph::out_arcs(csr);
  Index const vertices = csr.num_vertices();
  double const in_sinks = korral::transform_reduce(
      "check", Exec{}, 0, vertices,
      KOKKOS_LAMBDA(Index v) { return out.degree(v) == 0 ? before(v) : 0.0; });
  require_all(
      vertices, "a rank is wrong", KOKKOS_LAMBDA(Index v) {
        double rank = (0.15 + 0.85 * in_sinks) / static_cast<double>(vertices);
        for (Index arc = out.begin(v); arc < out.end(v); ++arc) {
          rank += 0.85 * before(out.neighbors[arc]) /
                  static_cast<double>(out.degree(out.neighbors[arc]));
        }
        return Kokkos::abs(after(v) - rank) <= 1e-4 * rank;
      });
}

/// A sample of the vertices, without the hubs.
inline void check_triangles(graph::Csr<> const& csr, Array<std::int64_t> const& counts) {
  constexpr Index stride = 101;
  auto const out = graph::out_arcs(csr);
  require_all(
      csr.num_vertices() / stride, "a count of triangles is wrong", KOKKOS_LAMBDA(Index k) {
        Index const v = k * stride;
        if (out.degree(v) > 200) return true;
        Index found = 0;
        for (Index a = out.begin(v); a < out.end(v); ++a) {
          for (Index b = out.begin(v); b < a; ++b)
            found += out.count(out.neighbors[a], out.neighbors[b]);
        }
        return counts(v) == found;
      });
}

inline void check_built(graph::Csr<> const& csr,
                        graph::GeneratedEdges<Exec::memory_space>::View const& edges) {
  graph::validate(Exec{}, csr);
  auto const out = graph::out_arcs(csr);
  require_all(
      static_cast<Index>(edges.extent(0)), "an edge is missing", KOKKOS_LAMBDA(Index e) {
        return out.count(edges(e, 0), edges(e, 1)) == (edges(e, 0) == edges(e, 1) ? 0 : 1);
      });
}

}  // namespace korral::bench
