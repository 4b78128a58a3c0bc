// Folds a function over each query's neighbours: those within a radius, or the k nearest.
#pragma once

#include <korral/core/detail/neighbors/nearest.hpp>
#include <korral/spatial/detail/search_setup.hpp>

namespace korral::spatial::detail {

/// What to do with a query's neighbours. `store` takes the Query and its total.
template <class Total, class Op, class F, class Store>
struct Fold {
  using Value = Total;

  Total identity;
  Op op;
  F f;
  Store store;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(Total& total, Query<T> const& query,
                                       Neighbor<T> const& neighbor) const {
    total = static_cast<Total>(
        op(total, static_cast<Total>(f(query.index, neighbor.index, neighbor.displacement,
                                       neighbor.distance_squared))));
  }
};

template <class Total, class Op, class F, class Store>
Fold<Total, Op, F, Store> make_fold(Total const& identity, Op const& op, F const& f,
                                    Store const& store) {
  return {identity, op, f, store};
}

template <class T, class Fold>
struct FoldWithin {
  static constexpr bool visits_are_costly = true;

  Radii<T> radii;
  Fold fold;

  struct State {
    T reach;
    typename Fold::Value total;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state.reach = radii.reach_for(query);
    state.total = fold.identity;
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const { return state.reach; }
  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& query,
                                         Neighbor<T> const& neighbor) const {
    fold.add(state.total, query, neighbor);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& state, Query<T> const& query) const {
    fold.store(query, state.total);
  }
};

template <class Exec, class T, class Fold>
void fold_within(std::string const& label, Exec const& exec, SearchProblem<T, Exec> const& problem,
                 Radii<T> const& radii, Fold const& fold) {
  search_neighbors(label, exec, problem, FoldWithin<T, Fold>{radii, fold});
}

inline void require_k(std::string_view function, Index k) {
  if (k < 1 || k > most_nearest)
    fail(function, "k is ", k, ", but must be from 1 to ", most_nearest);
}

/// Calls use(batch, table) for one batch of the queries after another, with its k nearest.
template <class Exec, class T, class Use>
void for_each_nearest_batch(std::string const& label, Exec const& exec,
                            SearchProblem<T, Exec> batch, int k, Use const& use,
                            Scratch<Exec> scratch) {
  Index const queries = batch.end;
  Index const size = std::min<Index>(nearest_batch_size(exec, k), padded_slots(queries));
  auto* const entries = scratch.template take<Candidate<T>>(exec, size * k);
  for (Index first = 0; first < queries; first += size) {
    batch.begin = static_cast<int>(first);
    batch.end = static_cast<int>(std::min(first + size, queries));
    NearestTable<T, Exec> const table{entries, batch.begin, k};
    find_nearest(label, exec, batch, table);
    use(batch, table);
  }
}

template <class T, class Exec, class Fold>
struct FoldTableRows {
  SearchProblem<T, Exec> batch;
  NearestTable<T, Exec> table;
  std::int32_t const* slots;
  Fold fold;

  KOKKOS_FUNCTION void operator()(Index row_number) const {
    Query<T> const query = batch.query(batch.begin + static_cast<int>(row_number));
    auto const row = table.row(query.slot);
    typename Fold::Value total = fold.identity;
    for (int rank = 0; rank < table.k; ++rank) {
      Candidate<T> const near = row[rank];
      if (near.index == no_neighbor) break;
      Neighbor<T> neighbor = batch.neighbor(query, slots[near.index]);
      // With these from the table, a function that ignores the displacement loads no point.
      neighbor.index = near.index;
      neighbor.distance_squared = near.distance_squared;
      fold.add(total, query, neighbor);
    }
    fold.store(query, total);
  }
};

/// Each point's slot, by its number.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::int32_t const* slots_of_points(Exec const& exec,
                                                         IndexState<T, Exec> const& index,
                                                         Scratch<Exec>& scratch) {
  auto* const slots = scratch.template take<std::int32_t>(exec, index.size());
  PointStoreFor<T, Exec> const points = index.problem.points;
  backend::for_each_index(
      "korral::spatial::nearest::slots", exec, index.size(), KOKKOS_LAMBDA(Index slot) {
        slots[points[static_cast<int>(slot)].index] = static_cast<std::int32_t>(slot);
      });
  return slots;
}

template <class Exec, class T, class Fold>
void fold_nearest(std::string const& label, Exec const& exec, Queries<T, Exec> const& queries,
                  int k, Fold const& fold, Scratch<Exec> scratch) {
  SearchProblem<T, Exec> const problem = search_problem(exec, queries, T(0), scratch);
  std::int32_t const* const slots = slots_of_points(exec, *queries.impl_index, scratch);
  for_each_nearest_batch(
      label, exec, problem, k,
      [&](SearchProblem<T, Exec> const& batch, NearestTable<T, Exec> const& table) {
        backend::for_each_index(label, exec, batch.end - batch.begin,
                                FoldTableRows<T, Exec, Fold>{batch, table, slots, fold});
      },
      scratch);
}

}  // namespace korral::spatial::detail

namespace korral::detail {

#define KORRAL_IMPL_FIND_NEAREST(T)                                            \
  template void find_nearest(std::string const&, DefaultExecutionSpace const&, \
                             SearchProblem<T, DefaultExecutionSpace>,          \
                             NearestTable<T, DefaultExecutionSpace> const&)

extern KORRAL_IMPL_FIND_NEAREST(float);
extern KORRAL_IMPL_FIND_NEAREST(double);

}  // namespace korral::detail
