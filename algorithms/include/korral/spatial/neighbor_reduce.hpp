// Reduces a user's function over each point's neighbours, without storing who they are.
#pragma once

#include <korral/spatial/detail/folds.hpp>

namespace korral::spatial::detail {

template <class T, class F>
using NeighborValue = ReturnedBy<F, std::int32_t, std::int32_t, Vector3<T> const&, T>;

template <class Exec, class Total, class Result>
using TakesTotals = std::conditional_t<Kokkos::is_view_v<Result>, OutputArray<Exec, Result>,
                                       Callable<Result, Index, Total const&>>;

template <class Exec, class Where, class Identity, class Op, class F, class Result,
          class T = typename Where::Real>
struct FoldsNeighborsIn
    : All<Callable<F, std::int32_t, std::int32_t, Vector3<T> const&, T>,
          HasResult<NeighborValue<T, F>>, Reduces<Op, Identity, NeighborValue<T, F>>,
          TakesTotals<Exec, Accumulator<Identity, NeighborValue<T, F>>, Result>> {};

/// Named without a look into `Where`, which an earlier rule may have refused.
template <class... Arguments>
struct FoldsNeighbors : FoldsNeighborsIn<Arguments...> {};

template <class Out>
struct StoreInArray {
  Strided<Out> out;

  template <class T, class Total>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Query<T> const& query, Total const& total) const {
    out[query.index] = static_cast<Out>(total);
  }
};

template <class Result>
struct StoreByCall {
  Result result;

  template <class T, class Total>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Query<T> const& query, Total const& total) const {
    result(Index{query.index}, total);
  }
};

/// It adds in the wider of the function's type and the result's.
template <class Exec, class T, class Identity, class Op, class F, class Result>
auto users_fold(char const* function, Index queries, Identity const& identity, Op const& op,
                F const& f, Result const& result) {
  using Total = Accumulator<Identity, NeighborValue<T, F>>;
  if constexpr (Kokkos::is_view_v<Result>) {
    using Out = typename Result::non_const_value_type;
    auto const out = writable<Exec>(result);
    require_size(function, "result", out.size, queries);
    return make_fold(static_cast<Accumulator<Total, Out>>(identity), op, f, StoreInArray<Out>{out});
  } else {
    return make_fold(static_cast<Total>(identity), op, f, StoreByCall<Result>{result});
  }
}

}  // namespace korral::spatial::detail

namespace korral::spatial {

/// For each point i, reduces f(i, j, displacement, distance_squared) over the other points j within
/// `radius`, starting from `identity`.
///
/// `displacement` is a Vector3 from i to the nearest image of j. `radius` is a number, or a View
/// with one for each i. `op` must be associative and commutative. `result` is a View with an entry
/// for each i, or a function (i, total). With `index.at(points)` in place of `index`, i runs over
/// those points. Results repeat bit for bit with any number of threads. Doesn't fence, unless there
/// are many radii or other points.
template <class Exec, class Where, class Radius, class Identity, class Op, class F, class Result>
void neighbor_reduce(std::string const& label, Exec const& exec, Where const& index,
                     Radius const& radius, Identity const& identity, Op const& op, F const& f,
                     Result const& result, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputSearch<Exec, Where, Radius>,
                                detail::FoldsNeighbors<Exec, Where, Identity, Op, F, Result>>) {
    char const* const name = "korral::spatial::neighbor_reduce";
    auto const queries = detail::queries_of(index);
    auto const fold = detail::users_fold<Exec, typename Where::Real>(name, queries.size(), identity,
                                                                     op, f, result);
    auto const radii = detail::checked_radii(name, exec, queries, radius, workspace);
    detail::fold_within(
        label, exec, detail::search_problem(exec, queries, radii.largest, workspace), radii, fold);
  }
}

/// The same over the `k` nearest other points, for k up to 256. They come nearest first, and the
/// lower j first at the same distance, so `op` need not be commutative.
template <class Exec, class Where, class Identity, class Op, class F, class Result>
void nearest_reduce(std::string const& label, Exec const& exec, Where const& index, Index k,
                    Identity const& identity, Op const& op, F const& f, Result const& result,
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputIndex<Exec, Where>,
                                detail::FoldsNeighbors<Exec, Where, Identity, Op, F, Result>>) {
    char const* const name = "korral::spatial::nearest_reduce";
    detail::require_k(name, k);
    auto const queries = detail::queries_of(index);
    detail::fold_nearest(label, exec, queries, static_cast<int>(k),
                         detail::users_fold<Exec, typename Where::Real>(name, queries.size(),
                                                                        identity, op, f, result),
                         workspace);
  }
}

KORRAL_IMPL_USAGE(neighbor_reduce,
                  "neighbor_reduce(label, exec, index, radius, identity, op, f, result)");
KORRAL_IMPL_USAGE(nearest_reduce, "nearest_reduce(label, exec, index, k, identity, op, f, result)");

}  // namespace korral::spatial
