// Evaluates a short-range pair force: keeps its Verlet list current and, across ranks, fetches the
// bodies of this rank's domain and halo. All but the user's two kernels comes compiled.
#pragma once

#include <korral/particles/detail/force_terms.hpp>
#include <korral/spatial/verlet_list.hpp>

namespace korral::particles::detail {

/// Writes a body's sums: the force, and if they are wanted the energy and the virial of its pairs.
template <class T>
struct StorePairSums {
  Fields<T> fields;
  Strided<T> virials;
  Strided<T const> masses;  ///< Empty if they are another rank's, which then divides by them.

  template <std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Kokkos::Array<T, N> const& sums) const {
    T const per_mass = masses.size == 0 ? T(1) : 1 / masses[i];
    fields.accelerations.set(i, Vector3<T>{sums[0], sums[1], sums[2]} * per_mass);
    if constexpr (N > 3) {
      fields.potentials[i] = sums[3] * per_mass;
      virials[i] = masses.size == 0 ? sums[4] : sums[4] / 2;
    }
  }
};

/// Each body's properties, `stride` numbers after the one before's.
template <class T>
struct PropertyRows {
  T* first;
  Index stride;
};

template <class Exec, class T>
struct PairState {
  spatial::detail::VerletState<T, Exec> list;
  std::shared_ptr<PairExchange<Exec, T>> exchange;  ///< Null on one rank.
  std::int64_t const* ids = nullptr;                ///< Those that the list was sorted by.

  Index properties = 0;
  /// Its last argument is the number of this rank's first body.
  std::function<void(Exec const&, Evaluation<T> const&, PropertyRows<T>, Index)> load;
  std::function<void(Exec const&, spatial::detail::VerletState<T, Exec> const&, PropertyRows<T>,
                     StorePairSums<T> const&, Scratch<Exec>)>
      sum;
};

