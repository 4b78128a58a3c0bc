// Direction-optimising BFS on the steps of the single-node search, a level at a time. Top-down, a
// ghost that is reached is sent to its owner, once. Bottom-up, each rank first learns which of its
// ghosts are visited, a bit each. Beamer et al., "Distributed memory breadth-first search
// revisited: enabling bottom-up search", 2013.
#pragma once

#include <korral/core/vector3.hpp>
#include <korral/graph/bfs.hpp>
#include <korral/mpi/partitioned_graph.hpp>

namespace korral::detail {

struct PartSearchResults {
  Strided<std::int32_t> depths;
  VertexArray parents;
  bool wants_parents;
};

template <class Exec>
class PartSearch {
 public:
  using Local = std::int32_t;
  using Offset = std::int64_t;
  using List = WorkList<Local, Offset>;
  using Tree = BfsTree<Local, std::int32_t>;
  /// Stands for the local parent of a vertex whose parent came from another rank.
  static constexpr Local sent_parent = -2;

  struct Counts {
    WorkCount next;
    Index ghosts = 0;
    BottomUpCounts bottom_up;
  };

  struct FollowArcs {
    ClaimChild<Local, Offset, std::int32_t> claim;
    List now;
    WorkCount count;
    Routes<Local, Offset> routes;

    void prepare(Local v, Index arc) const { claim.prepare(v, arc); }
    void prepare_take(Local /*v*/, Index /*arc*/) const {}
    KOKKOS_FORCEINLINE_FUNCTION bool wants(Local v, Index arc) const { return claim.wants(v, arc); }

    KOKKOS_FORCEINLINE_FUNCTION Route take(Local v, Index arc, Local& child) const {
      child = claim.out.neighbors[arc];
      if (child < claim.tree.depths.size) return claim.take(v, arc, child);
      if (!claim.visited.claim(child)) return Route::drop;
      if (claim.tree.parents.size != 0) claim.tree.parents[child] = v;
      return Route::aside;
    }

    template <class Worker>
    KOKKOS_FUNCTION void operator()(Worker const& worker) const {
      worker.expand(now, count, *this, routes);
    }
  };

  PartSearch(Exec const& exec, mpi::Communicator const& ranks,
             GraphPart<typename Exec::memory_space> const& part, PartSearchResults const& results,
             Scratch<Exec>& scratch)
      : exec_(exec),
        ranks_(ranks),
        part_(part),
        results_(results),
        scratch_(scratch),
        own_words_(ceil_div(part.owned(), Bitmap::word_bits)),
        words_(ceil_div(part.known(), Bitmap::word_bits)),
        visited_{scratch.template take<Bitmap::Word>(exec, words_)},
        before_{scratch.template take<Bitmap::Word>(exec, words_)},
        tree_{results.depths, {nullptr, results.wants_parents ? part.known() : 0}},
        queues_(take_double_buffer<Local>(exec, part.owned(), scratch)),
        found_ghosts_(scratch.template take<Local>(exec, part.routing.received())),
        pieces_(exec, part.owned(), std::max(part.out.num_arcs(), part.in.num_arcs()), scratch),
        counts_(scratch.template take<Counts>(exec, 1)),
        owner_of_{upload(exec, part.starts, scratch), ranks.size()} {
    tree_.parents.data = scratch.template take<Local>(exec, tree_.parents.size);
  }

  graph::BfsResult run(graph::Sources const& sources, Index max_depth) {
    Index const vertices = part_.starts.back();
    start(sources);
    for (Index reached = 0, last = 0, arcs_left = part_.arcs;;) {
      WorkCount const own = take_counts().next;
      auto const all = ranks_.sum(Vector3<Index>{own.segments, own.items, 0});
      Index frontier = all.x;
      reached += frontier;
      auto const ended = [&] { return frontier == 0 || depth_ >= max_depth; };
      bool const turns = part_.has_in_edges && frontier > std::exchange(last, frontier) &&
                         is_large_frontier(frontier, all.y, vertices, arcs_left);
      if (!ended() && !turns) {
        arcs_left -= all.y;
        step_top_down(own);
        continue;
      }
      for (last = 0; !ended() && stays_large(frontier, last, vertices); reached += frontier)
        last = std::exchange(frontier, ranks_.sum(step_bottom_up()));
      if (ended()) {
        name_parents();
        return {reached, frontier == 0 ? std::max<Index>(depth_ - 1, 0) : depth_};
      }
      list_frontier();
      reached -= frontier;  // The list counts them again.
      last = vertices;
    }
  }

