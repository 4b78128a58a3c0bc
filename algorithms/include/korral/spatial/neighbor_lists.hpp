// Each point's neighbours as a graph, on which korral::graph's algorithms run.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/sort_segments.hpp>
#include <korral/core/detail/sorting/sort_short_segments.hpp>
#include <korral/graph/csr.hpp>
#include <korral/spatial/count_neighbors.hpp>
#include <korral/spatial/neighbor_reduce.hpp>

namespace korral::spatial {

struct ListOptions {
  /// Also gives each neighbour's distance.
  bool distances = false;
  /// Lists a pair once, in the row of its lower point. For neighbors_within with one radius, among
  /// the index's own points.
  bool half = false;
};

template <class T, class Space = DefaultExecutionSpace::memory_space>
struct NeighborList {
  /// Row i has the neighbours of point i. With `index.at(points)` the rows and their entries number
  /// different sets, so use its arrays, and no graph algorithm.
  graph::Csr<std::int32_t, std::int64_t, Space> graph;
  /// One for each arc, if they were asked for.
  Kokkos::View<T*, Space> distances;
};

namespace detail {

template <class T, class Exec>
using ListFor = NeighborList<T, typename Exec::memory_space>;

template <class T>
struct ListArrays {
  std::int64_t const* offsets;
  std::int32_t* neighbors;
  T* distances;  ///< May be null.

  KOKKOS_FORCEINLINE_FUNCTION void set(Index arc, std::int32_t index, T distance_squared) const {
    neighbors[arc] = index;
    if (distances != nullptr) distances[arc] = Kokkos::sqrt(distance_squared);
  }
};

template <class T>
struct FillRows {
  static constexpr bool visits_are_costly = true;

  Radii<T> radii;
  ListArrays<T> list;
  bool half;

