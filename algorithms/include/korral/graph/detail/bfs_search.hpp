// Direction-optimising breadth-first search. While the frontier is small, its arcs are followed
// top-down, shared evenly among the threads. While it is large, each unvisited vertex instead looks
// bottom-up for a visited neighbour and stops at the first, which skips most of the arcs.
// Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search", 2012.
#pragma once

#include <korral/graph/detail/bfs_steps.hpp>
#include <korral/graph/sources.hpp>

namespace korral::graph::detail {

/// The rows that a search runs on: a whole graph's, or one MPI rank's. Those may also name ghosts,
/// which are other ranks' vertices, numbered after the rows.
template <class Vertex, class Offset>
struct BfsGraph {
  Adjacency<Vertex, Offset> out;
  Adjacency<Vertex, Offset> in;
  bool has_in_edges;
  bool symmetric;
  Index vertices;  ///< Of the whole graph, as are the arcs.
  Index arcs;
  Index first_vertex = 0;
  Index rows = vertices;
  Index rows_and_ghosts = vertices;
  Index arcs_in_rows = arcs;
};

/// The hooks of a search on one node. korral/mpi/detail/graph/bfs.hpp has those for several.
struct NoExchange {
  static constexpr bool has_ghosts = false;

  static Index sum(Index own) { return own; }
  static void fetch_visited_ghosts(Bitmap /*visited*/, Bitmap /*copy*/) {}
};

template <class Exec, class Vertex, class Offset, class Depth, class Exchange>
class BfsSearch {
 public:
  using Tree = BfsTree<Vertex, Depth>;
  using TopDown = TopDownStep<Vertex, Offset, Depth, Exchange::has_ghosts>;

  BfsSearch(Exec const& exec, BfsGraph<Vertex, Offset> const& graph, Tree const& tree,
            Exchange& exchange, Scratch<Exec>& scratch)
      : exec_(exec),
        graph_(graph),
        tree_(tree),
        exchange_(exchange),
        words_(ceil_div(graph.rows_and_ghosts, Bitmap::word_bits)),
        visited_{scratch.template take<Bitmap::Word>(exec, words_)},
        visited_before_{scratch.template take<Bitmap::Word>(exec, words_)},
        queue_(scratch.template take<Vertex>(exec, graph.rows)),
        ghost_queue_(scratch.template take<Vertex>(exec, graph.rows_and_ghosts - graph.rows)),
        pieces_(exec, graph.rows, graph.arcs_in_rows, scratch),
        counts_(scratch.template take<BottomUpCounts>(exec, 1)),
        levels_(exec, scratch) {}

  BfsResult run(Sources const& sources, Index max_depth) {
    max_depth_ = max_depth;
    start(sources);
    Index reached = 0;
    for (;;) {
      auto const [own, level] = run_top_down();
      Index frontier = level.frontier.segments;
      Index depth = level.past.depth;
      reached += level.past.queue_begin + level.past.never_queued + frontier;
      auto const ended = [&] { return frontier == 0 || depth >= max_depth; };
      for (Index last = 0; !ended() && stays_large(frontier, last, graph_.vertices);) {
        last = std::exchange(frontier, exchange_.sum(step_bottom_up(++depth)));
        reached += frontier;
      }
      if (ended()) return {reached, frontier == 0 ? std::max<Index>(depth - 1, 0) : depth};
      queue_frontier({depth, 0, graph_.rows, own.past.followed_arcs});
      reached -= frontier;  // The queue counts them again.
    }
  }

  // The steps are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void start(Sources const& sources) {
    korral::parallel_for("korral::graph::bfs::clear", exec_, 0,
                         std::max({ceil_div(graph_.rows, 4), words_, Index{1}}),
                         Clear{tree_, visited_, counts_, graph_.rows, words_});
    levels_.reset("korral::graph::bfs::reset", exec_, {});
    auto const step = top_down();
    auto const list = step.list({}, &levels_.first()->frontier);
    Index const first_vertex = graph_.first_vertex;
    for_each_source(
        "korral::graph::bfs::seed", exec_, sources, KOKKOS_LAMBDA(Index source) {
          Index const v = source - first_vertex;
          if (v < 0 || v >= step.tree.depths.size || !step.visited.claim(v)) return;
          step.tree.record(v, 0, static_cast<Vertex>(v));
          list.push(static_cast<Vertex>(v));
        });
  }

