// The compressed sparse row (CSR) graph that every graph algorithm takes.
#pragma once

#include <concepts>
#include <limits>
#include <utility>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/workspace.hpp>
#include <korral/graph/detail/rules.hpp>

namespace korral::graph {

/// What the owner of a graph's arrays promises about them. Only `validate` checks it.
struct Structure {
  bool symmetric = false;  ///< Each arc has its reverse, so BFS can also search bottom-up.
  bool sorted = false;     ///< Each vertex's neighbours ascend.
  bool simple = false;     ///< There are no self-loops, and no arc repeats.
};

/// A graph in compressed sparse row form: vertex v's neighbours are neighbors[offsets[v]] up to
/// neighbors[offsets[v + 1]]. Like a View, it is a handle, and copies share the arrays.
template <class VertexType = std::int32_t, class OffsetType = std::int64_t,
          class MemorySpace = DefaultExecutionSpace::memory_space>
class Csr {
  static_assert(std::integral<VertexType> && std::integral<OffsetType> && sizeof(VertexType) >= 4 &&
                    sizeof(OffsetType) >= 4,
                "korral::graph::Csr: vertices and offsets must be 32- or 64-bit integers");

 public:
  using Vertex = VertexType;
  using Offset = OffsetType;
  using memory_space = MemorySpace;
  using Offsets = Kokkos::View<Offset const*, MemorySpace>;
  using Neighbors = Kokkos::View<Vertex const*, MemorySpace>;

  Csr() = default;

  /// Wraps the arrays, without a copy and without reading them. `offsets` has an entry for each
  /// vertex and a closing one, starts at 0 and ends at the length of `neighbors`.
  template <class OffsetView, class NeighborView>
  Csr(OffsetView const& offsets, NeighborView const& neighbors, Structure structure = {})
      : offsets_(contiguous(offsets, "offsets")),
        neighbors_(contiguous(neighbors, "neighbors")),
        structure_(structure) {
    if constexpr (!std::is_const_v<typename NeighborView::value_type>) {
      writable_neighbors_ = neighbors;
    }
    if (offsets.size() == 0 && neighbors.size() != 0) {
      detail::fail("korral::graph::Csr", "there are ", neighbors.size(),
                   " neighbors but no offsets");
    }
    if (std::cmp_greater(num_vertices(), std::numeric_limits<Vertex>::max()) ||
        std::cmp_greater(num_arcs(), std::numeric_limits<Offset>::max())) {
      detail::fail("korral::graph::Csr", num_vertices(), " vertices and ", num_arcs(),
                   " arcs don't fit ", 8 * sizeof(Vertex), "-bit vertices and ", 8 * sizeof(Offset),
                   "-bit offsets");
    }
  }

  Index num_vertices() const { return std::max<Index>(static_cast<Index>(offsets_.size()) - 1, 0); }
  /// An undirected edge is two arcs, and a self-loop one.
  Index num_arcs() const { return static_cast<Index>(neighbors_.size()); }
  Offsets const& offsets() const { return offsets_; }
  Neighbors const& neighbors() const { return neighbors_; }
  Structure structure() const { return structure_; }

  /// The same array, for libraries whose types insist on non-const. It is empty if the graph wraps
  /// a View of const.
  Kokkos::View<Vertex*, MemorySpace> const& writable_neighbors() const {
    return writable_neighbors_;
  }

  /// Whether the arcs into each vertex are at hand: the graph is symmetric, or holds its transpose.
  bool has_in_edges() const { return structure_.symmetric || in_offsets_.size() != 0; }
  Offsets const& in_offsets() const { return structure_.symmetric ? offsets_ : in_offsets_; }
  Neighbors const& in_neighbors() const {
    return structure_.symmetric ? neighbors_ : in_neighbors_;
  }

  /// This graph, also holding `transpose`, which must have the same arcs reversed.
  Csr with_transpose(Csr const& transpose) const {
    if (transpose.num_vertices() != num_vertices() || transpose.num_arcs() != num_arcs()) {
      detail::fail("korral::graph::Csr::with_transpose", "the graph has ", num_vertices(),
                   " vertices and ", num_arcs(), " arcs, but the transpose ",
                   transpose.num_vertices(), " and ", transpose.num_arcs());
    }
    Csr both = *this;
    both.in_offsets_ = transpose.offsets_;
    both.in_neighbors_ = transpose.neighbors_;
    return both;
  }

  /// The graph with every arc reversed, in the same arrays. Throws if it has no in-edges.
  Csr reversed() const {
    if (!has_in_edges())
      detail::fail("korral::graph::Csr::reversed",
                   "the graph must be symmetric, or hold its transpose");
    if (structure_.symmetric) return *this;
    return Csr(in_offsets_, in_neighbors_, {.simple = structure_.simple}).with_transpose(*this);
  }

 private:
  template <class View>
  static View contiguous(View const& view, char const* name) {
    static_assert(View::rank == 1, "korral::graph::Csr: pass one-dimensional Views");
    if (view.size() > 1 && view.stride(0) != 1) {
      detail::fail("korral::graph::Csr", name, " has stride ", view.stride(0),
                   ", but must be contiguous");
    }
    return view;
  }

  Offsets offsets_;
  Neighbors neighbors_;
  Kokkos::View<Vertex*, MemorySpace> writable_neighbors_;
  Offsets in_offsets_;
  Neighbors in_neighbors_;
  Structure structure_;
};

template <class OffsetView, class NeighborView>
using CsrOf = Csr<typename NeighborView::non_const_value_type,
                  typename OffsetView::non_const_value_type, typename NeighborView::memory_space>;

template <class OffsetView, class NeighborView>
Csr(OffsetView, NeighborView, Structure = {})
    -> Csr<typename NeighborView::non_const_value_type, typename OffsetView::non_const_value_type,
           typename NeighborView::memory_space>;

/// A graph from row starts that lack the closing entry. The starts are copied to make room for it;
/// the neighbours are not. Doesn't fence.
template <class Exec, class StartView, class NeighborView>
KORRAL_HOLDS_LAMBDAS CsrOf<StartView, NeighborView> from_row_starts(Exec const& exec,
                                                                    StartView const& starts,
                                                                    NeighborView const& neighbors,
                                                                    Structure structure = {}) {
  using Offset = typename StartView::non_const_value_type;
  auto const given = detail::strided<Exec>(starts);
  auto const offsets = detail::allocate<Kokkos::View<Offset*, typename NeighborView::memory_space>>(
      "korral::graph::from_row_starts::offsets", exec, given.size + 1);
  auto const arcs = static_cast<Offset>(neighbors.size());
  if (given.size == 0 && arcs != 0) {
    detail::fail("korral::graph::from_row_starts", "there are ", arcs, " neighbors but no rows");
  }
  korral::parallel_for(
      "korral::graph::from_row_starts::close", exec, 0, given.size + 1,
      KOKKOS_LAMBDA(Index v) { offsets(v) = v < given.size ? given[v] : arcs; });
  return {offsets, neighbors, structure};
}

}  // namespace korral::graph
