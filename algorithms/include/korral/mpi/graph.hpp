// The analytics of korral::graph, for a graph that is partitioned among the ranks. A result has an
// entry for each vertex that this rank owns, and vertices are those of the whole graph. What is
// returned is of the whole graph too. Each call fences `exec`.
#pragma once

#include <korral/graph/degree_sum.hpp>
#include <korral/graph/pagerank.hpp>
#include <korral/mpi/detail/graph/bfs.hpp>
#include <korral/mpi/detail/graph/build_part.hpp>
#include <korral/mpi/detail/graph/components.hpp>

namespace korral::mpi::detail {

using graph::out_arcs;
using graph::detail::sum_degrees;

template <class Exec>
KORRAL_HOLDS_LAMBDAS void sum_degrees_of_part(Exec const& exec, Communicator const& ranks,
                                              GraphPart<typename Exec::memory_space> const& part,
                                              Strided<std::int64_t> const& sums,
                                              Scratch<Exec> scratch) {
  std::string const name = "korral::mpi::degree_sum";
  require_same_ranks<Exec>(name.c_str(), ranks, part);
  if (ranks.size() == 1) return sum_degrees(exec, part.out, sums, scratch);
  require_size(name, "sums", sums.size, part.owned());
  auto const arcs = out_arcs(part.out);
  auto* const degrees = scratch.template take<Index>(exec, part.num_local());
  backend::for_each_index(
      name + "::degrees", exec, part.owned(),
      KOKKOS_LAMBDA(Index v) { degrees[v] = arcs.degree(v); });
  exchange_halo(exec, ranks, part, degrees, scratch);
  graph::neighbor_reduce(
      name + "::reduce", exec, part.out, Index{0}, Plus{},
      KOKKOS_LAMBDA(std::int32_t v, std::int32_t u) { return u == v ? 0 : degrees[u]; },
      KOKKOS_LAMBDA(Index v, Index total) { sums[v] = total + degrees[v]; }, scratch);
}

#define KORRAL_IMPL_SUM_DEGREES_OF_PART                                                    \
  template void sum_degrees_of_part(DefaultExecutionSpace const&, Communicator const&,     \
                                    GraphPart<DefaultExecutionSpace::memory_space> const&, \
                                    Strided<std::int64_t> const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_SUM_DEGREES_OF_PART;

}  // namespace korral::mpi::detail

namespace korral::mpi {

/// Each rank passes any of the edges, of 32- or 64-bit vertices, and the same other arguments. The
/// ranks get ranges of vertices with about as many arcs.
template <class Exec, class EdgeViews>
PartitionedGraph<typename Exec::memory_space> from_edges(Exec const& exec,
                                                         Communicator const& ranks,
                                                         Index num_vertices, EdgeViews const& edges,
                                                         graph::Direction direction,
                                                         graph::BuildOptions const& options = {},
                                                         OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<graph::detail::InputEdges<Exec, EdgeViews>>) {
    return PartitionedGraph<typename Exec::memory_space>(ranks.together([&] {
      return detail::build_part(exec, ranks, num_vertices,
                                graph::detail::edge_columns<Exec>("korral::mpi::from_edges", edges),
                                direction, options, workspace);
    }));
  } else {
    return {};
  }
}

/// `values` is contiguous, with an entry for each local number. The ghosts' become their owners'.
template <class Exec, class Memory, class Values>
void update_ghosts(Exec const& exec, Communicator const& ranks,
                   PartitionedGraph<Memory> const& graph, Values const& values,
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Values>>) {
    ranks.together([&] {
      char const* const name = "korral::mpi::update_ghosts";
      auto const array = detail::writable<Exec>(values);
      detail::require_same_ranks<Exec>(name, ranks, graph.impl_part());
      detail::require_size(name, "values", array.size, graph.num_local());
      if (array.size > 1 && array.stride != 1)
        detail::fail(name, "values has stride ", array.stride, ", but must be contiguous");
      detail::exchange_halo(exec, ranks, graph.impl_part(), array.data, workspace);
    });
  }
}

template <class Exec, class Memory, class Sums>
void degree_sum(Exec const& exec, Communicator const& ranks, PartitionedGraph<Memory> const& graph,
                Sums const& sums, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Sums>, graph::detail::HoldsCounts<Sums>>) {
    ranks.together([&] {
      detail::sum_degrees_of_part(exec, ranks, graph.impl_part(), detail::writable<Exec>(sums),
                                  workspace);
      exec.fence("korral::mpi::degree_sum");
    });
  }
}

