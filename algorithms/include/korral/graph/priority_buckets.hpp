// Vertices that wait for their turn, by priorities that may change meanwhile: for peeling, and for
// Δ-stepping. Priorities are read only when a bucket is taken, so changing one costs nothing.
#pragma once

#include <korral/core/transform_reduce.hpp>
#include <korral/graph/detail/drain_steps.hpp>

namespace korral::graph::detail {

template <class Vertex, class Priority>
struct RouteByPriority {
  Vertex const* waiting;
  Bitmap members;  ///< Null if it isn't kept.
  Priority priority;
  double limit;

  KOKKOS_FORCEINLINE_FUNCTION Destination operator()(Index k, Vertex& v) const {
    v = waiting[k];
    auto const own = static_cast<double>(priority(v));
    if (own >= limit && own < Kokkos::Experimental::infinity_v<double>)
      return Destination::deferred;
    if (members.words != nullptr) members.remove(static_cast<Index>(v));
    return enqueue_if(own < limit);
  }
};

}  // namespace korral::graph::detail

namespace korral::graph {

/// What a kernel needs to add to `PriorityBuckets`. It is valid until they next `take` or
/// `insert_all`.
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

/// It starts empty, and holds about 8 bytes for a 32-bit vertex. A `priority` is a
/// VertexPriority. `least` and `take` cost a pass over the
/// vertices that wait, and fence `exec`.
template <class Vertex = std::int32_t, class Exec = DefaultExecutionSpace>
class PriorityBuckets {
 public:
  PriorityBuckets(Exec const& exec, Index vertices)
      : parts_(take_own_parts(exec, vertices, memory_)) {
    impl_fill(exec, 0);
  }

  /// It lives in `scratch`, which must outlive it.
  PriorityBuckets(Exec const& exec, Index vertices, Scratch<Exec>& scratch)
      : parts_(take_parts(exec, vertices, scratch)) {
    impl_fill(exec, 0);
  }

  /// Doesn't fence.
  KORRAL_HOLDS_LAMBDAS BucketInserter<Vertex> inserter(Exec const& exec) {
    detail::Bitmap const members = parts_.members;
    Vertex const* const waiting = pile(side_).values;
    // Only an inserter needs to know which vertices wait, so that is kept from the first on.
    if (!std::exchange(keeps_members_, true)) {
      korral::parallel_for(
          fill_label, exec, 0, detail::ceil_div(parts_.vertices, detail::Bitmap::word_bits),
          KOKKOS_LAMBDA(Index w) { members.words[w] = 0; });
      korral::parallel_for(
          fill_label, exec, 0, size_,
          KOKKOS_LAMBDA(Index k) { members.claim(static_cast<Index>(waiting[k])); });
    }
    may_have_grown_ = true;
    return {members, pile(side_)};
  }

  /// Makes every vertex wait. Doesn't fence.
  void insert_all(Exec const& exec) { impl_fill(exec, parts_.vertices); }

  /// How many wait. May fence `exec`.
  Index size(Exec const& exec) const {
    return may_have_grown_ ? detail::read_back(fill_label, exec, pile(side_).size) : size_;
  }

  /// The least priority, or infinity if no vertex waits.
  template <class Priority>
  KORRAL_HOLDS_LAMBDAS double least(std::string const& label, Exec const& exec,
                                    Priority const& priority,
                                    OptionalWorkspace<Exec> workspace = {}) const {
    static_cast<void>(detail::accepts<detail::GivesPriorities<Priority, Vertex>>);
    Vertex const* const waiting = pile(side_).values;
    return korral::transform_reduce(
        label, exec, 0, size(exec), Kokkos::Experimental::infinity_v<double>, Min{},
        KOKKOS_LAMBDA(Index k) { return static_cast<double>(priority(waiting[k])); }, workspace);
  }