  // The steps are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void start(graph::Sources const& sources) {
    auto const tree = tree_;
    auto const visited = visited_;
    auto* const counts = counts_;
    Index const words = words_;
    LocalNumbers const local = part_.numbers();
    backend::for_each_index(
        "korral::mpi::bfs::clear", exec_, std::max({local.owned, words, Index{1}}),
        KOKKOS_LAMBDA(Index i) {
          if (i < local.owned) tree.record(i, graph::unreached, graph::unreached);
          // The unused numbers count as visited, so that no pass looks at them.
          Index const present = local.owned - i * Bitmap::word_bits;
          bool const is_last = present > 0 && present < Bitmap::word_bits;
          if (i < words) visited.words[i] = is_last ? ~Bitmap::Word{0} << present : 0;
          if (i == 0) *counts = {};
        });
    List const list = next_list();
    for_each_source(
        "korral::mpi::bfs::seed", exec_, sources, KOKKOS_LAMBDA(Index source) {
          Index const v = source - local.first_vertex;
          if (v < 0 || v >= local.owned || !visited.claim(v)) return;
          tree.record(v, 0, static_cast<Local>(v));
          list.push(static_cast<Local>(v));
        });
  }

  KORRAL_HOLDS_LAMBDAS Counts take_counts() const {
    auto* const counts = counts_;
    Counts const taken = read_back("korral::mpi::bfs::level", exec_, counts);
    backend::for_each_index(
        "korral::mpi::bfs::reset", exec_, 1, KOKKOS_LAMBDA(Index) { *counts = {}; });
    return taken;
  }

  KORRAL_HOLDS_LAMBDAS void step_top_down(WorkCount const& frontier) {
    List const now = next_list();
    Index const depth = ++depth_;
    List const next = next_list();
    auto const tree = tree_;
    auto const visited = visited_;
    Local* const found = found_ghosts_;
    run_workers<Local>("korral::mpi::bfs::top_down", exec_, frontier.items,
                       FollowArcs{{out_arcs(part_.out), visited, tree, depth},
                                  now,
                                  frontier,
                                  {next, {found, &counts_->ghosts}}});
    Scratch<Exec> scratch(scratch_);
    LocalNumbers const local = part_.numbers();
    OwnerOf const owner_of = owner_of_;
    Dispatch const plan = dispatch(
        exec_, ranks_, read_back("korral::mpi::bfs::level", exec_, &counts_->ghosts),
        KOKKOS_LAMBDA(Index k) { return owner_of(local.vertex(found[k])); }, scratch);
    std::uint32_t const* const order = plan.order;
    Local const* const children = send_items<Local>(
        exec_, ranks_, plan.routing,
        KOKKOS_LAMBDA(Index k) {
          Index const child = local.vertex(found[order[k]]);
          return static_cast<Local>(child - owner_of.starts[owner_of(child)]);
        },
        scratch);
    Index const* parents = nullptr;
    if (results_.wants_parents) {
      parents = send_items<Index>(
          exec_, ranks_, plan.routing,
          KOKKOS_LAMBDA(Index k) { return local.vertex(tree.parents[found[order[k]]]); }, scratch);
    }
    VertexArray const named = results_.parents;
    backend::for_each_index(
        "korral::mpi::bfs::receive", exec_, plan.routing.received(), KOKKOS_LAMBDA(Index k) {
          if (!visited.may_lack(children[k]) || !visited.claim(children[k])) return;
          tree.record(children[k], depth, sent_parent);
          if (parents != nullptr) named.set(children[k], parents[k]);
          next.push(children[k]);
        });
  }

  KORRAL_HOLDS_LAMBDAS void fetch_visited_ghosts() const {
    Routing words = part_.routing;
    for (auto* const starts : {&words.out, &words.in}) {
      for (Index& start : *starts) start /= Bitmap::word_bits;
    }
    Scratch<Exec> scratch(scratch_);
    auto const visited = visited_;
    Local const* const wanted = part_.wanted.data();
    auto const* const received = send_items<Bitmap::Word>(
        exec_, ranks_, words,
        KOKKOS_LAMBDA(Index w) {
          Bitmap::Word word = 0;
          for (int b = 0; b < Bitmap::word_bits; ++b)
            word |= Bitmap::Word{visited.contains(wanted[w * Bitmap::word_bits + b])} << b;
          return word;
        },
        scratch);
    copy_values(exec_, visited.words + own_words_, received, words.received());
  }

