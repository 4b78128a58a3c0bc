// The kernels of a SearchFrontier: the top-down step, and the bottom-up test of an unvisited
// vertex.
#pragma once

#include <korral/core/detail/frontiers/bottom_up.hpp>
#include <korral/core/detail/frontiers/step_loop.hpp>
#include <korral/graph/adjacency.hpp>
#include <korral/graph/bfs_types.hpp>

namespace korral::graph::detail {

/// Beamer's alpha and beta.
inline constexpr Index bfs_large_frontier_ratio = 15;
inline constexpr Index bfs_small_frontier_ratio = 18;

/// Whether a bottom-up step would pay. It reads a bit for each vertex, however few arcs are left.
KOKKOS_INLINE_FUNCTION bool is_large_frontier(Index frontier, Index its_arcs, Index vertices,
                                              Index arcs_left) {
  return its_arcs > arcs_left / bfs_large_frontier_ratio + vertices / Bitmap::word_bits ||
         frontier > vertices / bfs_large_frontier_ratio;
}

inline bool stays_large(Index frontier, Index last_frontier, Index vertices) {
  return frontier > last_frontier || frontier >= vertices / bfs_small_frontier_ratio;
}

struct BfsLevel {
  WorkCount frontier;
  struct Past {
    Index depth = 0;          ///< Of the frontier.
    Index queue_begin = 0;    ///< Where the frontier starts in the queue.
    Index last_frontier = 0;  ///< The size of the one before.
    Index followed_arcs = 0;
    Index never_queued = 0;  ///< The vertices of the levels that one team took within a step.
    int side = 0;            ///< Of the store of pieces.
  } past;
  Index ghosts = 0;  ///< The other ranks' vertices that the last step reached.

  /// The next level's `past`.
  KOKKOS_FUNCTION Past advanced() const {
    return {past.depth + 1,    past.queue_begin + frontier.segments,
            frontier.segments, past.followed_arcs + frontier.items,
            past.never_queued, 1 - past.side};
  }
};

/// Follows an arc from the frontier, and yields its end if it is the first to reach it. With
/// ghosts, the recorder is a BfsTree.
template <class Vertex, class Offset, class Record, bool HasGhosts>
struct ClaimChild {
  Adjacency<Vertex, Offset> out;
  Bitmap visited;
  Record record;
  Index depth;
  int most_hops;
  BfsLevel::Past* past;  ///< The next level's.

  KOKKOS_FORCEINLINE_FUNCTION void next_level() { ++depth; }

  KOKKOS_FORCEINLINE_FUNCTION void count_hops(Index hops, Index vertices) const {
    past->depth += hops;
    past->never_queued += vertices;
  }

  /// The child's row is fetched meanwhile, for the next level.
  KOKKOS_FORCEINLINE_FUNCTION Destination visit_urgently(Vertex v, Index arc, Vertex& child) const {
    if (!HasGhosts) backend::prefetch_on_device(out.offsets + out.neighbors[arc]);
    Destination const to = visit(v, arc, child);
    if (to == Destination::frontier) backend::prefetch_on_device(out.neighbors + out.begin(child));
    return to;
  }

  void prefetch(Vertex /*v*/, Index arc) const { backend::prefetch(out.neighbors + arc); }

  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex /*v*/, Index arc) const {
    return visited.seems_absent(static_cast<Index>(out.neighbors[arc]));
  }

  void prefetch_visit(Vertex /*v*/, Index arc) const {
    auto const child = static_cast<Index>(out.neighbors[arc]);
    if (is_ghost(child)) return;
    if constexpr (requires { record.prefetch(out.neighbors[arc]); })
      record.prefetch(out.neighbors[arc]);
    backend::prefetch(out.offsets + child);
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& child) const {
    child = out.neighbors[arc];
    if (!visited.claim(static_cast<Index>(child))) return Destination::none;
    if constexpr (HasGhosts) {
      if (is_ghost(static_cast<Index>(child))) {
        if (record.parents.size != 0) record.parents[static_cast<Index>(child)] = v;
        return Destination::deferred;
      }
    }
    record(child, depth, v);
    return Destination::frontier;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_ghost([[maybe_unused]] Index v) const {
    if constexpr (HasGhosts) {
      return v >= record.depths.size;
    } else {
      return false;
    }
  }
};

/// A top-down step. No vertex is in two frontiers, so each follows the last in one queue.
template <class Vertex, class Offset, class Record, bool HasGhosts>
struct TopDownStep {
  Adjacency<Vertex, Offset> out;
  Bitmap visited;
  Record record;
  Vertex* queue;
  PieceStore<Vertex> pieces;
  Index vertices;
  Index arcs;
  Index max_depth;
  Index
      most_cheap_arcs;  ///< Up to this many, a top-down step beats the launches of a bottom-up one.
  Vertex* ghost_queue;  ///< For the ghosts that are reached, if there are any.

