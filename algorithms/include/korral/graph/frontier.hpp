// A frontier of vertices that pushes along arcs with an even load, or pulls, for traversals of your
// own.
#pragma once

#include <korral/core/detail/support/callable.hpp>
#include <korral/graph/detail/frontier_queues.hpp>
#include <korral/graph/neighbor_reduce.hpp>
#include <korral/graph/sources.hpp>

namespace korral::graph {

struct AdvanceResult {
  Index steps = 0;
  Index visited = 0;  ///< The sum of the sizes of the frontiers whose arcs were followed.
};

}  // namespace korral::graph

namespace korral::graph::detail {

struct FrontierState {
  WorkCount frontier;
  AdvanceResult past;
  int side = 0;
};

template <class Vertex, class Offset, class F>
struct FollowArc {
  VisitArc<Vertex, Offset, F> call;
  Bitmap next;
  Offset const* offsets;

  void prefetch(Vertex /*v*/, Index arc) const { backend::prefetch(call.neighbors + arc); }
  void prefetch_visit(Vertex /*v*/, [[maybe_unused]] Index arc) const {
    if constexpr (TestsNeighborsFirst<F, Vertex>) backend::prefetch(offsets + call.neighbors[arc]);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex /*v*/, [[maybe_unused]] Index arc) const {
    if constexpr (TestsNeighborsFirst<F, Vertex>) {
      return call.f.is_open(call.neighbors[arc]);
    } else {
      return true;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& found) const {
    found = call.neighbors[arc];
    auto const u = static_cast<Index>(found);
    return enqueue_if(call(static_cast<Index>(v), arc) &&
                      (ChoosesOnce<F> || (next.seems_absent(u) && next.claim(u))));
  }
};

/// From the frontier on one `side` to the other's, which `next` counts.
template <class Worker, class Vertex, class Offset, class F>
KOKKOS_FORCEINLINE_FUNCTION void follow_arcs(Worker const& worker,
                                             FrontierQueues<Vertex, Offset> const& queues, int side,
                                             WorkCount const& count, F const& f, WorkCount* next) {
  if constexpr (!ChoosesOnce<F>) queues.clear_members(worker, side, count.segments);
  worker.expand(queues.list(side), count,
                FollowArc<Vertex, Offset, F>{
                    {queues.out.neighbors, f}, queues.members(1 - side), queues.out.offsets},
                Queues<Vertex, Offset>{queues.list(1 - side, next)});
}

template <class Vertex, class Offset, class F>
struct AdvanceStep {
  FrontierQueues<Vertex, Offset> queues;
  F f;
  Index max_steps;

  KOKKOS_FUNCTION bool stops_at(FrontierState const& state) const {
    return state.frontier.segments == 0 || state.past.steps >= max_steps;
  }

  KOKKOS_FUNCTION Index work(FrontierState const& state) const { return state.frontier.items; }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, FrontierState const& now,
                                              FrontierState& next) const {
    if (worker.is_leader()) {
      next.past = {now.past.steps + 1, now.past.visited + now.frontier.segments};
      next.side = 1 - now.side;
    }
    // Such an `f` marks no members, but an earlier call may have.
    if (ChoosesOnce<F> && now.past.steps == 0)
      queues.clear_members(worker, now.side, now.frontier.segments);
    follow_arcs(worker, queues, now.side, now.frontier, f, &next.frontier);
  }
};

template <class Route, class Out>
struct RouteVertices {
  Index count;
  Route route;
  Out out;

  template <class Worker>
  KOKKOS_FUNCTION void operator()(Worker const& worker) const {
    worker.filter(count, route, out);
  }
};

/// Lists each of a user's vertices once, and notes any that the graph lacks.
template <class Number>
struct RouteListed {
  Strided<Number const> listed;
  Index vertices;
  Bitmap members;
  Index* strays;

  template <class Vertex>
  KOKKOS_FORCEINLINE_FUNCTION Destination operator()(Index k, Vertex& found) const {
    auto const v = static_cast<Index>(listed[k]);
    found = static_cast<Vertex>(v);
    if (v >= 0 && v < vertices) return enqueue_if(members.claim(v));
    Kokkos::atomic_inc(strays);
    return Destination::none;
  }
};

template <class Vertex, class IsOpen, class F>
struct PushToOpen {
  IsOpen is_open;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Vertex v, Vertex u) const {
    return is_open(u) && f(v, u);
  }
};

