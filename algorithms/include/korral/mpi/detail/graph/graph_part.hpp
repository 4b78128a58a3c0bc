// One rank's CSR rows and its ghosts (other ranks' vertices that the rows name), with their halo
// exchange.
#pragma once

#include <korral/graph/csr.hpp>
#include <korral/mpi/detail/common/send_plan.hpp>

namespace korral::mpi::detail {

/// Between a rank's own numbers for vertices and the graph's.
struct LocalNumbers {
  Index first_vertex;
  Index owned;
  Index first_ghost;
  Index const* ghosts;

  /// It is -1 for the unused numbers before the first ghost.
  KOKKOS_FORCEINLINE_FUNCTION Index vertex(Index local) const {
    if (local < owned) return first_vertex + local;
    return local < first_ghost ? -1 : ghosts[local - first_ghost];
  }
};

/// Ghosts start, and each owner's are padded, to a multiple of this. A bitmap of them can then be
/// sent in words.
inline constexpr Index ghost_alignment = 32;

template <class Memory>
struct GraphPart {
  using Rows = graph::Csr<std::int32_t, std::int64_t, Memory>;

  int rank = 0;
  std::vector<Index> starts{0, 0};
  Index arcs = 0;  ///< Of the whole graph.
  bool symmetric = false;
  bool has_in_edges = false;
  Rows out;
  Rows in;
  Kokkos::View<Index*, Memory> ghosts;
  Kokkos::View<std::int32_t*, Memory>
      halo_sends;                   ///< The owned vertices that others have as ghosts.
  Routing routing{{0, 0}, {0, 0}};  ///< From `wanted` to `ghosts`.

  Index owned() const { return starts[rank + 1] - starts[rank]; }
  Index first_ghost() const {
    return starts.size() == 2 ? owned() : ceil_div(owned(), ghost_alignment) * ghost_alignment;
  }
  Index num_local() const { return first_ghost() + static_cast<Index>(ghosts.size()); }
  LocalNumbers numbers() const { return {starts[rank], owned(), first_ghost(), ghosts.data()}; }
};

/// The halo exchange: gives each ghost its owner's value. `meanwhile` is as for all_to_all.
template <class Exec, class Memory, class T>
KORRAL_HOLDS_LAMBDAS void exchange_halo(Exec const& exec, Communicator const& ranks,
                                        GraphPart<Memory> const& part, T* values,
                                        Scratch<Exec> scratch,
                                        std::function<void()> const& meanwhile = {}) {
  std::int32_t const* const halo_sends = part.halo_sends.data();
  auto* const sent = scratch.template take<T>(exec, part.routing.sent());
  backend::for_each_index(
      "korral::mpi::ghosts::pack", exec, part.routing.sent(),
      KOKKOS_LAMBDA(Index k) { sent[k] = values[halo_sends[k]]; });
  all_to_all(exec, ranks, part.routing, sent, values + part.first_ghost(), 1, meanwhile);
}

template <class View>
struct HoldsGlobalVertices {
  static constexpr bool value = std::is_same_v<ElementOf<View>, std::int32_t> ||
                                std::is_same_v<ElementOf<View>, std::int64_t>;
  static_assert(value, "korral::mpi: vertices go in a View of std::int32_t or std::int64_t");
};

template <class View>
struct HoldsDepths {
  static constexpr bool value = std::is_same_v<ElementOf<View>, std::int32_t>;
  static_assert(value, "korral::mpi::bfs: depths must be a View of std::int32_t");
};

/// Vertices of the whole graph, in a View of either width.
struct VertexArray {
  Strided<std::int32_t> narrow = {};
  Strided<std::int64_t> wide = {};

  KOKKOS_FUNCTION Index size() const { return narrow.size + wide.size; }
  KOKKOS_FORCEINLINE_FUNCTION void set(Index i, Index vertex) const {
    if (wide.size != 0) wide[i] = vertex;
    if (narrow.size != 0) narrow[i] = static_cast<std::int32_t>(vertex);
  }
};

template <class Exec, class View, class Memory>
VertexArray vertex_array(char const* function, char const* name, View const& view,
                         GraphPart<Memory> const& part) {
  using Id = typename View::value_type;

  require_size(function, name, static_cast<Index>(view.size()), part.owned());
  if (part.starts.back() - 1 > std::numeric_limits<Id>::max())
    fail(function, name, " has 32 bits, but there are ", part.starts.back(), " vertices");
  if constexpr (sizeof(Id) == 4) {
    return {.narrow = writable<Exec>(view)};
  } else {
    return {.wide = writable<Exec>(view)};
  }
}

template <class Exec, class Memory>
void require_same_ranks(char const* function, Communicator const& ranks,
                        GraphPart<Memory> const& part) {
  if (part.rank == ranks.rank() && std::ssize(part.starts) == ranks.size() + 1) return;
  fail(function, "this is rank ", ranks.rank(), " of ", ranks.size(), ", but the graph is part ",
       part.rank, " of ", part.starts.size() - 1);
}

}  // namespace korral::mpi::detail
