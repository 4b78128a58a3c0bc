// A search's levels, kept for passes down and back up, as in betweenness. The vertices are sorted
// by depth. A thread sums each short row, and small levels share a launch; long rows are shared
// out.
#pragma once

#include <korral/core/detail/frontiers/step_loop.hpp>
#include <korral/core/detail/scans/prefix_sums.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/support/copies.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/neighbor_reduce.hpp>

namespace korral::graph::detail {

/// Level d's short rows begin at starts[2 d] of `order`, and its long ones at starts[2 d + 1].
template <class Vertex>
struct LevelOrder {
  Vertex const* order;
  Index const* starts;
};

struct LevelTurn {
  Index done = 0;
};

template <class Vertex, class Offset, class T, class Op, class F, class Store>
struct ReduceShortRows {
  LevelOrder<Vertex> levels;
  Index first;
  Index direction;
  Index count;
  Index mean_degree;
  Offset const* offsets;
  T identity;
  Op op;
  VisitArc<Vertex, Offset, F> visit;
  Store store;

  KOKKOS_FUNCTION Index const* range(LevelTurn const& turn) const {
    return levels.starts + 2 * (first + direction * turn.done);
  }
  KOKKOS_FUNCTION bool stops_at(LevelTurn const& turn) const { return turn.done == count; }
  KOKKOS_FUNCTION Index work(LevelTurn const& turn) const {
    return stops_at(turn) ? 0 : (range(turn)[1] - range(turn)[0]) * mean_degree;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, LevelTurn const& now,
                                              LevelTurn& next) const {
    if (worker.is_leader()) next.done = now.done + 1;
    Vertex const* const vertices = levels.order + range(now)[0];
    Index const size = range(now)[1] - range(now)[0];
    worker.for_each(size, [&](Index k) {
      constexpr Index ahead = 8;
      backend::prefetch(offsets + vertices[Kokkos::min(k + 2 * ahead, size - 1)]);
      backend::prefetch(visit.neighbors + offsets[vertices[Kokkos::min(k + ahead, size - 1)]]);
      auto const v = static_cast<Index>(vertices[k]);
      T total = identity;
      for (auto arc = static_cast<Index>(offsets[v]), end = static_cast<Index>(offsets[v + 1]);
           arc < end; ++arc)
        total = op(total, visit.cached(v, arc));
      store(v, total);
    });
  }
};

}  // namespace korral::graph::detail

namespace korral::graph {

enum class Sweep : std::uint8_t {
  down,  ///< From depth 1 to the deepest, over each vertex's in-arcs.
  up,    ///< From the deepest to depth 1, over its out-arcs.
};

/// The vertices of a graph that has in-edges, by their depths. It holds 4 bytes for a 32-bit
/// vertex, and 16 for a level.
template <class Graph = Csr<>, class Exec = DefaultExecutionSpace>
class Levels {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;

  /// `depths` is a View of signed integers, as `bfs` writes it; a negative one is in no level.
  /// Fences `exec`.
  template <class Depths>
  Levels(Exec const& exec, Graph const& graph, Depths const& depths) : graph_(graph) {
    if constexpr (takes<Depths>()) {
      Scratch<Exec> kept(memory_);
      Scratch<Exec> others;
      impl_sort(exec, detail::strided<Exec>(depths).as_const(), kept, others);
    }
  }

  /// It lives in `scratch`, which must outlive it.
  template <class Depths>
  Levels(Exec const& exec, Graph const& graph, Depths const& depths, Scratch<Exec>& scratch)
      : graph_(graph) {
    if constexpr (takes<Depths>())
      impl_sort(exec, detail::strided<Exec>(depths).as_const(), scratch, scratch);
  }

  /// One more than the greatest depth.
  Index size() const { return std::ssize(starts_) / 2; }

  /// A level's, in no stated order. The View is valid as long as this is.
  Kokkos::View<Vertex const*, typename Exec::memory_space> vertices(Index depth) const {
    if (depth < 0 || depth >= size())
      detail::fail("korral::graph::Levels", "depth ", depth, " is not among its ", size(),
                   " levels");
    return Kokkos::View<Vertex const*, typename Exec::memory_space>(
        sorted_.order + starts_[2 * depth], starts_[2 * depth + 2] - starts_[2 * depth]);
  }

  /// As `neighbor_reduce`, for one level after another, so that `f` may read what store(v, total)
  /// wrote for earlier ones. f(v, u) gets every neighbour u, of any depth. Fences `exec`.
  template <class T, class Op, class F, class Store>
  void reduce(std::string const& label, Exec const& exec, Sweep sweep, T const& identity,
              Op const& op, F const& f, Store const& store,
              OptionalWorkspace<Exec> workspace = {}) const {
    if constexpr (detail::accepts<detail::ReducesNeighbors<Exec, Graph, T, Op, F, Store>>) {
      auto const arcs = sweep == Sweep::down ? in_arcs(graph_) : out_arcs(graph_);
      detail::StepLoop<Vertex, detail::LevelTurn, Exec> const steps(exec, workspace);
      detail::ReduceShortRows<Vertex, Offset, T, Op, F, Store> step{
          sorted_,
          sweep == Sweep::down ? 1 : size() - 1,
          sweep == Sweep::down ? 1 : -1,
          0,
          graph_.num_arcs() / std::max<Index>(graph_.num_vertices(), 1) + 1,
          arcs.offsets,
          identity,
          op,
          {arcs.neighbors, f},
          store};
      for (Index left = size() - 1; left > 0; --left) {
        Index const depth = step.first + step.direction * step.count++;
        if (starts_[2 * depth + 1] == starts_[2 * depth + 2] && left > 1) continue;
        steps.reset(label, exec, {});
        steps.run(label, exec, step,
                  step.mean_degree * (starts_[2 * step.first + 1] - starts_[2 * step.first]));
        impl_reduce_long_rows(label, exec, depth, step, workspace);
        step.first = depth + step.direction;
        step.count = 0;
      }
      exec.fence(label);
    }
  }

