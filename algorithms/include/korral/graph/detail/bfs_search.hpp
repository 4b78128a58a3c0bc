// Direction-optimising breadth-first search. While the frontier is small, its arcs are followed
// top-down, shared evenly among the threads. While it is large, each unvisited vertex instead looks
// bottom-up for a visited neighbour and stops at the first, which skips most of the arcs.
// Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search", 2012.
#pragma once

#include <korral/graph/detail/bfs_steps.hpp>
#include <korral/graph/sources.hpp>

namespace korral::detail {

template <class Exec, class Graph, class Depth>
class BfsSearch {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  using Tree = BfsTree<Vertex, Depth>;
  using TopDown = TopDownStep<Vertex, Offset, Depth>;

  BfsSearch(Exec const& exec, Graph const& graph, Tree const& tree, Scratch<Exec>& scratch)
      : exec_(exec),
        graph_(graph),
        tree_(tree),
        vertices_(graph.num_vertices()),
        words_(ceil_div(vertices_, Bitmap::word_bits)),
        visited_{scratch.template take<Bitmap::Word>(exec, words_)},
        visited_before_{scratch.template take<Bitmap::Word>(exec, words_)},
        queue_(scratch.template take<Vertex>(exec, vertices_)),
        pieces_(exec, vertices_, graph.num_arcs(), scratch),
        counts_(scratch.template take<BottomUpCounts>(exec, 1)),
        levels_(exec, scratch) {}

  graph::BfsResult run(graph::Sources const& sources, Index max_depth) {
    max_depth_ = max_depth;
    start(sources);
    Index reached = 0;
    for (;;) {
      BfsLevel const level = levels_.run("korral::graph::bfs::top_down", exec_, top_down());
      Index frontier = level.frontier.segments;
      Index depth = level.past.depth;
      reached += level.past.queue_begin + frontier;
      auto const ended = [&] { return frontier == 0 || depth >= max_depth; };
      for (Index last = 0; !ended() && stays_large(frontier, last, vertices_);) {
        last = std::exchange(frontier, step_bottom_up(++depth));
        reached += frontier;
      }
      if (ended()) return {reached, frontier == 0 ? std::max<Index>(depth - 1, 0) : depth};
      queue_frontier({depth, 0, vertices_, level.past.followed_arcs});
      reached -= frontier;  // The queue counts them again.
    }
  }

  // The steps are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void start(graph::Sources const& sources) {
    korral::parallel_for("korral::graph::bfs::clear", exec_, 0, ceil_div(vertices_, 4),
                         Clear{tree_, visited_, counts_, vertices_, words_});
    levels_.reset("korral::graph::bfs::reset", exec_, {});
    auto const step = top_down();
    auto const list = step.list({}, &levels_.first()->frontier);
    for_each_source(
        "korral::graph::bfs::seed", exec_, sources, KOKKOS_LAMBDA(Index source) {
          if (!step.visited.claim(source)) return;
          step.tree.record(source, 0, static_cast<Vertex>(source));
          list.push(static_cast<Vertex>(source));
        });
  }

  /// Returns the number of vertices that it found.
  KORRAL_HOLDS_LAMBDAS Index step_bottom_up(Index depth) {
    std::swap(visited_, visited_before_);
    auto const in = in_arcs(graph_);
    FindParent<Vertex, Offset, Depth> const find{
        in,
        visited_before_,
        tree_,
        depth,
        graph_.structure().symmetric,
        {in.offsets, queue_, &counts_->undecided, pieces_, 0}};
    bottom_up_step("korral::graph::bfs::bottom_up", exec_, words_, visited_before_, visited_, find,
                   &counts_->found);
    BottomUpCounts counts = read_back("korral::graph::bfs::level", exec_, counts_);
    if (counts.undecided.segments > 0) {
      run_workers<Vertex>(
          "korral::graph::bfs::bottom_up_hubs", exec_, counts.undecided.items,
          FindLateParent<Vertex, Offset, Depth>{find, counts.undecided, visited_, &counts_->found});
      auto* const undecided = &counts_->undecided;
      korral::parallel_for(
          "korral::graph::bfs::empty_queue", exec_, 0, 1,
          KOKKOS_LAMBDA(Index) { *undecided = {}; });
      counts = read_back("korral::graph::bfs::level", exec_, counts_);
    }
    return counts.found - std::exchange(found_, counts.found);
  }

  /// Lists what the last bottom-up step found, without the isolated vertices that it retired.
  KORRAL_HOLDS_LAMBDAS void queue_frontier(BfsLevel::Past const& past) {
    levels_.reset("korral::graph::bfs::reset", exec_, {{}, past});
    auto const now = visited_;
    auto const before = visited_before_;
    auto const in = in_arcs(graph_);
    list_segments(
        "korral::graph::bfs::list_frontier", exec_, vertices_,
        KOKKOS_LAMBDA(Vertex vertex) {
          auto const v = static_cast<Index>(vertex);
          return now.contains(v) != before.contains(v) && in.degree(v) > 0;
        },
        top_down().list(past, &levels_.first()->frontier));
  }

  /// Each call clears four vertices a quarter of the graph apart, which keeps more stores in
  /// flight.
  struct Clear {
    Tree tree;
    Bitmap visited;
    BottomUpCounts* counts;
    Index vertices;
    Index words;

    KOKKOS_FUNCTION void operator()(Index i) const {
      for (Index v = i; v < vertices; v += ceil_div(vertices, 4)) {
        tree.record(v, graph::unreached, static_cast<Vertex>(graph::unreached));
      }
      // The bits past the last vertex count as visited, so that no pass looks at them.
      auto const present =
          static_cast<int>(Kokkos::min(vertices - i * Bitmap::word_bits, Index{32}));
      if (i < words) visited.words[i] = static_cast<Bitmap::Word>(~low_bits(present));
      if (i == 0) *counts = {};
    }
  };

 private:
  TopDown top_down() const {
    return {out_arcs(graph_),
            visited_,
            tree_,
            queue_,
            pieces_,
            vertices_,
            graph_.num_arcs(),
            max_depth_,
            graph_.has_in_edges()};
  }

  Exec const& exec_;
  Graph const& graph_;
  Tree tree_;
  Index vertices_;
  Index words_;
  Bitmap visited_;
  Bitmap visited_before_;
  Vertex* queue_;
  PieceStore<Vertex> pieces_;
  BottomUpCounts* counts_;
  StepLoop<Vertex, BfsLevel, Exec> levels_;
  Index max_depth_ = 0;
  Index found_ = 0;  ///< By all bottom-up steps.
};

}  // namespace korral::detail