  /// It stops at the end, and where a bottom-up step would pay.
  KOKKOS_FUNCTION bool stops_at(BfsLevel const& level) const {
    return level.frontier.segments == 0 || level.past.depth >= max_depth ||
           (level.frontier.items > most_cheap_arcs &&
            level.frontier.segments > level.past.last_frontier &&
            is_large_frontier(level.frontier.segments, level.frontier.items, vertices,
                              arcs - level.past.followed_arcs));
  }

  KOKKOS_FUNCTION Index work(BfsLevel const& level) const { return level.frontier.items; }

  KOKKOS_FUNCTION WorkList<Vertex, Offset> list(BfsLevel::Past const& past,
                                                WorkCount* count) const {
    return {out.offsets, queue + past.queue_begin, count, pieces, past.side};
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, BfsLevel const& now,
                                              BfsLevel& next) const {
    BfsLevel::Past const past = now.advanced();
    if (worker.is_leader()) next.past = past;
    Index const hops =
        worker.sees_whole_levels() ? Kokkos::min(max_depth - past.depth, Index{1} << 20) : 0;
    worker.expand(list(now.past, nullptr), now.frontier,
                  ClaimChild<Vertex, Offset, Record, HasGhosts>{out, visited, record, past.depth,
                                                                static_cast<int>(hops), &next.past},
                  Queues<Vertex, Offset>{list(past, &next.frontier),
                                         HasGhosts ? Appender<Vertex>{ghost_queue, &next.ghosts}
                                                   : Appender<Vertex>{}});
  }
};

struct BottomUpCounts {
  WorkCount undecided;
  Index found = 0;
};

/// A thread gives up on a vertex after this many in-arcs, and leaves it to a load-balanced pass.
inline constexpr Index bfs_probe_limit = 256;

/// The bottom-up test. An unvisited vertex's visited neighbours are all in the frontier, or it
/// would have been found earlier, so no bitmap of the frontier is needed.
template <class Vertex, class Offset, class Record>
struct FindParent {
  Adjacency<Vertex, Offset> in;
  Bitmap visited;
  Record record;
  Index depth;
  bool symmetric;
  WorkList<Vertex, Offset> undecided;

  void prefetch(Index v) const { backend::prefetch(in.neighbors + in.begin(v)); }

  KOKKOS_FORCEINLINE_FUNCTION BottomUpResult operator()(Index v) const {
    Index const begin = in.begin(v);
    Index const end = in.end(v);
    // No arc leads to or from an isolated vertex, so calling it visited spares the next pass.
    if (begin == end) return symmetric ? BottomUpResult::isolated : BottomUpResult::unreached;
    Index const stop = Kokkos::min(end, begin + bfs_probe_limit);
    for (Index arc = begin; arc < stop; ++arc) {
      Vertex const u = in.neighbors[arc];
      if (visited.contains(static_cast<Index>(u))) {
        record(static_cast<Vertex>(v), depth, u);
        return BottomUpResult::reached;
      }
    }
    if (stop < end) undecided.push(static_cast<Vertex>(v));
    return BottomUpResult::unreached;
  }
};

/// Follows the other in-arcs of the undecided vertices.
template <class Vertex, class Offset, class Record>
struct FindHubParent {
  FindParent<Vertex, Offset, Record> first_try;
  WorkCount count;
  Bitmap visited_after;
  Index* found;

  void prefetch(Vertex /*v*/, Index /*arc*/) const {}
  void prefetch_visit(Vertex /*v*/, Index /*arc*/) const {}

  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex v, Index arc) const {
    return visited_after.seems_absent(static_cast<Index>(v)) &&
           first_try.visited.contains(static_cast<Index>(first_try.in.neighbors[arc]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& /*none*/) const {
    if (visited_after.claim(static_cast<Index>(v))) {
      first_try.record(v, first_try.depth, first_try.in.neighbors[arc]);
      Kokkos::atomic_inc(found);
    }
    return Destination::none;
  }

  template <class Worker>
  KOKKOS_FUNCTION void operator()(Worker const& worker) const {
    worker.expand(first_try.undecided, count, *this, Queues<Vertex, Offset>{first_try.undecided});
  }
};

}  // namespace korral::graph::detail
