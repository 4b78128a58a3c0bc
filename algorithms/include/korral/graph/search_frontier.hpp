// The frontier of a search that reaches each vertex once, level by level. It keeps the visited set
// itself, which makes it faster than a `Frontier`.
#pragma once

#include <korral/graph/detail/search_state.hpp>

namespace korral::graph {

/// It holds 4 to 7 bytes for a 32-bit vertex, and serves one instance at a time. Each step calls a
/// SearchRecorder once for each vertex that it reaches. Where several parents qualify, the choice
/// may differ from run to run.
template <class Graph = Csr<>, class Exec = DefaultExecutionSpace>
class SearchFrontier {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;

  SearchFrontier(Exec const& exec, Graph const& graph)
      : graph_(graph), state_(in_own_memory(exec, graph, memory_)) {}

  /// It lives in `scratch`, which must outlive it.
  SearchFrontier(Exec const& exec, Graph const& graph, Scratch<Exec>& scratch)
      : graph_(graph), state_(exec, rows_of(graph), {}, scratch) {}

  /// Begins a new search, which will end at `max_depth`. A source is its own parent. Doesn't fence.
  template <class Record>
  void start(std::string const& label, Exec const& exec, Sources const& sources,
             Record const& record, Index max_depth = std::numeric_limits<Index>::max()) {
    if constexpr (detail::accepts<detail::RecordsSearch<Record, Vertex>>)
      state_.start(label, exec, sources, record, max_depth);
  }

  /// Follows the frontier's arcs, level after level without the host, until the search ends or the
  /// frontier is large. Fences `exec`.
  template <class Record>
  void push_while_small(std::string const& label, Exec const& exec, Record const& record) {
    if constexpr (detail::accepts<detail::RecordsSearch<Record, Vertex>>)
      state_.push_while_small(label, exec, record);
  }

  /// Takes one level, in which each unvisited vertex looks for a visited neighbour. Throws for a
  /// graph without in-edges, whose frontier is never large. Fences `exec`.
  template <class Record>
  void pull(std::string const& label, Exec const& exec, Record const& record) {
    if constexpr (detail::accepts<detail::RecordsSearch<Record, Vertex>>)
      state_.pull(label, exec, record);
  }

  /// Whether pulling would be faster than pushing.
  bool is_large() const { return state_.is_large(); }
  /// Whether the last step found nothing, or came to `max_depth`.
  bool has_ended() const { return state_.has_ended(); }
  /// As of the last step.
  BfsResult result() const { return state_.result(); }

 private:
  using State = detail::SearchState<Exec, Vertex, Offset, detail::NoExchange>;

  static detail::SearchRows<Vertex, Offset> rows_of(Graph const& graph) {
    static_cast<void>(detail::accepts<detail::InputGraph<Exec, Graph>>);
    return {out_arcs(graph),      in_arcs(graph),
            graph.has_in_edges(), graph.structure().symmetric,
            graph.num_vertices(), graph.num_arcs()};
  }

  static State in_own_memory(Exec const& exec, Graph const& graph, Scratch<Exec> scratch) {
    return {exec, rows_of(graph), {}, scratch};
  }

  Graph graph_;
  Workspace<Exec> memory_;
  State state_;
};

}  // namespace korral::graph
