// all_pairs with a cutoff. The sources are copied into the index's order, so a CPU takes a run of
// them in one SIMD vector, and drops the lanes that are out of reach.
#pragma once

#include <korral/core/detail/pairs/simd_arrays.hpp>
#include <korral/spatial/detail/search_setup.hpp>

namespace korral::spatial::detail {

template <class Pair, class Target, class Source, class Real = typename Target::value_type>
inline constexpr bool takes_displacement =
    std::is_invocable_v<Pair const&, Target const&, Source const&, Vector3<Real> const&,
                        Real const&>;

/// Gives both forms of a pair function the longer one.
template <class Pair, bool TakesDisplacement>
struct PairCall {
  Pair pair;

  template <class Target, class Source, class Real>
    requires(TakesDisplacement ? takes_displacement<Pair, Target, Source> : true)
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Target const& target, Source const& source,
                                              Vector3<Real> const& displacement,
                                              Real const& distance_squared) const {
    if constexpr (TakesDisplacement) {
      return pair(target, source, displacement, distance_squared);
    } else {
      return pair(target, source);
    }
  }
};

template <class T, class LoadTarget, class LoadSource, class Pair>
struct PairTypes {
  using Target = ReturnedBy<LoadTarget, Index>;
  using Source = ReturnedBy<LoadSource, Index>;
  static constexpr bool is_long = takes_displacement<Pair, Target, Source>;
  using Call = PairCall<Pair, is_long>;

  template <class Real, class Array>
  using Like = Kokkos::Array<Real, Array::size()>;

  template <class Real>
  static constexpr bool works_on() {
    if constexpr (is_long) {
      return takes_displacement<Pair, Like<Real, Target>, Like<Real, Source>>;
    } else {
      return std::is_invocable_v<Pair const&, Like<Real, Target> const&, Like<Real, Source> const&>;
    }
  }
};

template <class T, class Array>
struct HoldsRealsOf {
  static constexpr bool value =
      is_real_array<Array> && std::is_same_v<typename Array::value_type, T>;
  static_assert(value,
                "korral::spatial::pairs_within: target, source and pair must each return a "
                "Kokkos::Array in the index's precision");
};

template <class T, class Types, class Store>
struct SumsPairs {
  using Sum = ReturnedBy<typename Types::Call, typename Types::Target const&,
                         typename Types::Source const&, Vector3<T> const&, T const&>;
  static constexpr bool value = accepts<HoldsRealsOf<T, Sum>, Callable<Store, Index, Sum>>;
};

template <class T, class Types>
struct IsPairCall {
  static constexpr bool value = Types::template works_on<T>();
  static_assert(value,
                "korral::spatial::pairs_within: pair must take (target, source), or (target, "
                "source, displacement, distance_squared)");
};

template <class Where, class LoadTarget, class LoadSource, class Pair, class Store>
struct IsCutoffProblem
    : All<Callable<LoadTarget, Index>, IsRealArray<ReturnedBy<LoadTarget, Index>>,
          Callable<LoadSource, Index>, IsRealArray<ReturnedBy<LoadSource, Index>>,
          HoldsRealsOf<typename Where::Real, ReturnedBy<LoadTarget, Index>>,
          HoldsRealsOf<typename Where::Real, ReturnedBy<LoadSource, Index>>,
          IsPairCall<typename Where::Real,
                     PairTypes<typename Where::Real, LoadTarget, LoadSource, Pair>>,
          SumsPairs<typename Where::Real,
                    PairTypes<typename Where::Real, LoadTarget, LoadSource, Pair>, Store>> {};

template <class Types, class T>
void require_displacement(std::string_view function, Metric<T> const& metric) {
  if (!Types::is_long && metric.is_periodic) {
    fail(function,
         "in a periodic box, pair must take the displacement: (target, source, "
         "displacement, distance_squared)");
  }
}

/// What both schedules do, with `Real` the type that the sums are kept in.
template <class T, class Real, class Types, class LoadTarget, class Store>
struct SumPairs {
  using Sum = typename SumsPairs<T, Types, Store>::Sum;

  Radii<T> radii;
  LoadTarget target;
  typename Types::Call pair;
  Store store;

  struct State {
    typename Types::template Like<Real, Sum> sum;
    typename Types::Target target;
    T reach;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    for (std::size_t c = 0; c < Sum::size(); ++c) state.sum[c] = Real(T(0));
    state.target = target(Index{query.index});
    state.reach = radii.reach_for(query);
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const { return state.reach; }
};

template <class T, class Types, class LoadTarget, class Store>
struct SumPairsSingly : SumPairs<T, T, Types, LoadTarget, Store> {
  using State = typename SumPairs<T, T, Types, LoadTarget, Store>::State;
  static constexpr bool visits_are_costly = true;

  Packed<T, Types::Source::size()> const* sources;

  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& /*query*/,
                                         Neighbor<T> const& neighbor) const {
    auto const source = sources[neighbor.slot];
    add_to(state.sum, this->pair(state.target, source.values, neighbor.displacement,
                                 neighbor.distance_squared));
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& state, Query<T> const& query) const {
    this->store(Index{query.index}, state.sum);
  }
};

