// What a SearchFrontier keeps between its steps, on one node or on one MPI rank.
#pragma once

#include <korral/graph/detail/search_steps.hpp>
#include <korral/graph/sources.hpp>

namespace korral::graph::detail {

/// The rows that a search runs on: a whole graph's, or one MPI rank's. Those may also name ghosts,
/// which are other ranks' vertices, numbered after the rows.
template <class Vertex, class Offset>
struct SearchRows {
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

inline void check_search(std::string_view name, Index vertices, Sources const& sources,
                         Index max_depth) {
  if (max_depth < 0) fail(name, "max_depth is ", max_depth, ", but can't be negative");
  check_sources(name, sources, vertices);
}

/// The hooks of a search on one node. korral/mpi/detail/graph/bfs.hpp has those for several.
struct NoExchange {
  static constexpr bool has_ghosts = false;

  static Index sum(Index own) { return own; }
  static void fetch_visited_ghosts(Bitmap /*visited*/, Bitmap /*copy*/) {}
};

/// `Exchange` may be a reference.
template <class Exec, class Vertex, class Offset, class Exchange>
class SearchState {
 public:
  static constexpr bool has_ghosts = std::remove_reference_t<Exchange>::has_ghosts;

  SearchState(Exec const& exec, SearchRows<Vertex, Offset> const& graph, Exchange exchange,
              Scratch<Exec>& scratch)
      : graph_(graph),
        exchange_(exchange),
        words_(ceil_div(graph.rows_and_ghosts, Bitmap::word_bits)),
        visited_{scratch.template take<Bitmap::Word>(exec, words_)},
        visited_before_{scratch.template take<Bitmap::Word>(exec, words_)},
        queue_(scratch.template take<Vertex>(exec, graph.rows)),
        ghost_queue_(scratch.template take<Vertex>(exec, graph.rows_and_ghosts - graph.rows)),
        pieces_(exec, graph.rows, graph.arcs_in_rows, scratch),
        counts_(scratch.template take<BottomUpCounts>(exec, 1)),
        levels_(exec, scratch) {}

  bool is_large() const { return now_.is_large; }
  bool has_ended() const {
    return now_.last_step != Step::start && (now_.size == 0 || now_.depth >= now_.max_depth);
  }
  BfsResult result() const {
    return {now_.reached, now_.size == 0 ? std::max<Index>(now_.depth - 1, 0) : now_.depth};
  }

  template <class Record>
  KORRAL_HOLDS_LAMBDAS void start(std::string const& label, Exec const& exec,
                                  Sources const& sources, Record const& record, Index max_depth) {
    check_search(label, graph_.vertices, sources, max_depth);
    now_ = Progress{Step::start, max_depth};
    Index const rows = graph_.rows;
    Index const words = words_;
    Bitmap const visited = visited_;
    BottomUpCounts* const counts = counts_;
    backend::for_each_index(
        label + "::clear", exec, words + 1, KOKKOS_LAMBDA(Index i) {
          // The last row's word ends in unused bits. They count as visited, so no step tests them.
          Index const present = rows - i * Bitmap::word_bits;
          bool const is_last = present > 0 && present < Bitmap::word_bits;
          if (i < words) visited.words[i] = is_last ? ~Bitmap::Word{0} << present : 0;
          if (i == 0) *counts = {};
        });
    levels_.reset(label + "::reset", exec, {});
    auto const list = top_down(exec, record).list({}, &levels_.first()->frontier);
    Index const first_vertex = graph_.first_vertex;
    for_each_source(
        label + "::seed", exec, sources, KOKKOS_LAMBDA(Index source) {
          Index const v = source - first_vertex;
          if (v < 0 || v >= rows || !visited.claim(v)) return;
          record(static_cast<Vertex>(v), Index{0}, static_cast<Vertex>(v));
          list.push(static_cast<Vertex>(v));
        });
  }

  template <class Record>
  void push_while_small(std::string const& label, Exec const& exec, Record const& record) {
    if (has_ended() || now_.last_step == Step::push) return;
    auto const step = top_down(exec, record);
    if (now_.last_step == Step::pull) queue_frontier(label, exec, step);
    take_top_down_steps(label + "::top_down", exec, step);
  }

