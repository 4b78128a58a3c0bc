// Outlier removal: finds the points that aren't unusually far from the others.
// Rusu and others, "Towards 3D point cloud based object maps for household environments", 2008.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/transfer.hpp>
#include <korral/spatial/count_neighbors.hpp>
#include <korral/spatial/detail/folds.hpp>

namespace korral::spatial::detail {

template <class Exec>
using PointNumbers = Kokkos::View<std::int32_t*, typename Exec::memory_space>;

template <class Exec, class Keeps>
KORRAL_HOLDS_LAMBDAS PointNumbers<Exec> kept_points(Exec const& exec, Index count,
                                                    Keeps const& keeps, Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::inliers::select";
  auto const kept = allocate<PointNumbers<Exec>>(label, exec, count);
  std::int32_t* const numbers = kept.data();
  Index const found = select_indices(
      label, exec, count, keeps,
      KOKKOS_LAMBDA(Index i, Index rank) { numbers[rank] = static_cast<std::int32_t>(i); },
      scratch);
  return Kokkos::subview(kept, std::pair<Index, Index>(0, found));
}

/// Sums (value - shift) or its square over the values that are numbers, in an order that is the
/// same on every backend, so that all of them draw the line at the same point.
template <class Exec>
KORRAL_HOLDS_LAMBDAS double sum_in_fixed_order(Exec const& exec, Strided<double> const& values,
                                               double shift, bool squared, Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::statistical_inliers::sum";
  Index const chains = std::min<Index>(values.size, 16411);  // Odd, to spread over a cache's sets.
  auto* const sums = scratch.template take<double>(exec, chains);
  backend::for_each_index(
      label, exec, chains, KOKKOS_LAMBDA(Index chain) {
        double sum = 0;
        for (Index i = chain; i < values.size; i += chains) {
          double const term = values[i] - shift;
          if (!Kokkos::isnan(term)) sum = Kokkos::fma(term, squared ? term : 1.0, sum);
        }
        sums[chain] = sum;
      });
  double total = 0;
  for (double const sum :
       to_host(exec, Kokkos::View<double const*, typename Exec::memory_space>(sums, chains)))
    total += sum;
  return total;
}

struct DistanceToNeighbor {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int /*i*/, int /*j*/, Vector3<T> const& /*d*/,
                                                T distance_squared) const {
    return Kokkos::sqrt(static_cast<double>(distance_squared));
  }
};

