// Builds each rank's CSR rows from edges that lie on any rank. The arcs go to their owners twice,
// in batches: first to be counted and to find the ghosts, and then to be placed. So it needs little
// memory beside the edges and the graph.
#pragma once

#include <korral/mpi/detail/graph/part_builder.hpp>

namespace korral::mpi::detail {

using graph::detail::build_csr;
using graph::detail::check_edges;
using graph::detail::count_looped;
using graph::detail::dropped_edges;
using graph::detail::EdgeColumns;
using graph::detail::order_rows;

/// Fills `part.out`, and `part.in` if there are two sides. Returns how many arcs of `out` repeated.
template <class Exec, class Vertex>
Index fill_part(Exec const& exec, Communicator const& ranks,
                std::vector<PlainArcs<Vertex>> const& sides, bool keep_repeats,
                GraphPart<typename Exec::memory_space>& part, Scratch<Exec> scratch) {
  PartBuilder<Exec> builder(exec, ranks, part);
  OwnerOf const owner_of{upload(exec, part.starts, scratch), ranks.size()};
  std::vector<typename PartBuilder<Exec>::Rows> rows;
  for (auto const& arcs : sides) {
    auto const& own = rows.emplace_back(builder.empty_rows());
    UseArcs<Exec> const count_arcs = [&](SentArc const* batch, Index size, Scratch<Exec> buffer) {
      builder.count(own, batch, size);
      builder.add_ghosts(batch, size, buffer);
    };
    deliver_arcs(exec, ranks, arcs, owner_of, count_arcs, scratch);
  }
  builder.set_up_halo(scratch);
  auto const index = builder.index_ghosts(scratch);
  Index repeats = 0;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    auto& own = rows[side];
    Index const arcs = builder.allocate_arcs(own, scratch);
    UseArcs<Exec> const place = [&](SentArc const* batch, Index size, Scratch<Exec>) {
      builder.place(own, index, batch, size);
    };
    deliver_arcs(exec, ranks, sides[side], owner_of, place, scratch);
    order_rows(exec, own, part.num_local(), keep_repeats, scratch);
    if (side == 0) repeats = arcs - own.arcs();
    auto& csr = side == 0 ? part.out : part.in;
    csr = decltype(part.out)(own.offsets, own.neighbors, graph::Structure{.sorted = true});
  }
  return repeats;
}

template <class Exec, class Vertex>
GraphPart<typename Exec::memory_space> build_part(Exec const& exec, Communicator const& ranks,
                                                  Index vertices, EdgeColumns<Vertex> const& edges,
                                                  graph::Direction direction,
                                                  graph::BuildOptions const& options,
                                                  Scratch<Exec> scratch) {
  auto const claimed = ranks.gather(vertices);
  if (vertices < 0 || vertices >> 56 != 0 || vertices != claimed[0]) {
    fail("korral::mpi::from_edges", "the number of vertices is ", vertices,
         ", but must be the same on all ranks, and in [0, 2^56)");
  }
  GraphPart<typename Exec::memory_space> part;
  part.rank = ranks.rank();
  part.symmetric = direction == graph::undirected;
  part.has_in_edges = part.symmetric || options.with_transpose;
  if constexpr (std::is_same_v<Vertex, std::int32_t>) {
    if (ranks.size() == 1) {
      part.out = build_csr<std::int64_t>(exec, vertices, edges, Strided<NoValue const>{}, direction,
                                         options, scratch)
                     .graph;
      part.in = {part.out.in_offsets(), part.out.in_neighbors()};
      part.starts = {0, vertices};
      part.arcs = part.out.num_arcs();
      return part;
    }
  }
  Index const loops = ranks.sum(check_edges(exec, vertices, edges, scratch));
  part.starts = balance_vertices(exec, ranks, vertices, edges, scratch);
  bool const keep_loops = options.keep_self_loops;
  std::vector<PlainArcs<Vertex>> sides{{edges, {}, part.symmetric ? 1 : 0, keep_loops}};
  if (!part.symmetric && options.with_transpose)
    sides.push_back({{edges.to, edges.from}, {}, 0, keep_loops});
  Index const repeats =
      ranks.sum(fill_part(exec, ranks, sides, options.keep_repeats, part, scratch));
  if (part.symmetric) part.in = part.out;
  part.arcs = ranks.sum(part.out.num_arcs());
  Index const repeated_loops =
      keep_loops && repeats > 0 ? loops - ranks.sum(count_looped(exec, part.out, scratch)) : 0;
  if (options.dropped != nullptr)
    *options.dropped =
        dropped_edges(part.symmetric, loops, keep_loops ? loops : 0, repeats, repeated_loops);
  exec.fence("korral::mpi::from_edges");
  return part;
}

#define KORRAL_IMPL_BUILD_PART(Vertex)                                                      \
  template GraphPart<DefaultExecutionSpace::memory_space> build_part(                       \
      DefaultExecutionSpace const&, Communicator const&, Index, EdgeColumns<Vertex> const&, \
      graph::Direction, graph::BuildOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_BUILD_PART(std::int32_t);
extern KORRAL_IMPL_BUILD_PART(std::int64_t);

}  // namespace korral::mpi::detail
