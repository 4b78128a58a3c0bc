// The steps of PriorityBuckets::drain, which take a bucket and follow its arcs until the frontier
// is empty, without the host. They look for the least priority at first, and after an empty bucket.
#pragma once

#include <korral/graph/frontier.hpp>

namespace korral::graph::detail {

/// Two lists take turns to hold the vertices that wait.
template <class Vertex>
struct BucketPiles {
  Index vertices;
  Vertex* entries;
  Index* sizes;
  Bitmap members;

  KOKKOS_FUNCTION Appender<Vertex> pile(int side) const {
    return {entries + side * vertices, sizes + side};
  }
};

/// It turns a double's bits into an integer of the same order, and back. A GPU has an atomic
/// minimum for integers only.
KOKKOS_INLINE_FUNCTION std::int64_t flip_if_negative(std::int64_t bits) {
  return bits ^ (bits >> 63 & 0x7fffffffffffffff);
}

struct DrainState {
  static constexpr std::int64_t no_priority = 0x7ff0000000000000;  // Infinity.

  WorkCount frontier;
  Index waiting = 0;
  std::int64_t next_least = no_priority;
  struct Past {
    double start = -Kokkos::Experimental::infinity_v<double>;  ///< Of the last bucket.
    double limit = -Kokkos::Experimental::infinity_v<double>;
    double followed = -Kokkos::Experimental::infinity_v<double>;  ///< The last such start.
    int side = 0;
    int pile = 0;
    bool has_next_least = false;
    bool was_empty = true;  ///< As far as is known of the last bucket.
  } past;
};

template <class Vertex, class Offset, class Priority, class Follow>
struct DrainStep {
  FrontierQueues<Vertex, Offset> queues;
  BucketPiles<Vertex> piles;
  Priority priority;
  double width;
  Follow follow;

  KOKKOS_FUNCTION bool stops_at(DrainState const& state) const {
    return state.waiting == 0 ||
           (state.past.has_next_least && state.next_least == DrainState::no_priority);
  }

  KOKKOS_FUNCTION Index work(DrainState const& state) const {
    return state.frontier.segments > 0 ? state.frontier.items : state.waiting;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, DrainState const& now,
                                              DrainState& next) const {
    DrainState::Past past = now.past;
    bool const takes = now.frontier.segments == 0 && (past.has_next_least || !past.was_empty);
    if (now.frontier.segments > 0) {
      past.side = 1 - past.side;
      past.followed = past.start;
      past.was_empty = false;
      follow_arcs(worker, queues, now.past.side, now.frontier, follow(past.start), &next.frontier);
    } else if (takes) {
      past.start = past.has_next_least ? Kokkos::bit_cast<double>(flip_if_negative(now.next_least))
                                       : past.limit;
      // A bucket holds its start even if the width is lost in rounding.
      past.limit = Max{}(past.start + width,
                         Kokkos::nextafter(past.start, Kokkos::Experimental::infinity_v<double>));
      past.pile = 1 - past.pile;
      past.has_next_least = false;
      past.was_empty = true;
      worker.filter(now.waiting,
                    Route{piles.pile(now.past.pile).values, priority, now.past.limit, past.limit},
                    Queues<Vertex, Offset>{queues.list(past.side, &next.frontier),
                                           {piles.pile(past.pile).values, &next.waiting}});
    } else {
      past.has_next_least = true;
      find_least(worker, now, &next.next_least);
    }
    if (!worker.is_leader()) return;
    next.past = past;
    if (!takes) next.waiting = now.waiting;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void find_least(Worker const& worker, DrainState const& now,
                                              std::int64_t* result) const {
    double const none = Kokkos::Experimental::infinity_v<double>;
    double least = none;
    Vertex const* const waiting = piles.pile(now.past.pile).values;
    worker.for_each(now.waiting, [&, limit = now.past.limit](Index k) {
      auto const own = static_cast<double>(priority(waiting[k]));
      least = Min{}(least, own >= limit ? own : none);
    });
    std::int64_t const key = flip_if_negative(Kokkos::bit_cast<std::int64_t>(least));
    if (key < backend::load_relaxed(result)) Kokkos::atomic_min(result, key);
  }

  struct Route {
    Vertex const* waiting;
    Priority priority;
    double last_limit;
    double limit;

    KOKKOS_FORCEINLINE_FUNCTION Destination operator()(Index k, Vertex& v) const {
      v = waiting[k];
      auto const own = static_cast<double>(priority(v));
      int const waits =
          int{own >= last_limit} & int{own < Kokkos::Experimental::infinity_v<double>};
      return static_cast<Destination>(waits
                                      << int{own >= limit});  // A branch would be mispredicted.
    }
  };
};

}  // namespace korral::graph::detail