  /// Returns the number of vertices that this rank found.
  Index step_bottom_up() {
    fetch_visited_ghosts();
    copy_values(exec_, before_.words, visited_.words, words_);
    auto const in = out_arcs(part_.in);
    BottomUpCounts* const counts = &counts_->bottom_up;
    FindParent<Local, Offset, std::int32_t> const find{
        in,       before_,         tree_,
        ++depth_, part_.symmetric, {in.offsets, queues_.current, &counts->undecided, pieces_, 0}};
    bottom_up_step("korral::mpi::bfs::bottom_up", exec_, own_words_, before_, visited_, find,
                   &counts->found);
    WorkCount const undecided = read_back("korral::mpi::bfs::level", exec_, &counts->undecided);
    if (undecided.segments > 0) {
      run_workers<Local>(
          "korral::mpi::bfs::bottom_up_hubs", exec_, undecided.items,
          FindLateParent<Local, Offset, std::int32_t>{find, undecided, visited_, &counts->found});
    }
    return take_counts().bottom_up.found;
  }

  KORRAL_HOLDS_LAMBDAS void list_frontier() const {
    auto const depths = tree_.depths;
    Index const depth = depth_;
    list_segments(
        "korral::mpi::bfs::list_frontier", exec_, depths.size,
        KOKKOS_LAMBDA(Local v) { return depths[v] == depth; }, next_list());
  }

  KORRAL_HOLDS_LAMBDAS void name_parents() const {
    auto const parents = tree_.parents;
    VertexArray const named = results_.parents;
    LocalNumbers const local = part_.numbers();
    backend::for_each_index(
        "korral::mpi::bfs::parents", exec_, named.size(), KOKKOS_LAMBDA(Index v) {
          if (parents[v] != sent_parent)
            named.set(v, parents[v] < 0 ? parents[v] : local.vertex(parents[v]));
        });
  }

 private:
  List next_list() const {
    int const side = static_cast<int>(depth_ & 1);
    return {part_.out.offsets().data(), side == 0 ? queues_.current : queues_.spare, &counts_->next,
            pieces_, side};
  }

  Exec const& exec_;
  mpi::Communicator const& ranks_;
  GraphPart<typename Exec::memory_space> const& part_;
  PartSearchResults results_;
  Scratch<Exec>& scratch_;
  Index own_words_;
  Index words_;
  Bitmap visited_;
  Bitmap before_;
  Tree tree_;  ///< Its parents are local numbers, and ghosts have them too.
  DoubleBuffer<Local> queues_;
  Local* found_ghosts_;
  PieceStore<Local> pieces_;
  Counts* counts_;
  OwnerOf owner_of_;
  Index depth_ = 0;
};

template <class Exec>
graph::BfsResult search_parts(Exec const& exec, mpi::Communicator const& ranks,
                              GraphPart<typename Exec::memory_space> const& part,
                              graph::Sources const& sources, PartSearchResults const& results,
                              graph::BfsOptions const& options, Scratch<Exec> scratch) {
  char const* const name = "korral::mpi::bfs";
  require_same_ranks<Exec>(name, ranks, part);
  if (ranks.size() == 1 && results.parents.wide.size == 0) {
    return search(exec, part.out, sources,
                  BfsTree<std::int32_t, std::int32_t>{results.depths, results.parents.narrow},
                  options, scratch);
  }
  require_size(name, "depths", results.depths.size, part.owned());
  check_search(name, part.starts.back(), sources, options);
  auto const result =
      PartSearch<Exec>(exec, ranks, part, results, scratch).run(sources, options.max_depth);
  exec.fence(name);
  return result;
}

#define KORRAL_IMPL_SEARCH_PARTS                                                                 \
  template graph::BfsResult search_parts(DefaultExecutionSpace const&, mpi::Communicator const&, \
                                         GraphPart<DefaultExecutionSpace::memory_space> const&,  \
                                         graph::Sources const&, PartSearchResults const&,        \
                                         graph::BfsOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_SEARCH_PARTS;

}  // namespace korral::detail