  /// `kept` and `others` may be the same.
  template <class Depth>
  KORRAL_HOLDS_LAMBDAS void impl_sort(Exec const& exec, detail::Strided<Depth const> const& depths,
                                      detail::Scratch<Exec>& kept, detail::Scratch<Exec>& others) {
    using Key = std::make_unsigned_t<Depth>;
    std::string const name = "korral::graph::levels";
    Index const count = graph_.num_vertices();
    detail::require_size(name, "depths", depths.size, count);
    if (count > 0 && !graph_.has_in_edges())
      detail::fail(name, "the graph must be symmetric, or hold its transpose");
    Index const levels = 1 + korral::transform_reduce(
                                 name + "::count", exec, 0, count, Index{-1}, Max{},
                                 KOKKOS_LAMBDA(Index v) { return Index{depths[v]}; }, others);
    if (levels > count)
      detail::fail(name, "a depth is ", levels - 1, ", but there are only ", count, " vertices");
    auto* const order = kept.template take<Vertex>(exec, count);
    auto* const starts = kept.template take<Index>(exec, 2 * levels + 1);
    detail::Scratch<Exec> scratch(others);
    auto keys = detail::take_double_buffer<Key>(exec, count, scratch);
    detail::DoubleBuffer<Vertex> vertices{order, scratch.template take<Vertex>(exec, count)};
    Index const longest_short = backend::uses_teams<Exec> ? 32 : 1024;
    auto const in = in_arcs(graph_);
    auto const out = out_arcs(graph_);
    korral::parallel_for(
        name + "::keys", exec, 0, count, KOKKOS_LAMBDA(Index v) {
          bool const is_long = Max{}(in.degree(v), out.degree(v)) > longest_short;
          keys.current[v] = static_cast<Key>(
              depths[v] < 0 ? 2 * levels : 2 * Index{depths[v]} + (is_long ? 1 : 0));
          order[v] = static_cast<Vertex>(v);
        });
    detail::radix_sort(name + "::sort", exec, count, {0, detail::bits_for(2 * levels)}, scratch,
                       keys, vertices);
    if (vertices.current != order) detail::copy_values(exec, order, vertices.current, count);
    korral::parallel_for(
        name + "::starts", exec, 0, 2 * levels + 1, KOKKOS_LAMBDA(Index key) {
          starts[key] = detail::partition_point(
              Index{0}, count, [&](Index k) { return static_cast<Index>(keys.current[k]) < key; });
        });
    sorted_ = {order, starts};
    starts_ = detail::download(exec, starts, 2 * levels + 1);
  }

  template <class Step>
  KORRAL_HOLDS_LAMBDAS void impl_reduce_long_rows(std::string const& label, Exec const& exec,
                                                  Index depth, Step const& step,
                                                  detail::Scratch<Exec> scratch) const {
    Vertex const* const rows = sorted_.order + starts_[2 * depth + 1];
    Index const count = starts_[2 * depth + 2] - starts_[2 * depth + 1];
    if (count == 0) return;
    Offset const* const offsets = step.offsets;
    auto const visit = step.visit;
    auto const store = step.store;
    Index const* const firsts = detail::prefix_sums(
        label, exec, count,
        KOKKOS_LAMBDA(Index k) {
          return static_cast<Index>(offsets[rows[k] + 1] - offsets[rows[k]]);
        },
        scratch);
    detail::reduce_segments(
        label, exec, count, detail::read_back(label, exec, firsts + count),
        detail::ReadArray<Index>{firsts}, step.identity, step.op,
        KOKKOS_LAMBDA(Index k, Index item) {
          return visit(static_cast<Index>(rows[k]),
                       static_cast<Index>(offsets[rows[k]]) + item - firsts[k]);
        },
        KOKKOS_LAMBDA(Index k, decltype(Step::identity) const& total) {
          store(static_cast<Index>(rows[k]), total);
        },
        scratch);
  }

 private:
  template <class Depths>
  static constexpr bool takes() {
    return detail::accepts<detail::InputGraph<Exec, Graph>, detail::InputArray<Exec, Depths>,
                           detail::HoldsDepths<Depths>>;
  }

  Graph graph_;
  Workspace<Exec> memory_;
  detail::LevelOrder<Vertex> sorted_{};
  std::vector<Index> starts_;
};

}  // namespace korral::graph
