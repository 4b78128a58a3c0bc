// A frontier of vertices with a load-balanced top-down step, for traversals of your own.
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

  void prefetch(Vertex /*v*/, Index arc) const { backend::prefetch(call.neighbors + arc); }
  void prefetch_visit(Vertex /*v*/, Index /*arc*/) const {}
  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex /*v*/, Index /*arc*/) const { return true; }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& found) const {
    found = call.neighbors[arc];
    auto const u = static_cast<Index>(found);
    return enqueue_if(call(static_cast<Index>(v), arc) && next.seems_absent(u) && next.claim(u));
  }
};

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
    int const other = 1 - now.side;
    if (worker.is_leader()) {
      next.past = {now.past.steps + 1, now.past.visited + now.frontier.segments};
      next.side = other;
    }
    queues.clear_members(worker, now.side, now.frontier.segments);
    worker.expand(queues.list(now.side), now.frontier,
                  FollowArc<Vertex, Offset, F>{{queues.out.neighbors, f}, queues.members(other)},
                  Queues<Vertex, Offset>{queues.list(other, &next.frontier)});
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
