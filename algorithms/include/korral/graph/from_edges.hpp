#pragma once

#include <bit>

#include <korral/core/detail/radix_sort.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/csr.hpp>

namespace korral::graph {

enum class Direction : std::uint8_t { undirected, directed };
inline constexpr Direction undirected = Direction::undirected;
inline constexpr Direction directed = Direction::directed;

/// Two one-dimensional Views that stand for one M×2 View: `korral::graph::Edges{from, to}`.
template <class View>
struct Edges {
  using non_const_value_type = typename View::non_const_value_type;

  View from;
  View to;
};

template <class View>
Edges(View, View) -> Edges<View>;

/// The edges that were left out. Of an undirected edge, (v, u) repeats (u, v).
struct DroppedEdges {
  Index self_loops = 0;
  Index repeats = 0;
};

struct BuildOptions {
  bool keep_self_loops = false;
  bool keep_repeats = false;
  /// A directed graph also holds its transpose, which doubles its memory and speeds up BFS.
  bool with_transpose = true;
  /// If set, receives the counts of what was left out.
  DroppedEdges* dropped = nullptr;
};

}  // namespace korral::graph

namespace korral::detail {

inline constexpr char const* from_edges_name = "korral::graph::from_edges";

template <class Vertex>
struct EdgeColumns {
  Strided<Vertex const> from;
  Strided<Vertex const> to;
};

template <class Exec, class View>
EdgeColumns<typename View::non_const_value_type> edge_columns(View const& edges) {
  static_assert(View::rank == 2, "korral: pass an M x 2 View, or korral::graph::Edges{from, to}");
  require_reachable<Exec, typename View::memory_space>();
  if (edges.extent(1) != 2 && edges.extent(0) != 0) {
    fail(from_edges_name, "edges is ", edges.extent(0), " x ", edges.extent(1),
         ", but must be M x 2");
  }
  return {column(edges, 0).as_const(), column(edges, 1).as_const()};
}

template <class Exec, class View>
EdgeColumns<typename View::non_const_value_type> edge_columns(graph::Edges<View> const& edges) {
  require_size(from_edges_name, "edges.to", static_cast<Index>(edges.to.size()),
               static_cast<Index>(edges.from.size()));
  return {strided<Exec>(edges.from).as_const(), strided<Exec>(edges.to).as_const()};
}

template <class Vertex>
struct EdgeSurvey {
  Index first_bad;
  Index self_loops;
  Vertex lowest;
  Vertex highest;

  friend KOKKOS_FUNCTION EdgeSurvey operator+(EdgeSurvey const& a, EdgeSurvey const& b) {
    return {Min{}(a.first_bad, b.first_bad), a.self_loops + b.self_loops, Min{}(a.lowest, b.lowest),
            Max{}(a.highest, b.highest)};
  }
};

/// Throws for the first edge that names a vertex outside the graph. Returns the number of loops.
template <class Exec, class Vertex>
Index check_edges(Exec const& exec, Index vertices, EdgeColumns<Vertex> const& edges,
                  Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::check";
  Index const count = edges.from.size;
  auto const survey = korral::transform_reduce(
      label, exec, 0, count, EdgeSurvey<Vertex>{count, 0, std::numeric_limits<Vertex>::max(), 0},
      Plus{},
      KOKKOS_LAMBDA(Index e) {
        Vertex const low = Min{}(edges.from[e], edges.to[e]);
        Vertex const high = Max{}(edges.from[e], edges.to[e]);
        // As unsigned numbers, negative ids are too large.
        bool const bad = Max{}(static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)) >=
                         static_cast<std::uint64_t>(vertices);
        return EdgeSurvey<Vertex>{bad ? e : count, low == high ? 1 : 0, low, high};
      },
      scratch);
  if (survey.first_bad == count) return survey.self_loops;

  Vertex const from = read_back(label, exec, &edges.from[survey.first_bad]);
  Vertex const to = read_back(label, exec, &edges.to[survey.first_bad]);
  bool const from_is_bad = std::cmp_less(from, 0) || std::cmp_greater_equal(from, vertices);
  bool const looks_one_based = survey.lowest >= 1 && std::cmp_equal(survey.highest, vertices);
  fail(from_edges_name, "edge ", survey.first_bad, " (", from, ", ", to, ") names vertex ",
       from_is_bad ? from : to, ", outside [0, ", vertices, ")",
       looks_one_based ? "; the ids look 1-based, so subtract 1 from each" : "");
}

