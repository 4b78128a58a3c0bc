// Strongly connected components. Two searches from a hub find the giant one, if there is one. The
// rest goes in rounds. Vertices that no cycle can pass through are trimmed. Each of the others then
// learns the least random rank that reaches it, and the least that it reaches. Where those are one
// vertex, it lies in that one's component; where two vertices' pairs differ, no component holds
// both, and the arcs between them drop out. So a chain of components breaks up in about log n
// rounds. Alabandi, Sands, Biros and Burtscher, "A GPU algorithm for detecting strongly connected
// components", 2023.
#pragma once

#include <korral/core/detail/support/random.hpp>
#include <korral/core/relaxed.hpp>
#include <korral/core/select.hpp>
#include <korral/graph/bfs.hpp>
#include <korral/graph/frontier.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

template <class Exec, class Graph>
class StrongComponents {
 public:
  using Vertex = typename Graph::Vertex;
  using Vertices = Kokkos::View<Vertex*, typename Exec::memory_space>;
  using Part = std::uint32_t;
  using Rank = std::uint64_t;  ///< Random bits, and below them the vertex.

  /// The part of a vertex whose component is known. Its label is then some vertex of that.
  static constexpr Part settled = 0;

  StrongComponents(Exec const& exec, Graph const& graph, Strided<Vertex> const& labels,
                   Scratch<Exec>& scratch)
      : exec_(exec),
        graph_(graph),
        labels_(labels),
        scratch_(scratch),
        parts_(scratch.template take<Part>(exec, labels.size)),
        open_(scratch.template take<Vertex>(exec, labels.size)),
        spare_(scratch.template take<Vertex>(exec, labels.size)),
        reached_by_(scratch.template take<Rank>(exec, labels.size)),
        reaches_(scratch.template take<Rank>(exec, labels.size)),
        open_count_(labels.size) {}

  Index run() {
    settle_giant();
    for (Index round = 0;; ++round) {
      // Trimming may take only a chain's ends at each pass, so it goes on only while it pays.
      Index before = 0;
      do {
        before = open_count_;
        trim();
        drop_settled();
      } while (16 * open_count_ < 15 * before);
      if (open_count_ == 0) return label_by_smallest();
      spread_ranks(graph_, round, reached_by_);
      spread_ranks(graph_.reversed(), round, reaches_);
      split_parts();
    }
  }

