// A graph whose vertices have been merged into nodes. At first a node is only a list of the graph's
// rows. The arcs between nodes are written out once they fit the memory that is set aside, which
// changes the time alone.
#pragma once

#include <korral/core/reduce.hpp>
#include <korral/core/scan.hpp>
#include <korral/core/transform.hpp>
#include <korral/graph/detail/whole_weights.hpp>
#include <korral/graph/tally_neighbors.hpp>

namespace korral::graph::detail {

/// It has no branch, whose misprediction would hold up the loads of the next votes.
KOKKOS_FORCEINLINE_FUNCTION Vote vote_unless(bool abstains, std::int32_t label,
                                             std::int64_t weight) {
  return {label | -std::int32_t{abstains}, weight};
}

/// Without the arrays, each row is a node.
template <class Vertex>
struct Nodes {
  Index count;
  std::int32_t const* of_row = nullptr;  ///< -1 for a row that is in none.
  Strided<Vertex> starts = {};           ///< Of each node's rows.
  std::int32_t const* rows = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t of(Index row) const {
    return of_row != nullptr ? of_row[row] : static_cast<std::int32_t>(row);
  }
};

inline constexpr int turns_in_a_sweep = 8;

/// An eighth of the nodes, as a VertexGrouping: one of every eight in a row, by a hash.
template <class Vertex>
struct Turn {
  Nodes<Vertex> nodes;
  std::uint64_t seed;
  int number;
  std::uint8_t const* is_due = nullptr;  ///< If given, only these nodes have their rows.
  bool is_stretch = false;  ///< Then they lie in a row, which is faster where any eighth will do.

  KOKKOS_FUNCTION Index size() const { return ceil_div(nodes.count, turns_in_a_sweep); }