/// Packs each arc into one key, source above target, so that one radix sort orders the rows and the
/// neighbours within them, and brings repeats together.
template <class Offset, class Exec, class Vertex>
graph::Csr<Vertex, Offset, typename Exec::memory_space> sort_into_rows(
    Exec const& exec, Index vertices, EdgeColumns<Vertex> const& edges, bool symmetric,
    graph::BuildOptions const& options, Index& loop_arcs, Scratch<Exec> scratch) {
  using Memory = typename Exec::memory_space;
  std::string const name = from_edges_name;
  auto const bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(vertices)));
  std::uint64_t const target_mask = low_bits(bits);
  // A loop of an undirected graph is one arc. Its twin goes to a row past the last, and is dropped.
  std::uint64_t const discarded = static_cast<std::uint64_t>(vertices) << bits;
  Index const count = edges.from.size;
  Index const candidates = symmetric ? 2 * count : count;
  bool const keep_loops = options.keep_self_loops;
  bool const keep_repeats = options.keep_repeats;

  auto keys = take_double_buffer<std::uint64_t>(exec, candidates, scratch);
  korral::parallel_for(
      name + "::pack", exec, 0, count, KOKKOS_LAMBDA(Index e) {
        auto const from = static_cast<std::uint64_t>(edges.from[e]);
        auto const to = static_cast<std::uint64_t>(edges.to[e]);
        keys.current[e] = from != to || keep_loops ? from << bits | to : discarded;
        if (symmetric) keys.current[count + e] = from != to ? to << bits | from : discarded;
      });
  radix_sort(name + "::sort", exec, candidates, {0, 2 * bits}, scratch, keys);
  Index const arcs = select_indices(
      name + "::select", exec, candidates,
      KOKKOS_LAMBDA(Index i) {
        return keys.current[i] != discarded &&
               (keep_repeats || i == 0 || keys.current[i] != keys.current[i - 1]);
      },
      KOKKOS_LAMBDA(Index i, Index rank) { keys.spare[rank] = keys.current[i]; }, scratch);
  if (std::cmp_greater(arcs, std::numeric_limits<Offset>::max())) {
    fail(name, arcs, " arcs don't fit ", 8 * sizeof(Offset), "-bit offsets");
  }

  std::uint64_t const* const kept = keys.spare;
  auto const offsets =
      allocate<Kokkos::View<Offset*, Memory>>(name + "::offsets", exec, vertices + 1);
  auto const neighbors = allocate<Kokkos::View<Vertex*, Memory>>(name + "::neighbors", exec, arcs);
  korral::parallel_for(
      name + "::offsets", exec, 0, vertices + 1, KOKKOS_LAMBDA(Index v) {
        offsets(v) = static_cast<Offset>(partition_point(
            Index{0}, arcs, [&](Index arc) { return static_cast<Index>(kept[arc] >> bits) < v; }));
      });
  loop_arcs = korral::transform_reduce(
      name + "::neighbors", exec, 0, arcs,
      KOKKOS_LAMBDA(Index arc) {
        neighbors(arc) = static_cast<Vertex>(kept[arc] & target_mask);
        return kept[arc] >> bits == (kept[arc] & target_mask);
      },
      scratch);
  return {offsets, neighbors, {.symmetric = symmetric, .sorted = true}};
}

template <class Offset, class Exec, class Vertex>
graph::Csr<Vertex, Offset, typename Exec::memory_space> build_csr(
    Exec const& exec, Index vertices, EdgeColumns<Vertex> const& edges, graph::Direction direction,
    graph::BuildOptions const& options, Scratch<Exec> scratch) {
  auto const most = std::min<std::uint64_t>(std::numeric_limits<Vertex>::max(), low_bits(32));
  if (vertices < 0 || std::cmp_greater(vertices, most)) {
    fail(from_edges_name, "the number of vertices is ", vertices, ", outside [0, ", most, "]");
  }
  Index const loops = check_edges(exec, vertices, edges, scratch);
  bool const symmetric = direction == graph::undirected;
  Index loop_arcs = 0;
  auto graph =
      sort_into_rows<Offset>(exec, vertices, edges, symmetric, options, loop_arcs, scratch);
  if (options.dropped != nullptr) {
    Index const kept = symmetric ? (graph.num_arcs() + loop_arcs) / 2 : graph.num_arcs();
    options.dropped->self_loops = options.keep_self_loops ? 0 : loops;
    options.dropped->repeats = edges.from.size - kept - options.dropped->self_loops;
  }
  if (symmetric || !options.with_transpose) return graph;
  return graph.with_transpose(sort_into_rows<Offset>(exec, vertices,
                                                     EdgeColumns<Vertex>{edges.to, edges.from},
                                                     false, options, loop_arcs, scratch));
}

extern template graph::Csr<> build_csr<std::int64_t>(DefaultExecutionSpace const&, Index,
                                                     EdgeColumns<std::int32_t> const&,
                                                     graph::Direction, graph::BuildOptions const&,
                                                     Scratch<DefaultExecutionSpace>);

}  // namespace korral::detail

namespace korral::graph {

/// Builds a graph with sorted rows from an M×2 View of edges, or `Edges{from, to}`. Throws if an
/// edge names a vertex outside [0, num_vertices). Takes up to 2^32 - 1 vertices. Fences `exec`.
template <class Offset = std::int64_t, class Exec, class EdgeViews>
Csr<typename EdgeViews::non_const_value_type, Offset, typename Exec::memory_space> from_edges(
    Exec const& exec, Index num_vertices, EdgeViews const& edges, Direction direction,
    BuildOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  return detail::build_csr<Offset>(exec, num_vertices, detail::edge_columns<Exec>(edges), direction,
                                   options, workspace);
}

}  // namespace korral::graph