  // The steps are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void settle_giant() {
    auto const out = out_arcs(graph_);
    auto const in = in_arcs(graph_);
    Rank const best = korral::transform_reduce(
        label("hub"), exec_, 0, labels_.size, Rank{0}, Max{},
        KOKKOS_LAMBDA(Index v) {
          return static_cast<Rank>(Min{}(Min{}(in.degree(v), out.degree(v)), Index{1} << 31))
                     << 32 |
                 static_cast<Rank>(v);
        },
        scratch_);
    auto const hub = static_cast<Vertex>(best & low_bits(32));
    using Depth = std::make_signed_t<Vertex>;
    Kokkos::View<Depth*, typename Exec::memory_space> const from_hub(
        reinterpret_cast<Depth*>(reached_by_), labels_.size);
    Kokkos::View<Depth*, typename Exec::memory_space> const to_hub(
        reinterpret_cast<Depth*>(reaches_), labels_.size);
    graph::bfs(exec_, graph_, hub, from_hub, {}, scratch_);
    graph::bfs(exec_, graph_.reversed(), hub, to_hub, {}, scratch_);
    auto const labels = labels_;
    Part* const parts = parts_;
    Vertex* const open = open_;
    korral::parallel_for(
        label("giant"), exec_, 0, labels_.size, KOKKOS_LAMBDA(Index v) {
          bool const is_inside = from_hub(v) != unreached && to_hub(v) != unreached;
          parts[v] = is_inside ? Part{settled} : 1;
          labels[v] = is_inside ? hub : static_cast<Vertex>(v);
          open[v] = static_cast<Vertex>(v);
        });
  }

  KORRAL_HOLDS_LAMBDAS void trim() const {
    auto const out = out_arcs(graph_);
    auto const in = in_arcs(graph_);
    Part* const parts = parts_;
    Vertex const* const open = open_;
    korral::parallel_for(
        label("trim"), exec_, 0, open_count_, KOKKOS_LAMBDA(Index k) {
          auto const v = static_cast<Index>(open[k]);
          Part const own = parts[v];
          auto const leads_on = [&](auto const& arcs) {
            constexpr Index most_probes = 256;  // A longer row is left to the ranks.
            for (Index arc = arcs.begin(v); arc < arcs.end(v); ++arc) {
              if (korral::load_cached(parts + arcs.neighbors[arc]) == own ||
                  arc - arcs.begin(v) == most_probes)
                return true;
            }
            return false;
          };
          if (own != settled && !(leads_on(out) && leads_on(in)))
            korral::store_relaxed(parts + v, Part{settled});
        });
  }

  KORRAL_HOLDS_LAMBDAS void drop_settled() {
    Part const* const parts = parts_;
    open_count_ = korral::copy_if(
        exec_, Vertices(open_, open_count_), Vertices(spare_, open_count_),
        KOKKOS_LAMBDA(Vertex v) { return parts[v] != settled; }, scratch_);
    std::swap(open_, spare_);
  }

  /// Leaves at each open vertex the least rank that reaches it within its part.
  KORRAL_HOLDS_LAMBDAS void spread_ranks(Graph const& along, Index round, Rank* least) const {
    Part const* const parts = parts_;
    Vertex const* const open = open_;
    korral::parallel_for(
        label("rank"), exec_, 0, open_count_, KOKKOS_LAMBDA(Index k) {
          auto const v = static_cast<Index>(open[k]);
          least[v] = RandomStream(round, v).bits() << 32 | static_cast<Rank>(v);
        });
    Scratch<Exec> scratch(scratch_);
    Frontier<Graph, Exec> frontier(exec_, along, scratch);
    frontier.assign(exec_, Vertices(open_, open_count_));
    frontier.advance_until_empty(
        label("spread"), exec_, KOKKOS_LAMBDA(Vertex v, Vertex u) {
          if (parts[u] != parts[v]) return false;
          Rank const rank = korral::load_cached(least + v);
          return rank < korral::load_cached(least + u) &&
                 rank < Kokkos::atomic_fetch_min(least + u, rank);
        });
  }

  /// Parts whose numbers happen to be equal only take longer to come apart.
  KORRAL_HOLDS_LAMBDAS void split_parts() const {
    Rank const* const reached_by = reached_by_;
    Rank const* const reaches = reaches_;
    auto const labels = labels_;
    Part* const parts = parts_;
    Vertex const* const open = open_;
    korral::parallel_for(
        label("split"), exec_, 0, open_count_, KOKKOS_LAMBDA(Index k) {
          auto const v = static_cast<Index>(open[k]);
          bool const is_found = reached_by[v] == reaches[v];
          if (is_found) labels[v] = static_cast<Vertex>(reaches[v] & low_bits(32));
          parts[v] = is_found
                         ? Part{settled}
                         : static_cast<Part>(
                               RandomStream(reached_by[v], static_cast<Index>(reaches[v])).bits()) |
                               1;
        });
  }

  KORRAL_HOLDS_LAMBDAS Index label_by_smallest() const {
    auto const labels = labels_;
    Vertex* const smallest = open_;
    korral::parallel_for(
        label("label"), exec_, 0, labels.size,
        KOKKOS_LAMBDA(Index v) { smallest[v] = static_cast<Vertex>(v); });
    korral::parallel_for(
        label("label"), exec_, 0, labels.size, KOKKOS_LAMBDA(Index v) {
          Vertex* const least = smallest + labels[v];
          if (static_cast<Vertex>(v) < korral::load_cached(least))
            Kokkos::atomic_min(least, static_cast<Vertex>(v));
        });
    return korral::transform_reduce(
        label("label"), exec_, 0, labels.size,
        KOKKOS_LAMBDA(Index v) {
          labels[v] = smallest[labels[v]];
          return static_cast<Index>(labels[v]) == v;
        },
        scratch_);
  }

 private:
  static std::string label(char const* phase) {
    return std::string("korral::graph::strong_components::") + phase;
  }

  Exec const& exec_;
  Graph graph_;
  Strided<Vertex> labels_;
  Scratch<Exec>& scratch_;
  Part* parts_;
  Vertex* open_;
  Vertex* spare_;
  Rank* reached_by_;
  Rank* reaches_;
  Index open_count_;
};

template <class Exec, class Graph, class Vertex>
Index label_strong_components(Exec const& exec, Graph const& graph, Strided<Vertex> const& labels,
                              Scratch<Exec> scratch) {
  char const* const name = "korral::graph::strong_components";
  require_size(name, "labels", labels.size, graph.num_vertices());
  if (labels.size >> 32 != 0)
    fail(name, "it takes fewer than 2^32 vertices, but there are ", labels.size);
  if (labels.size == 0) return 0;
  return StrongComponents<Exec, Graph>(exec, with_in_edges(exec, graph, scratch), labels, scratch)
      .run();
}

extern template Index label_strong_components(DefaultExecutionSpace const&, Csr<> const&,
                                              Strided<std::int32_t> const&,
                                              Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Labels each vertex with the smallest of those that it both reaches and is reached from, and
/// returns the number of such components. For a graph without in-edges, the call builds the
/// transpose. Fences `exec`.
template <class Exec, class Graph, class Labels>
Index strong_components(Exec const& exec, Graph const& graph, Labels const& labels,
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Labels>,
                                detail::HoldsVertices<Labels, Graph>>) {
    return detail::label_strong_components(exec, graph, detail::writable<Exec>(labels), workspace);
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(strong_components, "strong_components(exec, graph, labels)");

}  // namespace korral::graph
