// A step of one's own on the internals that BFS uses: it counts the vertices that a source reaches.
// It is for new algorithms within Korral. `detail` may change, so programs use graph::Frontier.
#include <iostream>

#include <korral/core/transfer.hpp>
#include <korral/graph.hpp>

namespace detail = korral::graph::detail;
using korral::Index;
using Arcs = korral::graph::Adjacency<int, std::int64_t>;

struct Reach {
  Arcs arcs;
  detail::Bitmap visited;

  KOKKOS_FUNCTION bool test(int /*v*/, Index arc) const {
    return visited.seems_absent(arcs.neighbors[arc]);
  }
  KOKKOS_FUNCTION detail::Destination visit(int /*v*/, Index arc, int& found) const {
    found = arcs.neighbors[arc];
    return detail::enqueue_if(visited.claim(found));
  }
  void prefetch(int /*v*/, Index /*arc*/) const {}
  void prefetch_visit(int /*v*/, Index /*arc*/) const {}
};

struct Level {
  detail::WorkCount frontier;
  Index begin = 0;  // Where the frontier starts in the queue.
  int side = 0;     // Which half of the pieces it uses.
};

struct Step {
  Reach reach;
  int* queue;
  detail::PieceStore<int> pieces;

  KOKKOS_FUNCTION bool stops_at(Level const& now) const { return now.frontier.segments == 0; }
  KOKKOS_FUNCTION Index work(Level const& now) const { return now.frontier.items; }

  KOKKOS_FUNCTION auto list(Index begin, int side, detail::WorkCount* count) const {
    return detail::WorkList<int, std::int64_t>(reach.arcs.offsets, queue + begin, count, pieces,
                                               side);
  }

  template <class Worker>
  KOKKOS_FUNCTION void operator()(Worker const& worker, Level const& now, Level& next) const {
    Index const end = now.begin + now.frontier.segments;
    if (worker.is_leader()) {
      next.begin = end;
      next.side = 1 - now.side;
    }
    worker.expand(list(now.begin, now.side, nullptr), now.frontier, reach,
                  detail::Queues<int, std::int64_t>{list(end, 1 - now.side, &next.frontier)});
  }
};

Index count_reached(korral::DefaultExecutionSpace const& exec, korral::graph::Csr<> const& graph,
                    int source) {
  using Exec = korral::DefaultExecutionSpace;
  Index const vertices = graph.num_vertices();
  Kokkos::View<detail::Bitmap::Word*, Exec::memory_space> const words(
      Kokkos::view_alloc(exec, "visited"), detail::ceil_div(vertices, detail::Bitmap::word_bits));
  detail::Scratch<Exec> scratch;
  Step const step{{out_arcs(graph), {words.data()}},
                  scratch.take<int>(exec, vertices),
                  {exec, vertices, graph.num_arcs(), scratch}};

  detail::StepLoop<int, Level, Exec> const loop(exec, scratch);
  loop.reset("reach::reset", exec, {});
  auto const first = step.list(0, 0, &loop.first()->frontier);
  korral::parallel_for(
      "reach::seed", exec, 0, 1, KOKKOS_LAMBDA(Index) {
        if (step.reach.visited.claim(source)) first.push(source);
      });
  return loop.run("reach::step", exec, step).begin;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  // A path of four vertices, and a pair apart from it.
  auto const edges = korral::to_device<2>(exec, std::vector{0, 1, 1, 2, 2, 3, 4, 5});
  auto const graph = korral::graph::from_edges(exec, 6, edges, korral::graph::undirected);
  std::cout << "reached " << count_reached(exec, graph, 1) << ' ' << count_reached(exec, graph, 5)
            << '\n';
}