  /// It may lie past the last.
  KOKKOS_FORCEINLINE_FUNCTION Index node(Index k) const {
    if (is_stretch) return number * size() + k;
    auto const run = static_cast<std::uint64_t>(k);
    return turns_in_a_sweep * k +
           (number ^ static_cast<int>((run * 0x9e3779b97f4a7c15 + seed) * (run + seed) >> 61));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool wants(Index n) const {
    return n < nodes.count && (is_due == nullptr || is_due[n] != 0);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool has(Index n) const {
    return node(n / turns_in_a_sweep) == n && wants(n);
  }

  KOKKOS_FORCEINLINE_FUNCTION PlaceRange places(Index k) const {
    Index const n = node(k);
    if (!wants(n)) return {};
    return nodes.rows != nullptr ? PlaceRange{static_cast<Index>(nodes.starts[n]),
                                              static_cast<Index>(nodes.starts[n + 1])}
                                 : PlaceRange{n, n + 1};
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t vertex(Index place) const {
    return nodes.rows != nullptr ? nodes.rows[place] : static_cast<std::int32_t>(place);
  }
};

template <class Exec, class Graph>
class CoarseGraph {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  using Memory = typename Exec::memory_space;

  Graph rows;
  WholeWeights weights;
  Nodes<Vertex> nodes;
  /// A number for each vertex, for the caller's use just before a merge. It spoils `nodes`.
  Kokkos::View<std::int32_t*, Memory> spare;

  /// It keeps each vertex's row in `row_of`, and takes about `bytes` for arcs.
  CoarseGraph(Exec const& exec, Graph const& graph, WholeWeights const& its_weights,
              Strided<Vertex> const& row_of, Index bytes, Scratch<Exec>& scratch)
      : rows(graph),
        weights(its_weights),
        nodes{graph.num_vertices()},
        spare(scratch.template view<std::int32_t>(exec, nodes.count)),
        exec_(exec),
        finest_(graph),
        finest_weights_(its_weights),
        row_of_(row_of),
        node_of_row_(scratch.template take<std::int32_t>(exec, nodes.count)),
        arc_room_(std::min<Index>(
            bytes / (sizeof(Vertex) + (weights.fits_counts(graph.num_arcs()) ? 6 : 10)),
            2 * graph.num_arcs())),
        offset_room_(std::min(arc_room_ / 4, 2 * nodes.count)),
        offsets_(scratch.template take<Offset>(exec, offset_room_)),
        starts_(scratch.template take<Vertex>(exec, offset_room_)),
        neighbors_(scratch.template take<Vertex>(exec, arc_room_)),
        sums_(weights.take_sums(exec, graph.num_arcs(), arc_room_, scratch)) {}

  /// Makes each vertex a node again.
  void reset() {
    rows = finest_;
    weights = finest_weights_;
    nodes = Nodes<Vertex>{finest_.num_vertices()};
    written_ = 0;
  }

  /// Gives a vertex's node in a kernel, or -1.
  struct NodeOfVertex {
    Nodes<Vertex> nodes;
    Strided<Vertex> row_of;  ///< Empty while the rows are the vertices'.

    KOKKOS_FUNCTION std::int32_t operator()(Index v) const {
      auto const row =
          static_cast<std::int32_t>(row_of.size != 0 ? static_cast<Index>(row_of[v]) : v);
      return row < 0 ? row : nodes.of(row);
    }
  };

  NodeOfVertex node_of_vertex() const {
    return {nodes, written_ > 0 ? row_of_ : Strided<Vertex>{}};
  }

  /// Starts to fetch what a vote will first look up, a few arcs on.
  struct LookAhead {
    Vertex const* neighbors;
    Index last_arc;
    std::int32_t const* values;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(Offset arc) const {
      korral::prefetch(values + neighbors[Min{}(static_cast<Index>(arc) + 12, last_arc)]);
    }
  };

  LookAhead look_ahead(std::int32_t const* of_nodes) const {
    return {rows.neighbors().data(), rows.num_arcs() - 1,
            nodes.of_row != nullptr ? nodes.of_row : of_nodes};
  }

  /// Node n becomes part of into[n], which is one of `count`, or of none if that is -1.
  KORRAL_HOLDS_LAMBDAS void merge(std::int32_t const* into, Index count, Scratch<Exec> scratch) {
    Nodes<Vertex> const old = nodes;
    std::int32_t* const of_row = node_of_row_;
    std::int32_t* const listed = spare.data();
    // A merge leaves fewer nodes than vertices, and `row_of_` is idle until arcs are written out.
    Strided<Vertex> const room = written_ > 0 ? Strided<Vertex>{starts_, offset_room_} : row_of_;
    Kokkos::View<Vertex*, Kokkos::LayoutStride, Memory> const starts(
        room.data, Kokkos::LayoutStride(count + 1, room.stride));
    korral::fill(exec_, starts, 0);
    korral::parallel_for(
        name, exec_, 0, rows.num_vertices(), KOKKOS_LAMBDA(Index row) {
          of_row[row] = old.of(row) < 0 ? -1 : into[old.of(row)];
          if (of_row[row] >= 0) Kokkos::atomic_inc(&starts(of_row[row]));
        });
    // A node's end is then pushed back to its beginning as it is filled.
    korral::inclusive_scan(exec_, starts, starts, scratch);
    korral::parallel_for(
        name, exec_, 0, rows.num_vertices(), KOKKOS_LAMBDA(Index row) {
          if (of_row[row] >= 0)
            listed[Kokkos::atomic_fetch_add(&starts(of_row[row]), static_cast<Vertex>(-1)) - 1] =
                static_cast<std::int32_t>(row);
        });
    nodes = Nodes<Vertex>{count, of_row, room, listed};
    write_out_if_room(scratch);
  }

  /// Graphs take turns at the two ends of the room. They have no loops.
  KORRAL_HOLDS_LAMBDAS void write_out_if_room(Scratch<Exec> scratch) {
    Nodes<Vertex> const merged = nodes;
    Index const free_arcs = arc_room_ - (written_ > 0 ? rows.num_arcs() : 0);
    if (merged.count + 1 > offset_room_ - (written_ > 0 ? rows.num_vertices() + 1 : 0)) return;
    bool const at_end = written_ % 2 == 1;
    Kokkos::View<Offset*, Memory> const offsets(
        offsets_ + (at_end ? offset_room_ - merged.count - 1 : 0), merged.count + 1);
    WholeWeights const given = weights;
    LookAhead const ahead = look_ahead(nullptr);
    auto const vote = KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset arc) {
      ahead(arc);
      return vote_unless(merged.of(u) == merged.of(v), merged.of(u), given[arc]);
    };
    auto const labels = static_cast<std::int32_t>(merged.count);
    korral::fill(exec_, offsets, 0);
    for (int number = 0; number < turns_in_a_sweep; ++number) {
      Turn<Vertex> const turn{merged, 0, number};
      tally_neighbors(
          name, exec_, rows, turn, labels, vote, Offset{0}, Plus{},
          KOKKOS_LAMBDA(Index, std::int32_t, std::int64_t) { return Offset{1}; },
          KOKKOS_LAMBDA(Index k, Offset arcs) {
            if (arcs != 0) offsets(turn.node(k)) = arcs;
          },
          scratch);
      // The first turn is a sample, which spares the others if the arcs are far too many.
      if (number == 0 && 7 * korral::reduce(exec_, offsets, Index{0}, scratch) > free_arcs) return;
    }
    Index const arcs = korral::reduce(exec_, offsets, Index{0}, scratch);
    if (arcs > free_arcs) return;
    korral::inclusive_scan(exec_, offsets, offsets, scratch);
    Vertex* const neighbors = neighbors_ + (at_end ? arc_room_ - arcs : 0);
    WholeSums const sums = sums_.from(at_end ? arc_room_ - arcs : 0);
    for (int number = 0; number < turns_in_a_sweep; ++number) {
      Turn<Vertex> const turn{merged, 0, number, nullptr, true};
      for_each_tally(
          name, exec_, rows, turn, labels, vote,
          KOKKOS_LAMBDA(Index k, std::int32_t other, std::int64_t weight) {
            // Kokkos may make a loop of a subtraction, which is very slow in a long row.
            auto const arc = static_cast<Index>(
                Kokkos::atomic_fetch_add(&offsets(turn.node(k)), static_cast<Offset>(-1)) - 1);
            neighbors[arc] = static_cast<Vertex>(other);
            sums.set(arc, weight);
          },
          scratch);
    }
    auto const node_of = node_of_vertex();
    auto const row_of = row_of_;
    korral::parallel_for(
        name, exec_, 0, row_of.size,
        KOKKOS_LAMBDA(Index v) { row_of[v] = static_cast<Vertex>(node_of(v)); });
    rows = Graph(offsets, typename Graph::Neighbors(neighbors, arcs));
    weights = WholeWeights{sums};
    nodes = Nodes<Vertex>{merged.count};
    ++written_;
  }

 private:
  static constexpr char const* name = "korral::graph::communities::coarsen";

  Exec const& exec_;
  Graph finest_;
  WholeWeights finest_weights_;
  Strided<Vertex> row_of_;
  std::int32_t* node_of_row_;
  Index arc_room_;
  Index offset_room_;
  Offset* offsets_;
  Vertex* starts_;
  Vertex* neighbors_;
  WholeSums sums_;
  int written_ = 0;
};

}  // namespace korral::graph::detail
