// Direction-optimising breadth-first search. While the frontier is small, its arcs are followed
// top-down, shared evenly among the threads. While it is large, each unvisited vertex instead looks
// bottom-up for a visited neighbour and stops at the first, which skips most of the arcs.
// Beamer, Asanović and Patterson, "Direction-optimizing breadth-first search", 2012.
#pragma once

#include <span>

#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/bitmap.hpp>
#include <korral/core/detail/collect_segments.hpp>
#include <korral/core/detail/scan_indices.hpp>
#include <korral/graph/bfs_types.hpp>
#include <korral/graph/detail/adjacency.hpp>

namespace korral::detail {

template <class Vertex, class Depth>
struct BfsTree {
  Strided<Depth> depths;
  Strided<Vertex> parents;  ///< Empty if they aren't wanted.

  KOKKOS_FORCEINLINE_FUNCTION void record(Index v, Index depth, Vertex parent) const {
    depths[v] = static_cast<Depth>(depth);
    if (parents.size != 0) parents[v] = parent;
  }
};

/// What the kernels of a search count, and the host reads after each.
struct BfsCounters {
  Index queued;       ///< The length of the queue.
  Index found;        ///< The vertices found by all bottom-up passes.
  Index listed_arcs;  ///< The arcs of the stretch of the queue that was last measured.
};

/// A thread gives up on a vertex after this many in-arcs, and leaves it to a load-balanced pass.
inline constexpr Index bfs_probe_limit = 256;

/// The bottom-up test. An unvisited vertex's visited neighbours are all in the frontier, or it
/// would have been found earlier, so no bitmap of the frontier is needed.
template <class Vertex, class Offset, class Depth>
struct FindParent {
  Adjacency<Vertex, Offset> in;
  Bitmap visited;
  BfsTree<Vertex, Depth> tree;
  Index depth;
  bool symmetric;
  Appender<Vertex> undecided;

  void prepare(Index v) const { backend::prefetch(in.neighbors + in.begin(v)); }

  KOKKOS_FORCEINLINE_FUNCTION Verdict operator()(Index v) const {
    Index const begin = in.begin(v);
    Index const end = in.end(v);
    // No arc leads to or from an isolated vertex, so calling it visited spares the next pass.
    if (begin == end) return symmetric ? Verdict::add_uncounted : Verdict::leave;
    Index const stop = Kokkos::min(end, begin + bfs_probe_limit);
    for (Index arc = begin; arc < stop; ++arc) {
      Vertex const u = in.neighbors[arc];
      if (visited.contains(static_cast<Index>(u))) {
        tree.record(v, depth, u);
        return Verdict::add;
      }
    }
    if (stop < end) *undecided.reserve(1) = static_cast<Vertex>(v);
    return Verdict::leave;
  }
};

/// A stretch of the queue, and the running total of its vertices' arcs.
template <class Vertex, class Offset>
struct ListedArcs {
  Adjacency<Vertex, Offset> arcs;
  Vertex const* vertices;
  Offset const* totals;

  /// What to add to an item's number to get its arc.
  KOKKOS_FORCEINLINE_FUNCTION Index shift(Index entry) const {
    return arcs.begin(static_cast<Index>(vertices[entry])) - static_cast<Index>(totals[entry]);
  }
};

/// Follows the out-arcs of a frontier vertex, and yields each neighbour that it is first to reach.
template <class Vertex, class Offset, class Depth>
struct ClaimChildren {
  ListedArcs<Vertex, Offset> listed;
  Bitmap visited;
  BfsTree<Vertex, Depth> tree;
  Index depth;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index entry) const {
    return [this, parent = listed.vertices[entry], shift = listed.shift(entry)](Index item,
                                                                                Vertex& child) {
      child = backend::load_once(listed.arcs.neighbors + (item + shift));
      if (!visited.claim(static_cast<Index>(child))) return false;
      tree.record(static_cast<Index>(child), depth, parent);
      return true;
    };
  }
};

/// Follows the in-arcs of an undecided vertex, and yields it once if one comes from the frontier.
template <class Vertex, class Offset, class Depth>
struct ClaimParent {
  ListedArcs<Vertex, Offset> listed;
  Bitmap visited_before;
  Bitmap visited;
  BfsTree<Vertex, Depth> tree;
  Index depth;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index entry) const {
    return
        [this, v = listed.vertices[entry], shift = listed.shift(entry)](Index item, Vertex& child) {
          Vertex const parent = listed.arcs.neighbors[item + shift];
          child = v;
          if (!visited_before.contains(static_cast<Index>(parent)) ||
              !visited.claim(static_cast<Index>(v))) {
            return false;
          }
          tree.record(static_cast<Index>(v), depth, parent);
          return true;
        };
  }
};