/// Every rank passes all the sources. Depths are a View of std::int32_t.
template <class Exec, class Memory, class Depths>
graph::BfsResult bfs(Exec const& exec, Communicator const& ranks,
                     PartitionedGraph<Memory> const& graph, graph::Sources const& sources,
                     Depths const& depths, graph::BfsOptions const& options = {},
                     OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Depths>, detail::HoldsDepths<Depths>>) {
    return ranks.together([&] {
      return detail::search_across_ranks(exec, ranks, graph.impl_part(), sources,
                                         {detail::writable<Exec>(depths), {}, false}, options,
                                         workspace);
    });
  } else {
    return {};
  }
}

template <class Exec, class Memory, class Depths, class Parents>
  requires Kokkos::is_view_v<Parents>
graph::BfsResult bfs(Exec const& exec, Communicator const& ranks,
                     PartitionedGraph<Memory> const& graph, graph::Sources const& sources,
                     Depths const& depths, Parents const& parents,
                     graph::BfsOptions const& options = {},
                     OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Depths>, detail::OutputArray<Exec, Parents>,
                    detail::HoldsDepths<Depths>, detail::HoldsGlobalVertices<Parents>>) {
    return ranks.together([&] {
      auto const named =
          detail::vertex_array<Exec>("korral::mpi::bfs", "parents", parents, graph.impl_part());
      return detail::search_across_ranks(exec, ranks, graph.impl_part(), sources,
                                         {detail::writable<Exec>(depths), named, true}, options,
                                         workspace);
    });
  } else {
    return {};
  }
}

template <class Exec, class Memory, class Labels>
Index components(Exec const& exec, Communicator const& ranks, PartitionedGraph<Memory> const& graph,
                 Labels const& labels, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Labels>, detail::HoldsGlobalVertices<Labels>>) {
    return ranks.together([&] {
      auto const named = detail::vertex_array<Exec>("korral::mpi::components", "labels", labels,
                                                    graph.impl_part());
      return detail::components_across_ranks(exec, ranks, graph.impl_part(), named, workspace);
    });
  } else {
    return 0;
  }
}

/// A directed graph must have been built with its transpose.
template <class Exec, class Memory, class Ranks>
graph::PageRankResult pagerank(Exec const& exec, Communicator const& ranks,
                               PartitionedGraph<Memory> const& graph, Ranks const& result,
                               graph::PageRankOptions const& options = {},
                               OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>,
                    detail::Reaches<Exec, graph::Csr<std::int32_t, std::int64_t, Memory>>,
                    detail::OutputArray<Exec, Ranks>, graph::detail::HoldsReals<Ranks>>) {
    using Rank = typename Ranks::value_type;
    auto const& part = graph.impl_part();
    auto const combine = [&](Rank* shares, graph::detail::RankTotals const& own) {
      std::vector all(ranks.size(), own);
      detail::exchange_halo(exec, ranks, part, shares, workspace,
                            [&] { ranks.impl_gather_unchecked(sizeof(own), all.data()); });
      return std::accumulate(all.begin() + 1, all.end(), all[0]);
    };
    return ranks.together([&] {
      char const* const name = "korral::mpi::pagerank";
      detail::require_same_ranks<Exec>(name, ranks, part);
      if (!part.has_in_edges)
        detail::fail(name, "the graph is directed, and was built without its transpose");
      graph::detail::PullProblem<std::int32_t, std::int64_t, Rank> const problem{
          part.owned(),
          part.num_local(),
          graph.num_vertices(),
          part.out.offsets().data(),
          graph::out_arcs(part.in),
          part.in.num_arcs(),
          combine,
          graph.first_vertex()};
      return graph::detail::pull_ranks(exec, problem, detail::writable<Exec>(result), options,
                                       workspace);
    });
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(from_edges, "from_edges(exec, ranks, num_vertices, edges, direction[, options])");
KORRAL_IMPL_USAGE(update_ghosts, "update_ghosts(exec, ranks, graph, values)");
KORRAL_IMPL_USAGE(degree_sum, "degree_sum(exec, ranks, graph, sums)");
KORRAL_IMPL_USAGE(bfs, "bfs(exec, ranks, graph, sources, depths[, parents][, options])");
KORRAL_IMPL_USAGE(components, "components(exec, ranks, graph, labels)");
KORRAL_IMPL_USAGE(pagerank, "pagerank(exec, ranks, graph, result[, options])");

}  // namespace korral::mpi
