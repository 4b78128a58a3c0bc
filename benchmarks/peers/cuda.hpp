// Hand-written CUDA and Thrust, with no Kokkos in it. Each function sets its job up on arrays in
// device memory, and returns the part to time, which waits for the device before it returns.
#pragma once

#include <cstdint>
#include <functional>

namespace korral::peers {

#if defined(KORRAL_PEERS_CUDA)
inline constexpr bool has_cuda = true;
#else
inline constexpr bool has_cuda = false;
#endif

struct CsrArrays {
  std::int64_t vertices;
  std::int64_t arcs;
  std::int64_t const* offsets;
  std::int32_t const* neighbors;
};

/// One thread for each body, with the sources staged in shared memory. The bodies are packed into
/// four-vectors beforehand, and the softening must be positive.
template <class T>
std::function<void()> tiled_forces(std::int64_t count, T const* positions, T const* masses,
                                   T* accelerations, T softening);

/// A thread for each atom, over a full list that is laid out in columns beforehand.
std::function<void()> lennard_jones_forces(CsrArrays const& list, float const* positions,
                                           float cutoff, float* forces);

/// Scatter, scan and reduce_by_key, with 32-bit offsets and sums, for a graph without loops.
std::function<void()> thrust_degree_sum(CsrArrays const& graph, std::uint32_t* sums);

/// cuSPARSE's product of the adjacency matrix and the degrees, in float with 32-bit offsets, by its
/// CSR algorithm 1 or 2. The matrix is preprocessed beforehand.
std::function<void()> cusparse_neighbor_degrees(CsrArrays const& graph, int algorithm, float* sums);

/// One thread for each arc, at each level. Takes the source.
std::function<void(std::int64_t)> per_edge_bfs(CsrArrays const& graph, std::int32_t* depths);

/// Direction-optimising BFS on a symmetric graph of fewer than 2^32 arcs. Takes the source.
std::function<void(std::int64_t)> cuda_direction_bfs(CsrArrays const& graph, std::int32_t* depths);

/// Top-down BFS as one cooperative kernel, for graphs of low degree. Takes the source.
std::function<void(std::int64_t)> cooperative_bfs(CsrArrays const& graph, std::int32_t* depths);

/// The same in one block, for the narrowest graphs.
std::function<void(std::int64_t)> one_block_bfs(CsrArrays const& graph, std::int32_t* depths);

struct ArcSort {
  std::function<void()> pack;  ///< Makes a key of each edge in both directions. It isn't timed.
  std::function<std::int64_t()> sort;  ///< Returns the number of distinct arcs that aren't loops.
};

/// CUB's sort and unique of an undirected graph's arcs, without making rows of them.
ArcSort cub_sorted_arcs(std::int64_t vertices, std::int64_t edges, std::int32_t const* ends);

/// Rounded cells packed into 32-bit keys, CUB's sort on the bits in use, its unique, and the
/// unpacking. The bounds are found beforehand, and aren't timed. Returns the number of cells.
std::function<std::int64_t()> cub_cells(std::int64_t count, float const* xyz, float voxel,
                                        std::int32_t* cells);

/// Transform to tuples of rounded cells, sort and unique. Returns the number of cells.
std::function<std::int64_t()> thrust_cells(std::int64_t count, float const* xyz, float voxel,
                                           std::int32_t* cells);

/// Bounds, packed keys of as few bits as they allow, CUB's sort of pairs, and its reduce-by-key in
/// float. The pairs' values are the points, or else their indices. Returns the number of cells.
std::function<std::int64_t()> cub_centroids(std::int64_t count, float const* xyz, float voxel,
                                            float origin, bool sorts_points, float* centroids);

/// Counts the other points within `radius` by a cell list: CUB's sort of cell numbers, points
/// gathered as float4, and a thread for each that reads nine runs of cells. The points must lie in
/// the unit cube, so it needn't find their bounds.
std::function<void()> cell_list_counts(std::int64_t count, float const* xyz, float radius,
                                       std::int32_t* counts);

}  // namespace korral::peers