template <class Exec, class Graph, class Depth>
class BfsSearch {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  using Tree = BfsTree<Vertex, Depth>;

  BfsSearch(Exec const& exec, Graph const& graph, Tree const& tree, Scratch<Exec>& scratch)
      : exec_(exec),
        graph_(graph),
        tree_(tree),
        scratch_(scratch),
        vertices_(graph.num_vertices()),
        words_(ceil_div(vertices_, Bitmap::word_bits)),
        visited_{scratch.template take<Bitmap::Word>(exec, words_)},
        visited_before_{scratch.template take<Bitmap::Word>(exec, words_)},
        // A bottom-up pass may queue a vertex of high degree twice: as undecided, then as found.
        queue_(scratch.template take<Vertex>(
            exec, vertices_ + std::min(vertices_, graph.num_arcs() / bfs_probe_limit))),
        arc_totals_(scratch.template take<Offset>(exec, vertices_ + 1)),
        counters_(scratch.template take<BfsCounters>(exec, 1)),
        collect_(exec, vertices_ + graph.num_arcs(), scratch) {}

  graph::BfsResult run(std::span<Index const> sources, Index max_depth) {
    start(sources);
    graph::BfsResult result{frontier_, 0};
    Index previous = 0;
    bool bottom_up = false;
    for (Index depth = 1; frontier_ > 0 && depth <= max_depth; ++depth) {
      bool const growing = frontier_ > previous;
      previous = frontier_;
      if (bottom_up && !growing && frontier_ < vertices_ / small_frontier_ratio) {
        queue_frontier();
        bottom_up = false;
      }
      if (!bottom_up) bottom_up = !try_top_down(depth, growing && graph_.has_in_edges());
      if (bottom_up) step_bottom_up(depth);
      result.reached += frontier_;
      if (frontier_ > 0) result.max_depth = depth;
    }
    return result;
  }

  // The steps are public because a GPU compiler allows kernels only in public functions.

  void start(std::span<Index const> sources) {
    korral::parallel_for("korral::graph::bfs::clear", exec_, 0, ceil_div(vertices_, 4),
                         Clear{tree_, visited_, counters_, vertices_, words_});
    for (std::size_t first = 0; first < sources.size(); first += Seed::capacity) {
      Seed seed{tree_, visited_, appender(), {}};
      auto const count = std::min(Seed::capacity, sources.size() - first);
      std::copy_n(sources.begin() + static_cast<Index>(first), count, seed.sources.data());
      korral::parallel_for("korral::graph::bfs::seed", exec_, 0, static_cast<Index>(count), seed);
    }
    frontier_ = sources.size() <= 1 ? static_cast<Index>(sources.size()) : read_counters().queued;
    queued_ = frontier_;
  }

  /// Takes a top-down step, unless `may_decline` and the frontier has too many arcs for that to
  /// pay.
  bool try_top_down(Index depth, bool may_decline) {
    if (may_decline && frontier_ > vertices_ / large_frontier_ratio) return false;
    auto const listed = list_arcs(out_arcs(graph_), queued_ - frontier_, frontier_);
    Index const arcs = read_counters().listed_arcs;
    // A bottom-up step reads a bit for each vertex, however few arcs are left.
    Index const bottom_up_cost =
        (graph_.num_arcs() - followed_arcs_) / large_frontier_ratio + words_;
    if (may_decline && arcs > bottom_up_cost) return false;
    followed_arcs_ += arcs;
    collect_("korral::graph::bfs::top_down", exec_, frontier_, arcs, ReadArray<Offset>{arc_totals_},
             ClaimChildren<Vertex, Offset, Depth>{listed, visited_, tree_, depth}, appender());
    Index const queued = read_counters().queued;
    frontier_ = queued - std::exchange(queued_, queued);
    return true;
  }