struct StoreMeanDistance {
  Strided<double> means;
  double neighbors;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Query<T> const& query, double sum) const {
    means[query.index] =
        query.is_finite() ? sum / neighbors : Kokkos::Experimental::quiet_NaN_v<double>;
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS PointNumbers<Exec> find_statistical_inliers(Exec const& exec,
                                                                 Queries<T, Exec> const& queries,
                                                                 int k, double std_ratio,
                                                                 Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::statistical_inliers::distances";
  Index const count = queries.size();
  Index const finite = queries.impl_index->finite();
  if (finite == 0) return allocate<PointNumbers<Exec>>(label, exec, 0);
  Strided<double> const means{scratch.template take<double>(exec, count), count};
  auto const neighbors = static_cast<double>(std::clamp<Index>(finite - 1, 1, k));
  fold_nearest(label, exec, queries, k,
               make_fold(0.0, Plus{}, DistanceToNeighbor{}, StoreMeanDistance{means, neighbors}),
               scratch);

  // Measured from the least, equal distances have exactly that mean, and a lattice is kept whole.
  constexpr double far = Kokkos::Experimental::infinity_v<double>;
  auto* const least = scratch.template take<double>(exec, 1);
  reduce_indices(
      label, exec, count, far, Min{},
      KOKKOS_LAMBDA(Index i)->double { return Kokkos::isnan(means[i]) ? far : means[i]; }, least,
      scratch);
  double const base = read_back(label, exec, least);
  double const mean =
      base + sum_in_fixed_order(exec, means, base, false, scratch) / static_cast<double>(finite);
  double const variance = sum_in_fixed_order(exec, means, mean, true, scratch) /
                          static_cast<double>(std::max<Index>(finite - 1, 1));
  if (!std::isfinite(variance)) {
    fail("korral::spatial::statistical_inliers",
         "some points are so far apart that their squared distance overflows");
  }
  double const limit = std::fma(std_ratio, std::sqrt(variance), mean);
  return kept_points(exec, count, KOKKOS_LAMBDA(Index i) { return means[i] <= limit; }, scratch);
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS PointNumbers<Exec> find_radius_inliers(Exec const& exec,
                                                            Queries<T, Exec> const& queries,
                                                            Radii<T> const& radii,
                                                            std::int32_t min_neighbors,
                                                            Scratch<Exec> scratch) {
  Index const count = queries.size();
  Strided<std::int32_t> const counts{scratch.template take<std::int32_t>(exec, count), count};
  count_within(exec, search_problem(exec, queries, radii.largest, scratch), radii,
               CountRequest{counts, false, min_neighbors});
  return kept_points(
      exec, count, KOKKOS_LAMBDA(Index i) { return counts[i] >= min_neighbors; }, scratch);
}

#define KORRAL_IMPL_FIND_INLIERS(T, function, ...)                                         \
  template PointNumbers<DefaultExecutionSpace> function(                                   \
      DefaultExecutionSpace const&, Queries<T, DefaultExecutionSpace> const&, __VA_ARGS__, \
      Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_FIND_INLIERS(float, find_statistical_inliers, int, double);
extern KORRAL_IMPL_FIND_INLIERS(double, find_statistical_inliers, int, double);
extern KORRAL_IMPL_FIND_INLIERS(float, find_radius_inliers, Radii<float> const&, std::int32_t);
extern KORRAL_IMPL_FIND_INLIERS(double, find_radius_inliers, Radii<double> const&, std::int32_t);

}  // namespace korral::spatial::detail

namespace korral::spatial {

/// The numbers, ascending, of the finite points whose mean distance to their `k` nearest is at most
/// `std_ratio` sample standard deviations above the mean of all points. `korral::gather` picks
/// them out of any array. Fences.
template <class Exec, class Where>
auto statistical_inliers(Exec const& exec, Where const& index, Index k, double std_ratio,
                         OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::IsOwnIndex<Exec, Where>>) {
    char const* const name = "korral::spatial::statistical_inliers";
    detail::require_k(name, k);
    if (!std::isfinite(std_ratio))
      detail::fail(name, "std_ratio is ", std_ratio, ", but must be finite");
    return detail::find_statistical_inliers(exec, detail::queries_of(index), static_cast<int>(k),
                                            std_ratio, workspace);
  } else {
    return detail::Rejected{};
  }
}

/// The numbers, ascending, of the points that have at least `min_neighbors` others within `radius`.
/// `index` and `radius` are as for neighbor_reduce. Fences.
template <class Exec, class Where, class Radius>
auto radius_inliers(Exec const& exec, Where const& index, Radius const& radius, Index min_neighbors,
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputSearch<Exec, Where, Radius>>) {
    char const* const name = "korral::spatial::radius_inliers";
    if (min_neighbors < 1)
      detail::fail(name, "min_neighbors is ", min_neighbors, ", but must be at least 1");
    auto const queries = detail::queries_of(index);
    auto const radii = detail::checked_radii(name, exec, queries, radius, workspace);
    return detail::find_radius_inliers(
        exec, queries, radii,
        static_cast<std::int32_t>(std::min(min_neighbors, detail::most_points + 1)), workspace);
  } else {
    return detail::Rejected{};
  }
}

KORRAL_IMPL_USAGE(statistical_inliers, "statistical_inliers(exec, index, k, std_ratio)");
KORRAL_IMPL_USAGE(radius_inliers, "radius_inliers(exec, index, radius, min_neighbors)");

}  // namespace korral::spatial
