// Distributed BFS: the single-node search with exchange hooks. After a top-down step, each ghost
// that was reached goes to its owner. Before a bottom-up step, a halo exchange brings a visited bit
// for each ghost. A level has one error check, which also sums the frontier's size. Beamer et al.,
// "Distributed memory breadth-first search revisited: enabling bottom-up search", 2013.
#pragma once

#include <algorithm>
#include <cstdint>

#include <korral/graph/bfs.hpp>
#include <korral/mpi/partitioned_graph.hpp>

namespace korral::mpi::detail {

using graph::detail::BfsLevel;
using graph::detail::BfsTree;

struct PartSearchResults {
  Strided<std::int32_t> depths;
  VertexArray parents;
  bool wants_parents;
};

template <class Exec>
class BfsExchange {
 public:
  using Local = std::int32_t;
  using TopDown =
      graph::detail::TopDownStep<Local, std::int64_t, BfsTree<Local, std::int32_t>, true>;
  static constexpr bool has_ghosts = true;
  /// Stands for the local number of a parent that another rank sent.
  static constexpr Local sent_parent = -2;

  BfsExchange(Exec const& exec, Communicator const& ranks,
              GraphPart<typename Exec::memory_space> const& part, PartSearchResults const& results,
              Scratch<Exec>& scratch)
      : exec_(exec),
        ranks_(ranks),
        part_(part),
        results_(results),
        scratch_(scratch),
        owner_of_{upload(exec, part.starts, scratch), ranks.size()},
        sent_(take_children(part.routing.received())),
        received_(take_children(part.routing.sent())),
        sent_words_(
            scratch.template take<Bitmap::Word>(exec, part.routing.sent() / Bitmap::word_bits)),
        word_routing_(part.routing),
        child_routing_(part.routing),
        exchange_(
            exec, ranks,
            (part.routing.sent() + part.routing.received()) * (results.wants_parents ? 12 : 4)) {
    for (auto* const starts : {&word_routing_.out, &word_routing_.in}) {
      for (Index& start : *starts) start /= Bitmap::word_bits;
    }
  }

  Index sum(Index own) const { return ranks_.sum(own); }

  BfsLevel sum(BfsLevel const& own) const {
    auto const all =
        ranks_.impl_check({own.frontier.segments, own.frontier.items, own.past.queue_begin,
                           own.past.last_frontier, own.past.followed_arcs});
    return {{all[0], all[1]}, {own.past.depth, all[2], all[3], all[4]}};
  }

  /// Calls take_step(), which leaves its counts in `next`. Then it sends the ghosts that were
  /// reached to their owners, and adds those that arrive to the next frontier.
  template <class TakeStep>
  void send_reached_ghosts(TopDown const& step, BfsLevel::Past const& past, BfsLevel* next,
                           TakeStep const& take_step) {
    exchange_.compute([&] {
      take_step();
      pack_ghosts(step, read_back("korral::mpi::bfs::ghosts", exec_, &next->ghosts));
    });
    exchange_.swap_counts(child_routing_);
    exchange_.list.add(child_routing_, sent_.vertices, received_.vertices, sizeof(Local));
    if (results_.wants_parents)
      exchange_.list.add(child_routing_, sent_.parents, received_.parents, sizeof(Index));
    complete_exchange();
    claim_arrivals(step, past, next);
  }