template <class Vertex, class Offset, class IsOpen, class F>
struct PullFromFrontier {
  Adjacency<Vertex, Offset> in;
  Bitmap frontier;
  IsOpen is_open;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Vertex u) const {
    bool joins = false;
    if (!is_open(u)) return false;
    for (Index arc = in.begin(static_cast<Index>(u)), end = in.end(static_cast<Index>(u));
         arc < end; ++arc) {
      Vertex const v = in.neighbors[arc];
      if (!frontier.contains(static_cast<Index>(v))) continue;
      joins = f(v, u) || joins;
      if (!is_open(u)) break;
    }
    return joins;
  }
};

}  // namespace korral::graph::detail

namespace korral::graph {

/// A set of a graph's vertices, from which `advance` follows arcs. It starts empty, holds about 10
/// bytes a vertex, and allocates nothing after its construction. It serves one instance at a time.
template <class Graph = Csr<>, class Exec = DefaultExecutionSpace>
class Frontier {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;

  Frontier(Exec const& exec, Graph const& graph)
      : graph_(graph), parts_(take_parts(exec, graph, memory_)) {}

  /// It lives in `scratch`, which must outlive it.
  Frontier(Exec const& exec, Graph const& graph, Scratch<Exec>& scratch)
      : graph_(graph), parts_{{exec, graph, scratch}, {exec, scratch}} {}

  Index size() const { return state_.frontier.segments; }
  bool empty() const { return size() == 0; }

  /// The vertices, in no fixed order. The View is valid until the frontier changes.
  Kokkos::View<Vertex const*, typename Exec::memory_space> vertices() const {
    return Kokkos::View<Vertex const*, typename Exec::memory_space>(
        parts_.queues.list(state_.side).entries, size());
  }

  /// Makes it these vertices. Fences `exec`.
  KORRAL_HOLDS_LAMBDAS void assign(Exec const& exec, Sources const& sources) {
    detail::check_sources("korral::graph::Frontier::assign", sources, graph_.num_vertices());
    std::string const label = "korral::graph::frontier::assign";
    auto const list = emptied(exec);
    auto const members = parts_.queues.members(0);
    detail::for_each_source(
        label, exec, sources, KOKKOS_LAMBDA(Index v) {
          if (members.claim(v)) list.push(static_cast<Vertex>(v));
        });
    state_ = detail::read_back(label, exec, parts_.steps.first());
  }

  /// Makes it the vertices in a View of integers, which may repeat, and isn't `vertices()`. Fences
  /// `exec`.
  template <class Vertices>
    requires Kokkos::is_view_v<Vertices>
  void assign(Exec const& exec, Vertices const& vertices) {
    if constexpr (detail::accepts<detail::InputArray<Exec, Vertices>, detail::HoldsIds<Vertices>>) {
      auto const listed = detail::strided<Exec>(vertices).as_const();
      impl_assign_routed("korral::graph::frontier::assign", exec, listed.size,
                         detail::RouteListed<typename Vertices::non_const_value_type>{
                             listed, graph_.num_vertices(), parts_.queues.members(0),
                             &parts_.steps.first()->past.visited},
                         {});
      if (Index const strays = std::exchange(state_.past.visited, 0); strays != 0)
        detail::fail("korral::graph::Frontier::assign", strays,
                     " of the vertices are not in a graph of ", graph_.num_vertices());
    }
  }

  /// route(i, vertex) says which list the i-th of `count` joins.
  template <class Route>
  void impl_assign_routed(std::string const& label, Exec const& exec, Index count,
                          Route const& route, detail::Appender<Vertex> const& deferred) {
    using Queues = detail::Queues<Vertex, Offset>;
    detail::run_workers<Vertex>(
        label, exec, count,
        detail::RouteVertices<Route, Queues>{count, route, {emptied(exec), deferred}});
    state_ = detail::read_back(label, exec, parts_.steps.first());
  }

  /// It is emptied, and fill(queues) returns what it then holds.
  template <class Fill>
  void impl_refill(Exec const& exec, Fill const& fill) {
    emptied(exec);
    state_ = fill(parts_.queues);
  }