  struct State {
    Index arc;
    T reach;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state = {list.offsets[query.index], radii.reach_for(query)};
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const { return state.reach; }
  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& query,
                                         Neighbor<T> const& neighbor) const {
    if (!half || neighbor.index > query.index)
      list.set(state.arc++, neighbor.index, neighbor.distance_squared);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& /*state*/, Query<T> const& /*query*/) const {
  }
};

struct IsHigher {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t operator()(int i, int j, Vector3<T> const& /*d*/,
                                                      T /*distance_squared*/) const {
    return j > i ? 1 : 0;
  }
};

template <class Exec>
using Offsets = Kokkos::View<std::int64_t*, typename Exec::memory_space>;

/// Fills `offsets` from the rows' lengths, and returns their sum. Fences.
template <class Exec>
KORRAL_HOLDS_LAMBDAS Index sum_lengths(Exec const& exec, std::int32_t const* lengths,
                                       Offsets<Exec> const& offsets, Scratch<Exec>& scratch) {
  std::string const label = "korral::spatial::list::offsets";
  Index const rows = static_cast<Index>(offsets.size()) - 1;
  std::int64_t* const starts = offsets.data();
  scan_indices<std::int64_t>(
      label, exec, rows + 1,
      KOKKOS_LAMBDA(Index i)->std::int64_t { return i < rows ? lengths[i] : 0; }, Plus{},
      KOKKOS_LAMBDA(Index i, std::int64_t before, std::int64_t) { starts[i] = before; }, scratch);
  return read_back(label, exec, starts + rows);
}

template <class T, class Exec>
void require_room(char const* function, Exec const& exec, Index arcs, ListOptions const& options) {
  double const bytes =
      static_cast<double>(arcs) * (sizeof(std::int32_t) + (options.distances ? sizeof(T) : 0));
  double const installed = backend::installed_memory(exec);
  if (bytes <= installed) return;
  auto const gigabytes = [](double size) { return std::ceil(size / 1e8) / 10; };
  throw MemoryError(concat(function, ": a list of ", arcs, " neighbours needs ", gigabytes(bytes),
                           " GB, but there are ", gigabytes(installed),
                           " GB; ask for fewer, or use a reduction, which stores none"));
}

/// A list with those offsets, and its arrays for a kernel to fill.
template <class T, class Exec>
std::pair<ListFor<T, Exec>, ListArrays<T>> allocate_list(Exec const& exec,
                                                         Offsets<Exec> const& offsets, Index arcs,
                                                         ListOptions const& options,
                                                         graph::Structure const& structure) {
  using Space = typename Exec::memory_space;
  auto const neighbors =
      allocate<Kokkos::View<std::int32_t*, Space>>("korral::spatial::list::neighbors", exec, arcs);
  Kokkos::View<T*, Space> distances;
  if (options.distances)
    distances = allocate<Kokkos::View<T*, Space>>("korral::spatial::list::distances", exec, arcs);
  return {{{offsets, neighbors, structure}, distances},
          {offsets.data(), neighbors.data(), distances.data()}};
}

/// Puts each row in ascending order, and `values` with it.
template <class Exec, class T, class Value>
KORRAL_HOLDS_LAMBDAS void sort_rows(Exec const& exec, Index rows, Index arcs,
                                    ListArrays<T> const& list, Value* values, Index points,
                                    Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::neighbors_within::sort";
  SegmentedItems<std::int64_t, std::int32_t, Value> const all{
      rows, arcs, list.offsets, bits_for(points), list.neighbors, values};
  auto* const longest = scratch.template take<Index>(exec, 1);
  reduce_indices(
      label, exec, rows, Index{0}, Max{},
      KOKKOS_LAMBDA(Index i)->Index { return list.offsets[i + 1] - list.offsets[i]; }, longest,
      scratch);
  if (read_back(label, exec, longest) <= longest_short_segment) {
    sort_short_segments(label, exec, all);
  } else {
    sort_segments(label, exec, all, false, scratch);
  }
}

template <class Exec, class T>
ListFor<T, Exec> list_within(Exec const& exec, Queries<T, Exec> const& queries,
                             Radii<T> const& radii, ListOptions const& options,
                             Scratch<Exec> scratch) {
  char const* const name = "korral::spatial::neighbors_within";
  bool const is_own = !queries.impl_owner;
  bool const is_mutual = is_own && !radii.is_per_point();
  if (options.half && !is_mutual)
    fail(name, "a half list needs one radius, and the index's own points");
  auto const problem = search_problem(exec, queries, radii.largest, scratch);
  Index const rows = queries.size();
  auto const offsets = allocate<Offsets<Exec>>("korral::spatial::list::offsets", exec, rows + 1);
  Strided<std::int32_t> const lengths{scratch.template take<std::int32_t>(exec, rows), rows};

  // The full count comes first even for a half list, since it is quick however many pairs it finds.
  count_within(exec, problem, radii, CountRequest{lengths});
  Index const arcs = sum_lengths(exec, lengths.data, offsets, scratch) / (options.half ? 2 : 1);
  require_room<T>(name, exec, arcs, options);
  graph::Structure structure;
  structure.symmetric = is_mutual && !options.half;
  structure.sorted = true;
  structure.simple = is_own;
  auto const [list, arrays] = allocate_list<T>(exec, offsets, arcs, options, structure);
  std::string const label = std::string(name) + "::fill";
  if (options.half) {
    fold_within(label, exec, problem, radii,
                make_fold(0, Plus{}, IsHigher{}, StoreInArray<std::int32_t>{lengths}));
    sum_lengths(exec, lengths.data, offsets, scratch);
  }
  search_neighbors(label, exec, problem, FillRows<T>{radii, arrays, options.half});

  if (options.distances) {
    sort_rows(exec, rows, arcs, arrays, arrays.distances, queries.impl_index->size(), scratch);
  } else {
    sort_rows(exec, rows, arcs, arrays, static_cast<NoValue*>(nullptr), queries.impl_index->size(),
              scratch);
  }
  exec.fence(label);
  return list;
}

/// Copies a batch's table into the rows. Neighbouring GPU threads write the same row.
template <class T, class Exec>
struct CopyTable {
  static constexpr int threads_per_row = backend::Traits<Exec>::is_gpu ? 8 : 1;