template <class T, class Exec, class Types, class LoadTarget, class Store>
struct SumPairsInLanes : SumPairs<T, backend::Lanes<T>, Types, LoadTarget, Store> {
  using Real = backend::Lanes<T>;
  using Base = SumPairs<T, Real, Types, LoadTarget, Store>;
  using State = typename Base::State;

  Metric<T> metric;
  PointStoreFor<T, Exec> points;
  T const* sources;  ///< One padded array after another.
  Index slots;

  void visit_hits(State& state, Query<T> const& query, Hits hits) const {
    constexpr int width = backend::lane_count<Real>();
    auto const targets =
        make_array<Types::Target::size()>([&](std::size_t c) { return Real(state.target[c]); });
    for (; hits.bits != 0; hits.bits >>= width, hits.first += width) {
      // A vector starts at a hit, so that few are needed. Slots past the end are padding.
      int const gap = Kokkos::Experimental::countr_zero_builtin(hits.bits);
      hits = {hits.first + gap, hits.bits >> gap};
      Vector3<Real> const displacement = metric.displacement(
          in_every_lane<Real>(query.position), points.template lanes<Real>(hits.first));
      auto const terms =
          this->pair(targets, make_array<Types::Source::size()>([&](std::size_t c) {
                       return backend::load_lanes<Real>(sources + c * slots + hits.first);
                     }),
                     displacement, length_squared(displacement));
      for (std::size_t c = 0; c < terms.size(); ++c)
        state.sum[c] = state.sum[c] + backend::only_lanes(hits.bits, terms[c]);
    }
  }

  void finish(State const& state, Query<T> const& query) const {
    this->store(Index{query.index}, make_array<Base::Sum::size()>([&](std::size_t c) {
                  return backend::lane_sum(state.sum[c]);
                }));
  }
};

/// Number c of the source in a slot goes to sorted[slot * slot_stride + c * number_stride].
template <class T, class Exec, class LoadSource>
struct SortSources {
  PointStoreFor<T, Exec> points;
  Index finite;
  LoadSource source;
  T* sorted;
  Index slot_stride;
  Index number_stride;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    ResultOf<LoadSource, Index> values{};
    if (slot < finite) values = source(Index{points[static_cast<int>(slot)].index});
    for (std::size_t c = 0; c < values.size(); ++c)
      sorted[slot * slot_stride + static_cast<Index>(c) * number_stride] = values[c];
  }
};

}  // namespace korral::spatial::detail

namespace korral::spatial {

/// For each point i, sums pair(target(i), source(j)) over the other points j within `radius`, and
/// calls store(i, sum).
///
/// The functions are those of all_pairs, in the index's precision, and a `pair` that is a template
/// gets SIMD on a CPU. It may take two more arguments, (displacement, distance_squared), as it must
/// in a periodic box. `index` and `radius` are as for neighbor_reduce, and so is fencing.
template <class Exec, class Where, class Radius, class LoadTarget, class LoadSource, class Pair,
          class Store>
void pairs_within(std::string const& label, Exec const& exec, Where const& index,
                  Radius const& radius, LoadTarget const& target, LoadSource const& source,
                  Pair const& pair, Store const& store, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::InputSearch<Exec, Where, Radius>,
                    detail::IsCutoffProblem<Where, LoadTarget, LoadSource, Pair, Store>>) {
    using T = typename Where::Real;
    using Types = detail::PairTypes<T, LoadTarget, LoadSource, Pair>;
    char const* const name = "korral::spatial::pairs_within";
    auto const queries = detail::queries_of(index);
    detail::require_displacement<Types>(name, queries.impl_index->problem.metric);
    auto const radii = detail::checked_radii(name, exec, queries, radius, workspace);
    auto const problem = detail::search_problem(exec, queries, radii.largest, workspace);

    using Source = detail::Packed<T, Types::Source::size()>;
    Index const slots = detail::padded_slots(problem.tree.points);
    auto* const sources = workspace.template take<Source>(exec, slots);
    auto* const numbers = reinterpret_cast<T*>(sources);
    auto const sort_sources = [&](Index slot_stride, Index number_stride) {
      backend::for_each_index(
          label, exec, slots,
          detail::SortSources<T, Exec, LoadSource>{problem.points, problem.tree.points, source,
                                                   numbers, slot_stride, number_stride});
    };
    if constexpr (simd_width<T, Exec> > 1 && Types::template works_on<backend::Lanes<T>>()) {
      sort_sources(1, slots);
      detail::search_neighbors(
          label, exec, problem,
          detail::SumPairsInLanes<T, Exec, Types, LoadTarget, Store>{
              {radii, target, {pair}, store}, problem.metric, problem.points, numbers, slots});
    } else {
      sort_sources(sizeof(Source) / sizeof(T), 1);
      detail::search_neighbors(label, exec, problem,
                               detail::SumPairsSingly<T, Types, LoadTarget, Store>{
                                   {radii, target, {pair}, store}, sources});
    }
  }
}

KORRAL_IMPL_USAGE(pairs_within,
                  "pairs_within(label, exec, index, radius, target, source, pair, store)");

}  // namespace korral::spatial