  /// Returns the number of vertices that it found.
  KORRAL_HOLDS_LAMBDAS Index step_bottom_up(Index depth) {
    exchange_.fetch_visited_ghosts(visited_, visited_before_);
    std::swap(visited_, visited_before_);
    auto const in = graph_.in;
    FindParent<Vertex, Offset, Depth> const find{
        in,    visited_before_,  tree_,
        depth, graph_.symmetric, {in.offsets, queue_, &counts_->undecided, pieces_, 0}};
    bottom_up_step("korral::graph::bfs::bottom_up", exec_, ceil_div(graph_.rows, Bitmap::word_bits),
                   visited_before_, visited_, find, &counts_->found);
    BottomUpCounts counts = read_back("korral::graph::bfs::level", exec_, counts_);
    if (counts.undecided.segments > 0) {
      run_workers<Vertex>(
          "korral::graph::bfs::bottom_up_hubs", exec_, counts.undecided.items,
          FindHubParent<Vertex, Offset, Depth>{find, counts.undecided, visited_, &counts_->found});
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
    auto const in = graph_.in;
    list_segments(
        "korral::graph::bfs::list_frontier", exec_, graph_.rows,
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
    Index rows;
    Index words;

    KOKKOS_FUNCTION void operator()(Index i) const {
      Index const quarter = ceil_div(rows, 4);
      for (Index v = i; i < quarter && v < rows; v += quarter) {
        tree.record(v, graph::unreached, static_cast<Vertex>(graph::unreached));
      }
      // The last row's word ends in unused bits. They count as visited, so that no step tests them.
      Index const present = rows - i * Bitmap::word_bits;
      bool const is_last = present > 0 && present < Bitmap::word_bits;
      if (i < words) visited.words[i] = is_last ? ~Bitmap::Word{0} << present : 0;
      if (i == 0) *counts = {};
    }
  };

 private:
  struct Level {
    BfsLevel own;
    BfsLevel all;  ///< Summed over the ranks.
  };

  /// Takes top-down steps until the search ends or should turn bottom-up.
  Level run_top_down() {
    char const* const label = "korral::graph::bfs::top_down";
    TopDown const step = top_down();
    if constexpr (Exchange::has_ghosts) {
      for (;;) {
        BfsLevel const own = read_back(label, exec_, levels_.first());
        BfsLevel const all = exchange_.sum(own);
        if (step.stops_at(all)) return {own, all};
        exchange_.send_reached_ghosts(step, own.advanced(), levels_.first(),
                                      [&] { levels_.take_one(label, exec_, step, own); });
      }
    } else {
      BfsLevel const level = levels_.run(label, exec_, step);
      return {level, level};
    }
  }

  Index most_cheap_arcs() const {
    if (!graph_.has_in_edges) return graph_.arcs;
    bool const is_resident = backend::Traits<Exec>::has_grid_barrier && !Exchange::has_ghosts;
    return is_resident ? most_resident_work(exec_) : -1;
  }

  TopDown top_down() const {
    return {graph_.out,        visited_,        tree_,       queue_,
            pieces_,           graph_.vertices, graph_.arcs, max_depth_,
            most_cheap_arcs(), ghost_queue_};
  }

  Exec const& exec_;
  BfsGraph<Vertex, Offset> graph_;
  Tree tree_;
  Exchange& exchange_;
  Index words_;
  Bitmap visited_;
  Bitmap visited_before_;
  Vertex* queue_;
  Vertex* ghost_queue_;
  PieceStore<Vertex> pieces_;
  BottomUpCounts* counts_;
  StepLoop<Vertex, BfsLevel, Exec> levels_;
  Index max_depth_ = 0;
  Index found_ = 0;  ///< By all bottom-up steps.
};

}  // namespace korral::graph::detail