  PointStoreFor<T, Exec> queries;
  NearestTable<T, Exec> table;
  ListArrays<T> list;
  int length;  ///< Of every finite query's row.
  bool are_all_finite;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    int const slot = table.first_slot + static_cast<int>(thread / threads_per_row);
    IndexedPoint<T> const query = queries[slot];
    if (Kokkos::isnan(query.position.x)) return;
    Index const first = are_all_finite ? Index{query.index} * length : list.offsets[query.index];
    auto const row = table.row(slot);
    for (auto rank = static_cast<int>(thread % threads_per_row); rank < length;
         rank += threads_per_row) {
      Candidate<T> const near = row[rank];
      list.set(first + rank, near.index, near.distance_squared);
    }
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS ListFor<T, Exec> list_nearest(Exec const& exec,
                                                   Queries<T, Exec> const& queries, int k,
                                                   ListOptions const& options,
                                                   Scratch<Exec> scratch) {
  char const* const name = "korral::spatial::nearest_neighbors";
  std::string const label = std::string(name) + "::search";
  if (options.half) fail(name, "there is no half list of the nearest, which need not be mutual");
  bool const is_own = !queries.impl_owner;
  Index const rows = queries.size();
  Index const finite = queries.impl_index->finite();
  auto const length = static_cast<int>(std::clamp<Index>(finite - (is_own ? 1 : 0), 0, k));
  require_room<T>(name, exec, (is_own ? finite : rows) * length, options);

  SearchProblem<T, Exec> const problem = search_problem(exec, queries, T(0), scratch);
  PointStoreFor<T, Exec> const points = problem.queries;
  auto const offsets = allocate<Offsets<Exec>>("korral::spatial::list::offsets", exec, rows + 1);
  Index arcs = rows * length;
  bool const are_all_finite = is_own && finite == rows;
  if (are_all_finite) {
    std::int64_t* const starts = offsets.data();
    backend::for_each_index(
        label, exec, rows + 1, KOKKOS_LAMBDA(Index i) { starts[i] = i * length; });
  } else {
    auto* const lengths = scratch.template take<std::int32_t>(exec, rows);
    backend::for_each_index(
        label, exec, rows, KOKKOS_LAMBDA(Index slot) {
          IndexedPoint<T> const query = points[static_cast<int>(slot)];
          lengths[query.index] = Kokkos::isnan(query.position.x) ? 0 : length;
        });
    arcs = sum_lengths(exec, lengths, offsets, scratch);
  }
  graph::Structure structure;
  structure.simple = is_own;
  auto const made = allocate_list<T>(exec, offsets, arcs, options, structure);
  using Copy = CopyTable<T, Exec>;
  for_each_nearest_batch(
      label, exec, problem, k,
      [&](SearchProblem<T, Exec> const& batch, NearestTable<T, Exec> const& table) {
        backend::for_each_index(std::string(name) + "::copy", exec,
                                Index{batch.end - batch.begin} * Copy::threads_per_row,
                                Copy{points, table, made.second, length, are_all_finite});
      },
      scratch);
  exec.fence(label);
  return made.first;
}

#define KORRAL_IMPL_LIST(T, function, Size)                                         \
  template ListFor<T, DefaultExecutionSpace> function(                              \
      DefaultExecutionSpace const&, Queries<T, DefaultExecutionSpace> const&, Size, \
      ListOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_LIST(float, list_within, Radii<float> const&);
extern KORRAL_IMPL_LIST(double, list_within, Radii<double> const&);
extern KORRAL_IMPL_LIST(float, list_nearest, int);
extern KORRAL_IMPL_LIST(double, list_nearest, int);

}  // namespace detail

/// Lists the other points within `radius` of each point, in ascending order. `index` and `radius`
/// are as for neighbor_reduce. A list that can't fit is a MemoryError that names its size. Fences.
template <class Exec, class Where, class Radius>
auto neighbors_within(Exec const& exec, Where const& index, Radius const& radius,
                      ListOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputSearch<Exec, Where, Radius>>) {
    auto const queries = detail::queries_of(index);
    auto const radii = detail::checked_radii("korral::spatial::neighbors_within", exec, queries,
                                             radius, workspace);
    return detail::list_within(exec, queries, radii, options, workspace);
  } else {
    return detail::Rejected{};
  }
}

/// Lists the `k` nearest other points of each point, for k up to 256, or all if there are fewer.
/// They come nearest first, and the lower number first at the same distance. Fences.
template <class Exec, class Where>
auto nearest_neighbors(Exec const& exec, Where const& index, Index k,
                       ListOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputIndex<Exec, Where>>) {
    detail::require_k("korral::spatial::nearest_neighbors", k);
    return detail::list_nearest(exec, detail::queries_of(index), static_cast<int>(k), options,
                                workspace);
  } else {
    return detail::Rejected{};
  }
}

KORRAL_IMPL_USAGE(neighbors_within, "neighbors_within(exec, index, radius[, options])");
KORRAL_IMPL_USAGE(nearest_neighbors, "nearest_neighbors(exec, index, k[, options])");

}  // namespace korral::spatial
