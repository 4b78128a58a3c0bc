// Vertices that wait for their turn, by priorities that may change meanwhile: for peeling, and for
// Δ-stepping. Priorities are read only when a bucket is taken, so changing one costs nothing.
#pragma once

#include <korral/core/transform_reduce.hpp>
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

template <class Vertex>
struct FillPile {
  BucketPiles<Vertex> piles;
  int side;
  bool with_all;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i == 0) piles.sizes[side] = with_all ? piles.vertices : 0;
    if (i <= piles.vertices / Bitmap::word_bits)
      piles.members.words[i] = with_all ? ~Bitmap::Word{0} : 0;
    if (with_all) piles.pile(side).values[i] = static_cast<Vertex>(i);
  }
};

template <class Vertex, class Priority>
struct RouteByPriority {
  Vertex const* waiting;
  Bitmap members;
  Priority priority;
  double limit;

  KOKKOS_FORCEINLINE_FUNCTION Destination operator()(Index k, Vertex& v) const {
    v = waiting[k];
    auto const own = static_cast<double>(priority(v));
    if (own >= limit && own < Kokkos::Experimental::infinity_v<double>)
      return Destination::deferred;
    members.remove(static_cast<Index>(v));
    return enqueue_if(own < limit);
  }
};

}  // namespace korral::graph::detail

namespace korral::graph {

/// What a kernel needs to add to `PriorityBuckets`. It is valid until they next `take`.
template <class Vertex>
struct BucketInserter {
  detail::Bitmap impl_members;
  detail::Appender<Vertex> impl_pile;

  /// Does nothing if v waits already.
  KOKKOS_FUNCTION void operator()(Vertex v) const {
    auto const i = static_cast<Index>(v);
    if (impl_members.seems_absent(i) && impl_members.claim(i)) *impl_pile.reserve(1) = v;
  }
};

/// It starts empty, and holds about 8 bytes for a 32-bit vertex. A `priority` is a function of a
/// vertex that returns a double, or infinity to drop it. `least` and `take` cost a pass over the
/// vertices that wait, and fence `exec`.
template <class Vertex = std::int32_t, class Exec = DefaultExecutionSpace>
class PriorityBuckets {
 public:
  PriorityBuckets(Exec const& exec, Index vertices)
      : parts_(take_own_parts(exec, vertices, memory_)) {}

  /// It lives in `scratch`, which must outlive it.
  static PriorityBuckets impl_in(Exec const& exec, Index vertices, detail::Scratch<Exec>& scratch) {
    return PriorityBuckets(take_parts(exec, vertices, scratch));
  }

  BucketInserter<Vertex> inserter() const { return {parts_.members, pile(side_)}; }

  /// Makes every vertex wait. Doesn't fence.
  void insert_all(Exec const& exec) { fill(exec, parts_, side_, true); }

  /// The least priority, or infinity if no vertex waits.
  template <class Priority>
  KORRAL_HOLDS_LAMBDAS double least(std::string const& label, Exec const& exec,
                                    Priority const& priority,
                                    OptionalWorkspace<Exec> workspace = {}) const {
    Vertex const* const waiting = pile(side_).values;
    return korral::transform_reduce(
        label, exec, 0, detail::read_back(label, exec, pile(side_).size),
        Kokkos::Experimental::infinity_v<double>, Min{},
        KOKKOS_LAMBDA(Index k) { return static_cast<double>(priority(waiting[k])); }, workspace);
  }

  /// The frontier becomes the vertices whose priority is below `limit`, which wait no longer.
  template <class Priority, class Graph>
  KORRAL_HOLDS_LAMBDAS void take(std::string const& label, Exec const& exec,
                                 Priority const& priority, double limit,
                                 Frontier<Graph, Exec>& frontier) {
    Index const count = detail::read_back(label, exec, pile(side_).size);
    Vertex const* const waiting = pile(side_).values;
    side_ = 1 - side_;
    Index* const kept = pile(side_).size;
    korral::parallel_for(label, exec, 0, 1, KOKKOS_LAMBDA(Index) { *kept = 0; });
    frontier.impl_assign_routed(
        label, exec, count,
        detail::RouteByPriority<Vertex, Priority>{waiting, parts_.members, priority, limit},
        pile(side_));
  }

 private:
  using Parts = detail::BucketPiles<Vertex>;

  explicit PriorityBuckets(Parts const& parts) : parts_(parts) {}

  static Parts take_parts(Exec const& exec, Index vertices, detail::Scratch<Exec>& scratch) {
    Parts const parts{vertices,
                      scratch.template take<Vertex>(exec, 2 * vertices),
                      scratch.template take<Index>(exec, 2),
                      {scratch.template take<detail::Bitmap::Word>(
                          exec, vertices / detail::Bitmap::word_bits + 1)}};
    fill(exec, parts, 0, false);
    return parts;
  }

  static Parts take_own_parts(Exec const& exec, Index vertices, detail::Scratch<Exec> scratch) {
    return take_parts(exec, vertices, scratch);
  }

  static void fill(Exec const& exec, Parts const& parts, int side, bool with_all) {
    Index const words = parts.vertices / detail::Bitmap::word_bits + 1;
    backend::for_each_index("korral::graph::buckets::fill", exec, with_all ? parts.vertices : words,
                            detail::FillPile<Vertex>{parts, side, with_all});
  }

  detail::Appender<Vertex> pile(int side) const { return parts_.pile(side); }

  Workspace<Exec> memory_;
  Parts parts_;
  int side_ = 0;
};

}  // namespace korral::graph
