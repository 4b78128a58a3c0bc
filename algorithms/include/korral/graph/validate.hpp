// Checks a graph that wraps a user's own arrays.
#pragma once

#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

inline constexpr char const* validate_name = "korral::graph::validate";

struct FaultyArc {
  Index arc;
  Index from;
  Index to;

  friend KOKKOS_FUNCTION bool operator<(FaultyArc const& a, FaultyArc const& b) {
    return a.arc < b.arc;
  }
};

/// The first arc with is_faulty(v, arc). If there is none, its number is that of the arcs.
template <class Exec, class Graph, class IsFaulty>
KORRAL_HOLDS_LAMBDAS FaultyArc first_faulty(Exec const& exec, Graph const& graph,
                                            IsFaulty const& is_faulty, Scratch<Exec> scratch) {
  std::string const label = "korral::graph::validate::arcs";
  auto const out = out_arcs(graph);
  Index const arcs = graph.num_arcs();
  auto* const firsts = scratch.template take<Index>(exec, graph.num_vertices());
  reduce_segments(
      label, exec, graph.num_vertices(), arcs, ReadArray<typename Graph::Offset>{out.offsets}, arcs,
      Min{}, KOKKOS_LAMBDA(Index v, Index arc) { return is_faulty(v, arc) ? arc : arcs; },
      WriteArray<Index>{firsts}, scratch);
  return korral::transform_reduce(
      label, exec, 0, graph.num_vertices(), FaultyArc{arcs, 0, 0}, Min{},
      KOKKOS_LAMBDA(Index v) {
        Index const arc = firsts[v];
        return FaultyArc{arc, v, arc < arcs ? static_cast<Index>(out.neighbors[arc]) : 0};
      },
      scratch);
}

template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void validate_offsets(Exec const& exec, Graph const& graph, char const* name,
                                           Scratch<Exec> scratch) {
  std::string const label = "korral::graph::validate::offsets";
  if (graph.offsets().size() == 0) return;
  auto const* const offsets = graph.offsets().data();
  auto const at = [&](Index v) { return read_back(label, exec, offsets + v); };
  Index const vertices = graph.num_vertices();
  if (at(0) != 0) {
    fail(validate_name, name, "(0) is ", at(0), ", but must be 0",
         at(0) == 1 ? "; the arrays look 1-based" : "");
  }
  Index const fall = korral::transform_reduce(
      label, exec, 0, vertices, vertices, Min{},
      KOKKOS_LAMBDA(Index v) { return offsets[v + 1] < offsets[v] ? v : vertices; }, scratch);
  if (fall < vertices) {
    fail(validate_name, name, " fall from ", at(fall), " to ", at(fall + 1), " at vertex ", fall);
  }
  if (std::cmp_not_equal(at(vertices), graph.num_arcs())) {
    fail(validate_name, name, " end at ", at(vertices), ", but there are ", graph.num_arcs(),
         " arcs",
         std::cmp_less(at(vertices), graph.num_arcs())
             ? "; without a closing entry, use from_row_starts"
             : "");
  }
}

/// Checks one direction's arrays, and returns the same arcs in sorted rows if `need_sorted`.
template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS Graph validate_rows(Exec const& exec, Graph const& graph, bool is_transpose,
                                         bool need_sorted, Scratch<Exec> scratch) {
  validate_offsets(exec, graph, is_transpose ? "the transpose's offsets" : "offsets", scratch);
  auto const out = out_arcs(graph);
  auto const vertices = static_cast<std::uint64_t>(graph.num_vertices());
  FaultyArc const stray = first_faulty(
      exec, graph,
      KOKKOS_LAMBDA(Index, Index arc) {
        return static_cast<std::uint64_t>(out.neighbors[arc]) >= vertices;
      },
      scratch);
  if (stray.arc < graph.num_arcs()) {
    fail(validate_name, is_transpose ? "in the transpose, " : "", "arc ", stray.arc, " (",
         stray.from, ", ", stray.to, ") names vertex ", stray.to, ", outside [0, ", vertices, ")");
  }
  FaultyArc const descent = first_faulty(
      exec, graph,
      KOKKOS_LAMBDA(Index v, Index arc) {
        return arc > out.begin(v) && out.neighbors[arc] < out.neighbors[arc - 1];
      },
      scratch);
  if (descent.arc == graph.num_arcs()) return graph;
  if (graph.structure().sorted) {
    fail(validate_name, "the graph is marked sorted, but arc ", descent.arc, " (", descent.from,
         ", ", descent.to, ") follows a higher neighbour");
  }
  if (!need_sorted) return graph;
  return rebuild(exec, graph, Arcs::as_they_are, graph::directed, keep_every_arc, scratch);
}

template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void validate_graph(Exec const& exec, Graph const& graph,
                                         Scratch<Exec> scratch) {
  Structure const promised = graph.structure();
  Graph const sorted =
      validate_rows(exec, graph, false, promised.simple || graph.has_in_edges(), scratch);
  auto const out = out_arcs(sorted);
  if (promised.simple) {
    FaultyArc const extra = first_faulty(
        exec, sorted,
        KOKKOS_LAMBDA(Index v, Index arc) {
          return static_cast<Index>(out.neighbors[arc]) == v ||
                 (arc > out.begin(v) && out.neighbors[arc] == out.neighbors[arc - 1]);
        },
        scratch);
    if (extra.arc < graph.num_arcs()) {
      fail(validate_name, "the graph is marked simple, but the arc (", extra.from, ", ", extra.to,
           extra.from == extra.to ? ") is a loop" : ") repeats");
    }
  }
  if (!graph.has_in_edges()) return;
  Graph const reversed = promised.symmetric
                             ? sorted
                             : validate_rows(exec, Graph(graph.in_offsets(), graph.in_neighbors()),
                                             true, true, scratch);
  auto const in = out_arcs(reversed);
  // Both have as many arcs, so if each of these is matched, none of the others is left over.
  FaultyArc const lone = first_faulty(
      exec, sorted,
      KOKKOS_LAMBDA(Index v, Index arc) {
        auto const u = static_cast<Index>(out.neighbors[arc]);
        return out.count(v, u) != in.count(u, v);
      },
      scratch);
  if (lone.arc < graph.num_arcs()) {
    fail(validate_name,
         promised.symmetric ? "the graph is marked symmetric" : "the graph has a transpose",
         ", but the arc (", lone.from, ", ", lone.to, ") is not matched by one (", lone.to, ", ",
         lone.from, ")", promised.symmetric ? "" : " there");
  }
}

extern template void validate_graph(DefaultExecutionSpace const&, Csr<> const&,
                                    Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Throws, naming the first fault, unless the offsets rise from 0 to the number of arcs, every
/// neighbour is a vertex, and the graph's `Structure` and transpose are true. To check those for
/// unsorted rows it makes a sorted copy. Fences `exec`.
template <class Exec, class Graph>
void validate(Exec const& exec, Graph const& graph, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>>) {
    detail::validate_graph(exec, graph, workspace);
  }
}

KORRAL_IMPL_USAGE(validate, "validate(exec, graph)");

}  // namespace korral::graph