  /// Makes it the vertices v with keep(v), which is called once for each. Fences `exec`.
  template <class Keep>
  void assign_if(std::string const& label, Exec const& exec, Keep const& keep) {
    if constexpr (detail::accepts<detail::Callable<Keep, Vertex>,
                                  detail::IsCondition<detail::ReturnedBy<Keep, Vertex>>>) {
      detail::list_segments(label, exec, graph_.num_vertices(), keep, emptied(exec));
      state_ = detail::read_back(label, exec, parts_.steps.first());
    }
  }

  /// Calls f(v, u), or f(v, u, arc), once for each arc out of the frontier, in any order and at the
  /// same time. The frontier becomes the vertices u for which a call returned true. The cost
  /// depends on the number of those arcs, not on how they are spread. Fences `exec`.
  template <class F>
  void advance(std::string const& label, Exec const& exec, F const& f) {
    advance_until_empty(label, exec, f, 1);
  }

  /// As `advance` with f(v, u), but only for the arcs into a u with is_open(u), which `f` is
  /// expected to close soon. A large frontier in a graph with in-edges then pulls instead: each
  /// open vertex tries its arcs from the frontier until it is closed. Returns whether it did.
  /// Fences `exec`.
  template <class IsOpen, class F>
  KORRAL_HOLDS_LAMBDAS bool push_or_pull(std::string const& label, Exec const& exec,
                                         IsOpen const& is_open, F const& f) {
    static_cast<void>(detail::accepts<detail::TestsVertices<IsOpen, Vertex>>);
    constexpr Index large_frontier_ratio = 20;
    if (!graph_.has_in_edges() || large_frontier_ratio * (state_.frontier.items + size()) <=
                                      graph_.num_arcs() + graph_.num_vertices()) {
      advance(label, exec, detail::PushToOpen<Vertex, IsOpen, F>{is_open, f});
      return false;
    }
    auto const members = parts_.queues.members(state_.side);
    Vertex const* const listed = vertices().data();
    korral::parallel_for(
        label, exec, 0, size(), KOKKOS_LAMBDA(Index k) {
          if (members.seems_absent(static_cast<Index>(listed[k])))
            members.claim(static_cast<Index>(listed[k]));
        });
    parts_.steps.reset("korral::graph::frontier::reset", exec, {});
    detail::list_segments(
        label, exec, graph_.num_vertices(),
        detail::PullFromFrontier<Vertex, Offset, IsOpen, F>{in_arcs(graph_), members, is_open, f},
        parts_.queues.list(0, &parts_.steps.first()->frontier));
    parts_.queues.clear("korral::graph::frontier::clear", exec);
    state_ = detail::read_back(label, exec, parts_.steps.first());
    return true;
  }

  /// Advances until the frontier is empty, or for `max_steps`. The host doesn't wait for each step.
  /// Fences `exec`.
  template <class F>
  AdvanceResult advance_until_empty(std::string const& label, Exec const& exec, F const& f,
                                    Index max_steps = std::numeric_limits<Index>::max()) {
    if constexpr (detail::accepts<detail::TakesArcs<F, Graph>,
                                  detail::ChoosesNeighbors<F, Graph>>) {
      if (max_steps < 0) {
        detail::fail("korral::graph::Frontier::advance_until_empty", "max_steps is ", max_steps,
                     ", but can't be negative");
      }
      parts_.steps.reset("korral::graph::frontier::reset", exec,
                         {state_.frontier, {}, state_.side});
      state_ = parts_.steps.run(label, exec,
                                detail::AdvanceStep<Vertex, Offset, F>{parts_.queues, f, max_steps},
                                state_.frontier.items);
      return state_.past;
    } else {
      return {};
    }
  }

 private:
  struct Parts {
    detail::FrontierQueues<Vertex, Offset> queues;
    detail::StepLoop<Vertex, detail::FrontierState, Exec> steps;
  };

  static Parts take_parts(Exec const& exec, Graph const& graph, detail::Scratch<Exec> scratch) {
    static_cast<void>(detail::accepts<detail::InputGraph<Exec, Graph>>);
    return {{exec, graph, scratch}, {exec, scratch}};
  }

  detail::WorkList<Vertex, Offset> emptied(Exec const& exec) const {
    parts_.queues.clear("korral::graph::frontier::clear", exec);
    parts_.steps.reset("korral::graph::frontier::reset", exec, {});
    return parts_.queues.list(0, &parts_.steps.first()->frontier);
  }

  Graph graph_;
  Workspace<Exec> memory_;
  Parts parts_;
  detail::FrontierState state_;
};

}  // namespace korral::graph
