// Distributed connected components. Each rank first finds those of its own rows and ghosts. After
// each halo exchange, a local component takes the least label among its ghosts, and passes it to
// the vertex that its old label names, which answers with its own. So long chains collapse in few
// rounds.
// Zhang, Azad and Hu, "FastSV: a distributed-memory connected component algorithm with fast
// convergence", 2020.
#pragma once

#include <korral/graph/components.hpp>
#include <korral/mpi/detail/namespace.hpp>
#include <korral/mpi/partitioned_graph.hpp>

namespace korral::mpi::detail {

using graph::detail::label_components;

struct LocalComponents {
  std::int32_t const* roots;
  Index* least;  ///< The label of each root.

  KOKKOS_FORCEINLINE_FUNCTION Index label(Index v) const { return least[roots[v]]; }
  KOKKOS_FORCEINLINE_FUNCTION void lower(Index v, Index label) const {
    Index* const own = least + roots[v];
    if (label < backend::load_cached(own)) Kokkos::atomic_min(own, label);
  }
};

template <class Exec>
KORRAL_HOLDS_LAMBDAS void find_local_roots(Exec const& exec,
                                           GraphPart<typename Exec::memory_space> const& part,
                                           std::int32_t* roots, Scratch<Exec> scratch) {
  using Rows = decltype(part.out);
  Index const owned = part.owned();
  std::int64_t const* const own_offsets = part.out.offsets().data();
  auto* const offsets = scratch.template take<std::int64_t>(exec, part.num_local() + 1);
  backend::for_each_index(
      "korral::mpi::components::rows", exec, part.num_local() + 1,
      KOKKOS_LAMBDA(Index v) { offsets[v] = own_offsets[Kokkos::min(v, owned)]; });
  label_components(
      exec, Rows(typename Rows::Offsets(offsets, part.num_local() + 1), part.out.neighbors()),
      Strided<std::int32_t>{roots, part.num_local()}, scratch);
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS void exchange_halo_labels(Exec const& exec, Communicator const& ranks,
                                               GraphPart<typename Exec::memory_space> const& part,
                                               LocalComponents const& own, Scratch<Exec> scratch) {
  std::int32_t const* const halo_sends = part.halo_sends.data();
  Index const first_ghost = part.first_ghost();
  for (bool const to_owners : {true, false}) {
    Scratch<Exec> inner(scratch);
    Routing const routing = to_owners ? part.routing.reversed() : part.routing;
    Index const* const labels = send_items<Index>(
        exec, ranks, routing,
        KOKKOS_LAMBDA(Index k) { return own.label(to_owners ? first_ghost + k : halo_sends[k]); },
        inner);
    backend::for_each_index(
        "korral::mpi::components::halo", exec, routing.received(), KOKKOS_LAMBDA(Index k) {
          own.lower(to_owners ? halo_sends[k] : first_ghost + k, labels[k]);
        });
  }
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS void hook_and_jump(Exec const& exec, Communicator const& ranks,
                                        LocalNumbers const& local, Index known,
                                        OwnerOf const& owner_of, LocalComponents const& own,
                                        Index const* old, Scratch<Exec> scratch) {
  std::string const label = "korral::mpi::components::hook";
  using Hook = Kokkos::Array<Index, 2>;
  SendPlan const plan = plan_sends(
      exec, ranks, known,
      KOKKOS_LAMBDA(Index v) {
        return own.roots[v] == v && own.least[v] != local.vertex(v) ? owner_of(old[v])
                                                                    : owner_of.ranks;
      },
      scratch);
  std::uint32_t const* const order = plan.order;
  Hook const* const hooks = send_items<Hook>(
      exec, ranks, plan.routing,
      KOKKOS_LAMBDA(Index k) { return Hook{old[order[k]], own.least[order[k]]}; }, scratch);
  backend::for_each_index(
      label, exec, plan.routing.received(),
      KOKKOS_LAMBDA(Index k) { own.lower(hooks[k][0] - local.first_vertex, hooks[k][1]); });
  Index const* const answers = send_items<Index>(
      exec, ranks, plan.routing.reversed(),
      KOKKOS_LAMBDA(Index k) { return own.label(hooks[k][0] - local.first_vertex); }, scratch);
  backend::for_each_index(
      label, exec, plan.routing.sent(),
      KOKKOS_LAMBDA(Index k) { own.lower(order[k], answers[k]); });
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS Index components_across_ranks(
    Exec const& exec, Communicator const& ranks, GraphPart<typename Exec::memory_space> const& part,
    VertexArray const& labels, Scratch<Exec> scratch) {
  std::string const name = "korral::mpi::components";
  require_same_ranks<Exec>(name.c_str(), ranks, part);
  if (ranks.size() == 1 && labels.wide.size == 0)
    return label_components(exec, part.out, labels.narrow, scratch);
  Index const known = part.num_local();
  LocalNumbers const local = part.numbers();
  auto* const roots = scratch.template take<std::int32_t>(exec, known);
  find_local_roots(exec, part, roots, scratch);
  LocalComponents const own{roots, scratch.template take<Index>(exec, known)};
  auto* const old = scratch.template take<Index>(exec, known);
  OwnerOf const owner_of{upload(exec, part.starts, scratch), ranks.size()};
  backend::for_each_index(
      name + "::start", exec, known, KOKKOS_LAMBDA(Index v) { own.least[v] = local.vertex(v); });
  backend::for_each_index(
      name + "::start", exec, known, KOKKOS_LAMBDA(Index v) { own.lower(v, local.vertex(v)); });
  for (Index changes = 1; changes > 0;) {
    copy_values(exec, old, own.least, known);
    exchange_halo_labels(exec, ranks, part, own, scratch);
    hook_and_jump(exec, ranks, local, known, owner_of, own, old, scratch);
    changes = ranks.sum(korral::transform_reduce(
        name + "::changes", exec, 0, known,
        KOKKOS_LAMBDA(Index v) { return own.least[v] != old[v]; }, scratch));
  }
  return ranks.sum(korral::transform_reduce(
      name + "::label", exec, 0, local.owned,
      KOKKOS_LAMBDA(Index v) {
        labels.set(v, own.label(v));
        return own.label(v) == local.vertex(v);
      },
      scratch));
}

#define KORRAL_IMPL_COMPONENTS                                                                  \
  template Index components_across_ranks(DefaultExecutionSpace const&, Communicator const&,     \
                                         GraphPart<DefaultExecutionSpace::memory_space> const&, \
                                         VertexArray const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_COMPONENTS;

}  // namespace korral::mpi::detail