  template <class Record>
  void pull(std::string const& label, Exec const& exec, Record const& record) {
    if (!graph_.has_in_edges)
      fail(label, "to pull, the graph must be symmetric, or hold its transpose");
    if (now_.last_step == Step::start) {  // The sources are yet to be counted.
      auto step = top_down(exec, record);
      step.max_depth = 0;
      take_top_down_steps(label + "::top_down", exec, step);
    }
    if (has_ended()) return;
    ++now_.depth;
    Index const last = std::exchange(now_.size, exchange_.sum(step_bottom_up(label, exec, record)));
    now_.reached += now_.size;
    now_.is_large = stays_large(now_.size, last, graph_.vertices);
    now_.last_step = Step::pull;
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  /// Returns the number of vertices that it found.
  template <class Record>
  KORRAL_HOLDS_LAMBDAS Index step_bottom_up(std::string const& label, Exec const& exec,
                                            Record const& record) {
    exchange_.fetch_visited_ghosts(visited_, visited_before_);
    std::swap(visited_, visited_before_);
    auto const in = graph_.in;
    FindParent<Vertex, Offset, Record> const find{
        in,         visited_before_,  record,
        now_.depth, graph_.symmetric, {in.offsets, queue_, &counts_->undecided, pieces_, 0}};
    bottom_up_step(label + "::bottom_up", exec, ceil_div(graph_.rows, Bitmap::word_bits),
                   visited_before_, visited_, find, &counts_->found);
    BottomUpCounts counts = read_back(label, exec, counts_);
    if (counts.undecided.segments > 0) {
      run_workers<Vertex>(
          label + "::bottom_up_hubs", exec, counts.undecided.items,
          FindHubParent<Vertex, Offset, Record>{find, counts.undecided, visited_, &counts_->found});
      auto* const undecided = &counts_->undecided;
      korral::parallel_for(
          label + "::empty_queue", exec, 0, 1, KOKKOS_LAMBDA(Index) { *undecided = {}; });
      counts = read_back(label, exec, counts_);
    }
    return counts.found - std::exchange(now_.pulled, counts.found);
  }

  /// Lists what the last bottom-up step found, without the isolated vertices that it retired.
  template <class TopDown>
  KORRAL_HOLDS_LAMBDAS void queue_frontier(std::string const& label, Exec const& exec,
                                           TopDown const& step) {
    BfsLevel::Past const past{now_.depth, 0, graph_.rows, now_.followed_arcs};
    levels_.reset(label + "::reset", exec, {{}, past});
    auto const after = visited_;
    auto const before = visited_before_;
    auto const in = graph_.in;
    list_segments(
        label + "::list_frontier", exec, graph_.rows,
        KOKKOS_LAMBDA(Vertex vertex) {
          auto const v = static_cast<Index>(vertex);
          return after.contains(v) != before.contains(v) && in.degree(v) > 0;
        },
        step.list(past, &levels_.first()->frontier));
    now_.reached -= now_.size;  // The queue counts them again.
  }

 private:
  enum class Step : std::uint8_t { start, push, pull };

  /// Sizes are of all ranks.
  struct Progress {
    Step last_step = Step::push;
    Index max_depth = 0;
    Index depth = 0;
    Index size = 0;
    Index reached = 0;
    bool is_large = false;
    Index followed_arcs = 0;  ///< On this rank, as is the next.
    Index pulled = 0;
  };

  /// They go on until the search ends or should turn bottom-up.
  template <class TopDown>
  void take_top_down_steps(std::string const& label, Exec const& exec, TopDown const& step) {
    BfsLevel own;
    BfsLevel all;
    if constexpr (has_ghosts) {
      for (;;) {
        own = read_back(label, exec, levels_.first());
        all = exchange_.sum(own);
        if (step.stops_at(all)) break;
        exchange_.send_reached_ghosts(step, own.advanced(), levels_.first(),
                                      [&] { levels_.take_one(label, exec, step, own); });
      }
    } else {
      all = own = levels_.run(label, exec, step);
    }
    now_.last_step = Step::push;
    now_.depth = all.past.depth;
    now_.size = all.frontier.segments;
    now_.reached += all.past.queue_begin + all.past.never_queued + now_.size;
    now_.is_large = !has_ended();
    now_.followed_arcs = own.past.followed_arcs;
  }

  Index most_cheap_arcs(Exec const& exec) const {
    if (!graph_.has_in_edges) return graph_.arcs;
    bool const is_resident = backend::Traits<Exec>::has_grid_barrier && !has_ghosts;
    return is_resident ? most_resident_work(exec) : -1;
  }

  template <class Record>
  TopDownStep<Vertex, Offset, Record, has_ghosts> top_down(Exec const& exec,
                                                           Record const& record) const {
    return {graph_.out,  visited_,       record,
            queue_,      pieces_,        graph_.vertices,
            graph_.arcs, now_.max_depth, most_cheap_arcs(exec),
            ghost_queue_};
  }

  SearchRows<Vertex, Offset> graph_;
  Exchange exchange_;
  Index words_;
  Bitmap visited_;
  Bitmap visited_before_;
  Vertex* queue_;
  Vertex* ghost_queue_;
  PieceStore<Vertex> pieces_;
  BottomUpCounts* counts_;
  StepLoop<Vertex, BfsLevel, Exec> levels_;
  Progress now_;
};

}  // namespace korral::graph::detail