/// Builds the list, with each row in the order of `ids`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void build_by_ids(Exec const& exec, Triples<T const> const& positions,
                                       Index rows, std::int64_t const* ids,
                                       spatial::detail::VerletState<T, Exec>& list,
                                       Scratch<Exec> scratch) {
  std::string const label = "korral::particles::pair_force::ids";
  Index const count = positions.size();
  auto* const keys = scratch.template take<std::int32_t>(exec, count);
  Scratch<Exec> sorting = scratch;
  auto sorted = take_double_buffer<std::uint64_t>(exec, count, sorting);
  auto order = take_double_buffer<std::uint32_t>(exec, count, sorting);
  std::uint64_t const greatest = korral::transform_reduce(
      label, exec, 0, count, std::uint64_t{0}, Max{},
      KOKKOS_LAMBDA(Index i) {
        order.current[i] = static_cast<std::uint32_t>(i);
        return sorted.current[i] = static_cast<std::uint64_t>(ids[i]);
      },
      sorting);
  radix_sort(label, exec, count, {0, bits_for(greatest)}, sorting, sorted, order);
  backend::for_each_index(
      label, exec, count,
      KOKKOS_LAMBDA(Index k) { keys[order.current[k]] = static_cast<std::int32_t>(k); });
  spatial::detail::build_list(exec, {positions}, {rows, keys}, list, sorting);
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_pairs_on_ranks(Exec const& exec, PairState<Exec, T>& state,
                                             Evaluation<T> const& wanted, Index first_body,
                                             Scratch<Exec> scratch) {
  std::string const label = "korral::particles::pair_force::";
  PairExchange<Exec, T>& exchange = *state.exchange;
  Index const count = wanted.size();
  Index const width = 3 + state.properties;
  T* const own = scratch.template take<T>(exec, (count + 1) * width);
  backend::for_each_index(
      label + "pack", exec, count, KOKKOS_LAMBDA(Index i) {
        Vector3<T> const x = wanted.bodies.positions[i];
        own[i * width] = x.x;
        own[i * width + 1] = x.y;
        own[i * width + 2] = x.z;
      });
  state.load(exec, wanted, {own + 3, width}, first_body);

  T* rows = nullptr;
  auto const fetch = [&] {
    rows = exchange.fetch(exec, own, width, scratch);
    Index const size = exchange.size();
    return Triples<T const>{{rows, size, width}, {rows + 1, size, width}, {rows + 2, size, width}};
  };
  if (exchange.any(!state.list.is_built || exchange.sent() != count) ||
      exchange.any(!spatial::detail::follow_points(exec, {fetch()}, state.list))) {
    state.list.is_built = false;
    exchange.plan(exec, wanted.bodies.positions, scratch);
    Triples<T const> const positions = fetch();
    Scratch<Exec> building = scratch;
    auto* const ids = building.template take<std::int64_t>(exec, count);
    backend::for_each_index(
        label + "ids", exec, count,
        KOKKOS_LAMBDA(Index i) { ids[i] = wanted.ids.size == 0 ? first_body + i : wanted.ids[i]; });
    std::int64_t const* const fetched = exchange.fetch_ids(exec, ids, building);
    build_by_ids(exec, positions, exchange.owned(), fetched, state.list, building);
  }

  Index const results = wanted.has_energies ? 5 : 3;
  Index const owned = exchange.owned();
  T* const sums = scratch.template take<T>(exec, (owned + 1) * 5);
  auto const column = [&](int c) { return Strided<T>{sums + c, c < results ? owned : 0, results}; };
  state.sum(exec, state.list, {rows + 3, width},
            {{{column(0), column(1), column(2)}, column(3)}, column(4), {}}, scratch);
  T* const returned = scratch.template take<T>(exec, count * results);
  exchange.give_back(exec, sums, results, returned, scratch);
  StorePairSums<T> const store{wanted.fields, wanted.virials, wanted.bodies.masses};
  backend::for_each_index(
      label + "unpack", exec, count, KOKKOS_LAMBDA(Index i) {
        T const* const row = returned + i * results;
        if (results == 3) return store(i, Kokkos::Array<T, 3>{row[0], row[1], row[2]});
        store(i, Kokkos::Array<T, 5>{row[0], row[1], row[2], row[3], row[4]});
      });
}

template <class Exec, class T>
void sum_pairs(Exec const& exec, PairState<Exec, T>& state, Evaluation<T> const& wanted,
               WholeSystem<Exec, T> const& system, Scratch<Exec> scratch) {
  auto const exchange =
      system.pair_exchange(state.exchange, state.list.index.box, state.list.listed_radius());
  if (std::exchange(state.exchange, exchange) != exchange) state.list.is_built = false;
  if (std::exchange(state.ids, wanted.ids.data) != wanted.ids.data) state.list.is_built = false;
  if (exchange) return sum_pairs_on_ranks(exec, state, wanted, system.first_body(), scratch);

  Triples<T const> const positions = wanted.bodies.positions;
  std::function<void()> const sum = [&] {
    Scratch<Exec> own = scratch;
    PropertyRows<T> const rows{own.template take<T>(exec, wanted.size() * state.properties),
                               state.properties};
    state.load(exec, wanted, rows, 0);
    state.sum(exec, state.list, rows, {wanted.fields, wanted.virials, wanted.bodies.masses}, own);
  };
  // A small system sums while the host learns whether the list held, and again if it didn't.
  bool const sums_meanwhile = gains_by_running_ahead(exec, wanted.size());
  if (spatial::detail::follow_points(exec, {positions}, state.list,
                                     sums_meanwhile ? sum : nullptr)) {
    if (sums_meanwhile) return;
  } else {
    if (wanted.ids.size == 0) {
      spatial::detail::build_list(exec, {positions}, {}, state.list, scratch);
    } else {
      build_by_ids(exec, positions, wanted.size(), wanted.ids.data, state.list, scratch);
    }
  }
  sum();
}

#define KORRAL_IMPL_SUM_PAIRS(T)                                                              \
  template void sum_pairs(DefaultExecutionSpace const&, PairState<DefaultExecutionSpace, T>&, \
                          Evaluation<T> const&, WholeSystem<DefaultExecutionSpace, T> const&, \
                          Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_SUM_PAIRS(float);
extern KORRAL_IMPL_SUM_PAIRS(double);

}  // namespace korral::particles::detail