  /// The frontier becomes the vertices whose priority is below `limit`, which wait no longer.
  template <class Priority, class Graph>
  KORRAL_HOLDS_LAMBDAS void take(std::string const& label, Exec const& exec,
                                 Priority const& priority, double limit,
                                 Frontier<Graph, Exec>& frontier) {
    static_cast<void>(detail::accepts<detail::GivesPriorities<Priority, Vertex>>);
    Index const count = size(exec);
    Vertex const* const waiting = pile(side_).values;
    side_ = 1 - side_;
    Index* const kept = pile(side_).size;
    korral::parallel_for(label, exec, 0, 1, KOKKOS_LAMBDA(Index) { *kept = 0; });
    frontier.impl_assign_routed(
        label, exec, count,
        detail::RouteByPriority<Vertex, Priority>{
            waiting, keeps_members_ ? parts_.members : detail::Bitmap{}, priority, limit},
        pile(side_));
    size_ = detail::read_back(label, exec, kept);
    may_have_grown_ = false;
  }

  /// Takes bucket after bucket of priorities without the host, each `width` wide. One starts where
  /// the last ended, or, if it would be empty, at the least priority. The frontier advances from it
  /// until empty, by the ArcFunction that follow(start) returns. A vertex whose priority falls into
  /// that bucket meanwhile waits no longer, and none may be inserted. It ends once nothing else
  /// waits, which may leave a last bucket in the frontier. Returns that one's start, or -infinity
  /// if there was none. Fences `exec`.
  template <class Priority, class Graph, class Follow>
  double drain(std::string const& label, Exec const& exec, Priority const& priority, double width,
               Frontier<Graph, Exec>& frontier, Follow const& follow,
               OptionalWorkspace<Exec> workspace = {}) {
    static_cast<void>(detail::accepts<detail::GivesPriorities<Priority, Vertex>>);
    detail::StepLoop<Vertex, detail::DrainState, Exec> const steps(exec, workspace);
    detail::DrainState state;
    state.waiting = size(exec);
    state.past.pile = side_;
    steps.reset(label, exec, state);
    frontier.impl_refill(exec, [&](auto const& queues) {
      using Step = detail::DrainStep<Vertex, typename Graph::Offset, Priority, Follow>;
      state = steps.run(label, exec, Step{queues, parts_, priority, width, follow}, state.waiting);
      return detail::FrontierState{state.frontier, {}, state.past.side};
    });
    impl_fill(exec, 0);
    return state.frontier.segments > 0 ? state.past.start : state.past.followed;
  }

  /// Makes the first `count` vertices wait.
  KORRAL_HOLDS_LAMBDAS void impl_fill(Exec const& exec, Index count) {
    auto const waiting = pile(side_);
    korral::parallel_for(
        fill_label, exec, 0, count + 1, KOKKOS_LAMBDA(Index i) {
          if (i < count) waiting.values[i] = static_cast<Vertex>(i);
          if (i == count) *waiting.size = count;
        });
    size_ = count;
    keeps_members_ = may_have_grown_ = false;
  }

 private:
  static constexpr char const* fill_label = "korral::graph::buckets::fill";

  using Parts = detail::BucketPiles<Vertex>;

  static Parts take_parts(Exec const& exec, Index vertices, detail::Scratch<Exec>& scratch) {
    return {vertices,
            scratch.template take<Vertex>(exec, 2 * vertices),
            scratch.template take<Index>(exec, 2),
            {scratch.template take<detail::Bitmap::Word>(
                exec, vertices / detail::Bitmap::word_bits + 1)}};
  }

  static Parts take_own_parts(Exec const& exec, Index vertices, detail::Scratch<Exec> scratch) {
    return take_parts(exec, vertices, scratch);
  }

  detail::Appender<Vertex> pile(int side) const { return parts_.pile(side); }

  Workspace<Exec> memory_;
  Parts parts_;
  int side_ = 0;
  Index size_ = 0;
  bool keeps_members_ = false;
  bool may_have_grown_ = false;
};

}  // namespace korral::graph