  /// Writes the ghosts' words of both bitmaps.
  void fetch_visited_ghosts(Bitmap visited, Bitmap copy) {
    Index const first = part_.first_ghost() / Bitmap::word_bits;
    exchange_.compute([&] { pack_visited(visited); });
    exchange_.list.add(word_routing_, sent_words_, visited.words + first, sizeof(Bitmap::Word));
    complete_exchange();
    copy_values(exec_, copy.words + first, visited.words + first, word_routing_.received());
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  struct Children {
    Local* vertices;  ///< As their owners number them.
    Index* parents;   ///< As the whole graph does.
  };

  KORRAL_HOLDS_LAMBDAS void pack_ghosts(TopDown const& step, Index count) {
    Scratch<Exec> scratch(scratch_);
    LocalNumbers const local = part_.numbers();
    OwnerOf const owner_of = owner_of_;
    Local const* const ghosts = step.ghost_queue;
    SendPlan const plan = sort_by_rank(
        exec_, ranks_, count, KOKKOS_LAMBDA(Index k) { return owner_of(local.vertex(ghosts[k])); },
        scratch);
    child_routing_.out = plan.routing.out;
    std::uint32_t const* const order = plan.order;
    Children const sent = sent_;
    Strided<Local> const parents = step.record.parents;
    backend::for_each_index(
        "korral::mpi::bfs::pack", exec_, count, KOKKOS_LAMBDA(Index k) {
          Index const child = local.vertex(ghosts[order[k]]);
          sent.vertices[k] = static_cast<Local>(child - owner_of.starts[owner_of(child)]);
          if (parents.size != 0) sent.parents[k] = local.vertex(parents[ghosts[order[k]]]);
        });
  }

  KORRAL_HOLDS_LAMBDAS void claim_arrivals(TopDown const& step, BfsLevel::Past const& past,
                                           BfsLevel* next) const {
    Children const received = received_;
    VertexArray const parents = results_.parents;
    auto const list = step.list(past, &next->frontier);
    backend::for_each_index(
        "korral::mpi::bfs::receive", exec_, child_routing_.received(), KOKKOS_LAMBDA(Index k) {
          Local const v = received.vertices[k];
          // A rank that failed while staging this message has sent arbitrary numbers.
          if (v < 0 || v >= step.record.depths.size) return;
          if (!step.visited.seems_absent(v) || !step.visited.claim(v)) return;
          step.record(v, past.depth, sent_parent);
          if (parents.size() != 0) parents.set(v, received.parents[k]);
          list.push(v);
        });
  }

  KORRAL_HOLDS_LAMBDAS void pack_visited(Bitmap visited) const {
    Local const* const halo_sends = part_.halo_sends.data();
    Bitmap::Word* const words = sent_words_;
    backend::for_each_index(
        "korral::mpi::bfs::pack_visited", exec_, word_routing_.sent(), KOKKOS_LAMBDA(Index w) {
          Bitmap::Word word = 0;
          for (int b = 0; b < Bitmap::word_bits; ++b)
            word |= Bitmap::Word{visited.contains(halo_sends[w * Bitmap::word_bits + b])} << b;
          words[w] = word;
        });
  }

  /// Turns the parents that this rank found from local numbers into the whole graph's.
  KORRAL_HOLDS_LAMBDAS void write_parents(Strided<Local> const& found) const {
    VertexArray const parents = results_.parents;
    LocalNumbers const local = part_.numbers();
    backend::for_each_index(
        "korral::mpi::bfs::parents", exec_, parents.size(), KOKKOS_LAMBDA(Index v) {
          if (found[v] != sent_parent)
            parents.set(v, found[v] < 0 ? found[v] : local.vertex(found[v]));
        });
  }

 private:
  Children take_children(Index count) const {
    return {scratch_.template take<Local>(exec_, count),
            scratch_.template take<Index>(exec_, results_.wants_parents ? count : 0)};
  }

  void complete_exchange() {
    exchange_.start();
    exchange_.finish();
    exchange_.throw_if_failed();
  }

  Exec const& exec_;
  Communicator const& ranks_;
  GraphPart<typename Exec::memory_space> const& part_;
  PartSearchResults results_;
  Scratch<Exec>& scratch_;
  OwnerOf owner_of_;
  Children sent_;
  Children received_;
  Bitmap::Word* sent_words_;
  Routing word_routing_;
  Routing child_routing_;
  Exchanges<Exec> exchange_;
};

template <class Exec>
graph::BfsResult search_across_ranks(Exec const& exec, Communicator const& ranks,
                                     GraphPart<typename Exec::memory_space> const& part,
                                     graph::Sources const& sources,
                                     PartSearchResults const& results,
                                     graph::BfsOptions const& options, Scratch<Exec> scratch) {
  using Tree = BfsTree<std::int32_t, std::int32_t>;
  char const* const name = "korral::mpi::bfs";
  require_same_ranks<Exec>(name, ranks, part);
  if (ranks.size() == 1 && results.parents.wide.size == 0) {
    return graph::detail::search(exec, part.out, sources,
                                 Tree{results.depths, results.parents.narrow}, options, scratch);
  }
  require_size(name, "depths", results.depths.size, part.owned());
  graph::detail::check_search(name, part.starts.back(), sources, options.max_depth);

  graph::detail::SearchRows<std::int32_t, std::int64_t> const rows{
      .out = graph::out_arcs(part.out),
      .in = graph::out_arcs(part.in),
      .has_in_edges = part.has_in_edges,
      .symmetric = part.symmetric,
      .vertices = part.starts.back(),
      .arcs = part.arcs,
      .first_vertex = part.starts[part.rank],
      .rows = part.owned(),
      .rows_and_ghosts = part.num_local(),
      .arcs_in_rows = std::max(part.out.num_arcs(), part.in.num_arcs())};
  // The search's parents are local numbers, and ghosts have them too.
  Index const parents = results.wants_parents ? part.num_local() : 0;
  Tree const tree{results.depths, {scratch.template take<std::int32_t>(exec, parents), parents}};
  BfsExchange<Exec> exchange(exec, ranks, part, results, scratch);
  graph::detail::SearchState<Exec, std::int32_t, std::int64_t, BfsExchange<Exec>&> frontier(
      exec, rows, exchange, scratch);
  auto const result = graph::detail::grow_tree(exec, frontier, sources, tree, options.max_depth);
  exchange.write_parents(tree.parents);
  exec.fence(name);
  return result;
}

#define KORRAL_IMPL_BFS                                                             \
  template graph::BfsResult search_across_ranks(                                    \
      DefaultExecutionSpace const&, Communicator const&,                            \
      GraphPart<DefaultExecutionSpace::memory_space> const&, graph::Sources const&, \
      PartSearchResults const&, graph::BfsOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_BFS;

}  // namespace korral::mpi::detail
