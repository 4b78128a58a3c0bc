// Gives kernels a user's edge list, and checks that its vertices are in range.
#pragma once

#include <limits>
#include <utility>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/detail/rules.hpp>
#include <korral/graph/edges.hpp>

namespace korral::graph::detail {

inline constexpr char const* from_edges_name = "korral::graph::from_edges";

template <class Vertex>
struct EdgeColumns {
  Strided<Vertex const> from;
  Strided<Vertex const> to;
};

template <class Exec, class View>
EdgeColumns<typename View::non_const_value_type> edge_columns(std::string_view name,
                                                              View const& edges) {
  if (edges.extent(1) != 2 && edges.extent(0) != 0) {
    fail(name, "edges is ", edges.extent(0), " x ", edges.extent(1), ", but must be M x 2");
  }
  return {column(edges, 0).as_const(), column(edges, 1).as_const()};
}

template <class Exec, class View>
EdgeColumns<typename View::non_const_value_type> edge_columns(std::string_view name,
                                                              Edges<View> const& edges) {
  require_size(name, "edges.to", static_cast<Index>(edges.to.size()),
               static_cast<Index>(edges.from.size()));
  return {strided<Exec>(edges.from).as_const(), strided<Exec>(edges.to).as_const()};
}

template <class Vertex>
struct EdgeStatistics {
  Index first_bad;
  Index self_loops;
  Vertex lowest;
  Vertex highest;

  friend KOKKOS_FUNCTION EdgeStatistics operator+(EdgeStatistics const& a,
                                                  EdgeStatistics const& b) {
    return {Min{}(a.first_bad, b.first_bad), a.self_loops + b.self_loops, Min{}(a.lowest, b.lowest),
            Max{}(a.highest, b.highest)};
  }
};

/// Throws for the first edge that names a vertex outside the graph. Returns the number of loops.
template <class Exec, class Vertex>
KORRAL_HOLDS_LAMBDAS Index check_edges(Exec const& exec, Index vertices,
                                       EdgeColumns<Vertex> const& edges, Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::check";
  Index const count = edges.from.size;
  auto const statistics = korral::transform_reduce(
      label, exec, 0, count,
      EdgeStatistics<Vertex>{count, 0, std::numeric_limits<Vertex>::max(), 0}, Plus{},
      KOKKOS_LAMBDA(Index e) {
        Vertex const low = Min{}(edges.from[e], edges.to[e]);
        Vertex const high = Max{}(edges.from[e], edges.to[e]);
        // As unsigned numbers, negative ids are too large.
        bool const bad = Max{}(static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)) >=
                         static_cast<std::uint64_t>(vertices);
        return EdgeStatistics<Vertex>{bad ? e : count, low == high ? 1 : 0, low, high};
      },
      scratch);
  if (statistics.first_bad == count) return statistics.self_loops;

  Vertex const from = read_back(label, exec, &edges.from[statistics.first_bad]);
  Vertex const to = read_back(label, exec, &edges.to[statistics.first_bad]);
  bool const from_is_bad = std::cmp_less(from, 0) || std::cmp_greater_equal(from, vertices);
  bool const looks_one_based =
      statistics.lowest >= 1 && std::cmp_equal(statistics.highest, vertices);
  fail(from_edges_name, "edge ", statistics.first_bad, " (", from, ", ", to, ") names vertex ",
       from_is_bad ? from : to, ", outside [0, ", vertices, ")",
       looks_one_based ? "; the ids look 1-based, so subtract 1 from each" : "");
}

}  // namespace korral::graph::detail