  void step_bottom_up(Index depth) {
    empty_queue();
    std::swap(visited_, visited_before_);
    grow_bitmap("korral::graph::bfs::bottom_up", exec_, words_, visited_before_, visited_,
                FindParent<Vertex, Offset, Depth>{in_arcs(graph_), visited_before_, tree_, depth,
                                                  graph_.structure().symmetric, appender()},
                &counters_->found);
    BfsCounters const counters = read_counters();
    frontier_ = counters.found - std::exchange(found_, counters.found);
    queued_ = counters.queued;
    if (queued_ == 0) return;

    auto const listed = list_arcs(in_arcs(graph_), 0, queued_);
    collect_("korral::graph::bfs::bottom_up_hubs", exec_, queued_, read_counters().listed_arcs,
             ReadArray<Offset>{arc_totals_},
             ClaimParent<Vertex, Offset, Depth>{listed, visited_before_, visited_, tree_, depth},
             appender());
    frontier_ += read_counters().queued - queued_;
  }

  /// Lists what the last bottom-up step found.
  void queue_frontier() {
    empty_queue();
    auto const now = visited_;
    auto const before = visited_before_;
    auto* const queue = queue_;
    auto* const counters = counters_;
    Index const last = words_ - 1;
    scan_indices<Index>(
        "korral::graph::bfs::list_frontier", exec_, words_,
        KOKKOS_LAMBDA(Index w) {
          return Kokkos::Experimental::popcount_builtin(now.words[w] ^ before.words[w]);
        },
        Plus{},
        KOKKOS_LAMBDA(Index w, Index place, Index through) {
          for_each_bit(now.words[w] ^ before.words[w], [&](int bit) {
            queue[place++] = static_cast<Vertex>(w * Bitmap::word_bits + bit);
          });
          if (w == last) counters->queued = through;
        },
        scratch_);
    // This may include isolated vertices that the step retired; they have no arcs to follow.
    queued_ = frontier_ = read_counters().queued;
  }

  ListedArcs<Vertex, Offset> list_arcs(Adjacency<Vertex, Offset> const& arcs, Index first,
                                       Index count) {
    Vertex const* const vertices = queue_ + first;
    auto* const totals = arc_totals_;
    auto* const counters = counters_;
    scan_indices<Index>(
        "korral::graph::bfs::list_arcs", exec_, count,
        KOKKOS_LAMBDA(Index entry) { return arcs.degree(static_cast<Index>(vertices[entry])); },
        Plus{},
        KOKKOS_LAMBDA(Index entry, Index before, Index through) {
          totals[entry] = static_cast<Offset>(before);
          if (entry == count - 1) {
            totals[count] = static_cast<Offset>(through);
            counters->listed_arcs = through;
          }
        },
        scratch_);
    return {arcs, vertices, totals};
  }

  void empty_queue() {
    if (std::exchange(queued_, 0) == 0) return;
    auto* const counters = counters_;
    korral::parallel_for(
        "korral::graph::bfs::empty_queue", exec_, 0, 1,
        KOKKOS_LAMBDA(Index) { counters->queued = 0; });
  }

  /// Each call clears four vertices a quarter of the graph apart, which keeps more stores in
  /// flight.
  struct Clear {
    Tree tree;
    Bitmap visited;
    BfsCounters* counters;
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
      if (i == 0) *counters = {};
    }
  };

  /// Sources travel as kernel arguments, so the caller's list needn't be in device memory.
  struct Seed {
    static constexpr std::size_t capacity = 128;

    Tree tree;
    Bitmap visited;
    Appender<Vertex> queue;
    Kokkos::Array<Index, capacity> sources;

    KOKKOS_FUNCTION void operator()(Index k) const {
      auto const source = static_cast<Vertex>(sources[k]);
      if (!visited.claim(sources[k])) return;
      tree.record(sources[k], 0, source);
      *queue.reserve(1) = source;
    }
  };

 private:
  static constexpr Index large_frontier_ratio = 15;  // The paper's alpha and beta.
  static constexpr Index small_frontier_ratio = 18;

  Appender<Vertex> appender() const { return {queue_, &counters_->queued}; }
  BfsCounters read_counters() const {
    return read_back("korral::graph::bfs::level", exec_, counters_);
  }

  Exec const& exec_;
  Graph const& graph_;
  Tree tree_;
  Scratch<Exec>& scratch_;
  Index vertices_;
  Index words_;
  Bitmap visited_;
  Bitmap visited_before_;
  Vertex* queue_;
  Offset* arc_totals_;
  BfsCounters* counters_;
  SegmentCollector<Vertex, Exec> collect_;
  Index frontier_ = 0;  ///< Top-down, these are the last entries of the queue.
  Index queued_ = 0;
  Index found_ = 0;
  Index followed_arcs_ = 0;
};

}  // namespace korral::detail
