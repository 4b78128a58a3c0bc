// What the graph jobs share: their results, by the input's own ids, checked and written.
#pragma once

#include <iomanip>

#include <korral/core/transfer.hpp>
#include <korral/graph/reference.hpp>

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"
#include "graph/graph_input.hpp"

namespace korral::driver {

template <class T>
Kokkos::View<T*, graph::Csr<>::memory_space> one_for_each_vertex(GraphInput const& input) {
  return uninitialized_view<Kokkos::View<T*, graph::Csr<>::memory_space>>(
      "korral::driver::graph::result", DefaultExecutionSpace{}, input.graph.num_vertices());
}

/// The whole graph in host memory, on the first rank. The others' has no vertices.
struct WholeGraph {
  Request const& request;
  io::GraphFile listed;  ///< Only its ids.
  graph::reference::HostGraph<> host;

  WholeGraph(Request const& job, GraphInput const& input)
      : request(job), listed(input.names.collect()) {
    DefaultExecutionSpace const exec;
    auto degrees = to_host(exec, input.graph.offsets());
    std::adjacent_difference(degrees.begin(), degrees.end(), degrees.begin());
    if (request.share.part != 0) degrees.erase(degrees.begin());
    host.offsets = collected(request.share, std::move(degrees));
    std::partial_sum(host.offsets.begin(), host.offsets.end(), host.offsets.begin());
    auto neighbors = to_host(exec, input.graph.neighbors());
#if defined(KORRAL_HAS_MPI)
    auto const ghosts = to_host(exec, input.part.ghosts());
    for (std::int32_t& v : neighbors) {
      v = static_cast<std::int32_t>(v < input.graph.num_vertices()
                                        ? input.first_vertex + v
                                        : ghosts[v - input.part.first_ghost()]);
    }
#endif
    host.neighbors = collected(request.share, std::move(neighbors));
  }

  std::string id_of(Index vertex) const {
    return listed.names.empty() ? std::to_string(listed.ids.id_of(vertex))
                                : std::string(listed.names.name_of(vertex));
  }

  template <class T>
  [[noreturn]] void fail_at(char const* what, Index vertex, T got, T wanted) const {
    fail(request.input, "--verify failed: vertex ", id_of(vertex), " has ", what, " ",
         std::setprecision(17), got, ", but the reference gives ", wanted);
  }

  /// Compares every rank's `own` results with reference(host).
  template <class T, class Reference, class Agree = std::equal_to<>>
  void require(char const* what, std::vector<T> const& own, Reference const& reference,
               Agree const& agree = {}) const {
    auto const result = collected(request.share, own);
    if (request.share.part != 0) return;
    auto const expected = reference(host);
    auto const [got, wanted] = std::ranges::mismatch(result, expected, agree);
    if (got != result.end()) fail_at<T>(what, got - result.begin(), *got, *wanted);
  }
};

/// The reference's time for a vertex is about its degree sum. These are the vertices, spread over
/// the graph, that a few seconds allow.
inline std::vector<Index> affordable_vertices(graph::reference::HostGraph<> const& host) {
  constexpr std::int64_t budget = 2'000'000'000;
  auto const costs = graph::reference::degree_sum(host);
  Index const stride = std::reduce(costs.begin(), costs.end()) / budget + 1;
  std::vector<Index> vertices;
  for (Index v = 0; v < host.num_vertices(); v += stride) vertices.push_back(v);
  return vertices;
}

inline void write_by_vertex(Request const& request, Summary& summary, GraphInput const& input,
                            std::vector<io::Column> columns) {
  if (request.output.empty()) return;
  std::vector<std::int32_t> vertices(input.graph.num_vertices());
  std::iota(vertices.begin(), vertices.end(), input.first_vertex);
  auto const ids = input.names.ids_of(vertices);
  columns.insert(columns.begin(), ids.column("vertex"));
  write_result(request, summary, std::ssize(vertices), columns);
}

}  // namespace korral::driver
