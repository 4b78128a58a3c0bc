// The search that fills a Verlet list's rows with their neighbours' keys, and counts them. A row
// that lacks room is only counted.
#pragma once

#include <array>

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/neighbors/listed_pairs.hpp>
#include <korral/spatial/detail/search_setup.hpp>

namespace korral::spatial::detail {

template <class T, class Exec>
struct FillVerletRows {
  static constexpr int stride = SlicedRows<Exec>::slice_rows;

  ListedPoints<T, Exec> list;
  PointStoreFor<T, Exec> searched;
  int points;
  T reach_squared;
  T margin;  ///< From a side of the box, within which a point or its neighbours may cross it.
  std::int32_t const* keys;
  std::int32_t const* slot_rows;
  RowUse* uses;
  std::int32_t* key_slots;
  int* overflows;

  struct State {
    std::int32_t* first;
    int length;
    int room;
    int row;
  };

  KOKKOS_FORCEINLINE_FUNCTION int key_of(int index) const {
    return keys == nullptr ? index : keys[index];
  }

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state = {nullptr, 0, 0, slot_rows == nullptr ? query.slot : slot_rows[query.slot]};
    if (state.row < 0) return;
    state.first = list.rows.first_of(state.row);
    state.room = list.rows.room_of(state.row);
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const {
    return state.row < 0 ? T(-1) : reach_squared;
  }
  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& /*query*/,
                                         Neighbor<T> const& neighbor) const {
    if (state.length < state.room)
      state.first[Index{state.length} * stride] = key_of(neighbor.index);
    ++state.length;
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& state, Query<T> const& query) const {
    list.points[query.slot] = {query.position, query.index};
    key_slots[key_of(query.index)] = query.slot;
    if (query.slot == 0) {
      list.points[points] = {nowhere<T>(), -1};
      key_slots[points] = points;
    }
    if (state.row < 0) return;
    uses[state.row] = {static_cast<std::uint32_t>(state.length) & 0x7fffffffU,
                       !list.metric.is_inside(query.position, margin)};
    if (state.length > state.room && overflows != nullptr) backend::store_relaxed(overflows, 1);
  }
};

/// On a GPU several threads share each point's runs of cells. They gather its row in shared memory,
/// in any order since it is sorted afterwards, so that neighbouring threads write neighbouring
/// entries.
template <class T, class Exec>
struct FillVerletRowsInTeams {
  using Team = backend::Team<Exec>;
  static constexpr int points = std::min(Team::size, 32);
  static constexpr int parts = Team::size / points;

  static constexpr int staged = 112;

  struct Shared {
    int lengths[points];
    std::int32_t indices[staged][points];
  };

  SearchProblem<T, Exec> problem;
  FillVerletRows<T, Exec> rows;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    int const part = team.rank() / points;
    int* const length = shared.lengths + team.rank() % points;
    Query<T> const query =
        problem.query(static_cast<int>(team.index()) * points + team.rank() % points);
    typename FillVerletRows<T, Exec>::State state{nullptr, 0, 0, -1};
    if (query.slot < problem.end) rows.start(state, query);
    if (part == 0) *length = 0;
    team.barrier();
    if (state.row >= 0 && query.is_finite()) {
      problem.cells.for_each_run(query.position, rows.reach_squared, [&](int begin, int end) {
        KORRAL_UNROLL(1)
        for (int slot = begin + part; slot < end; slot += parts) {
          Neighbor<T> const neighbor = problem.neighbor(query, slot);
          if (!(neighbor.distance_squared <= rows.reach_squared) || slot == query.slot) continue;
          state.length = Team::fetch_add(length, 1);
          if (state.length < staged) {
            shared.indices[state.length][team.rank() % points] = neighbor.index;
          } else {
            rows.visit(state, query, neighbor);
          }
        }
      });
    }
    team.barrier();
    state.length = *length;
    for (int k = part; k < Kokkos::min(Kokkos::min(state.length, state.room), int{staged});
         k += parts)
      state.first[k * rows.stride] = rows.key_of(shared.indices[k][team.rank() % points]);
    if (part == 0 && query.slot < problem.end) rows.finish(state, query);
  }
};

/// For each byte, the numbers of its set bits.
inline constexpr auto set_bits_of_bytes = [] {
  std::array<std::array<std::int32_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (int bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

/// A CPU would mispredict the end of each loop over some hits. So it notes their slots eight at a
/// time, from a table, and writes the row in one loop.
template <class T, class Exec>
struct FillVerletRowsInBatches : FillVerletRows<T, Exec> {
  using Base = FillVerletRows<T, Exec>;
  static constexpr int batch = 128;

  struct State : Base::State {
    int noted;
    std::int32_t slots[batch + fanout];
  };

  void start(State& state, Query<T> const& query) const {
    Base::start(state, query);
    state.noted = 0;
  }

  void visit_hits(State& state, Query<T> const& /*query*/, Hits hits) const {
    int noted = state.noted;
    for (int part = 0; part < fanout; part += 8) {
      std::uint32_t const byte = hits.bits >> part & 0xffU;
      std::array<std::int32_t, 8> slots = set_bits_of_bytes[byte];
      for (std::int32_t& slot : slots) slot += hits.first + part;
      std::memcpy(state.slots + noted, slots.data(), sizeof(slots));
      noted += std::popcount(byte);
    }
    state.noted = noted;
    if (noted > batch) write_noted(state);
  }

  void finish(State& state, Query<T> const& query) const {
    write_noted(state);
    Base::finish(state, query);
  }

  void write_noted(State& state) const {
    Index const length = state.length;
    state.length += state.noted;
    int const count = std::exchange(state.noted, 0);
    if (state.length > state.room) return;
    for (int k = 0; k < count; ++k)
      state.first[(length + k) * Base::stride] = this->key_of(this->searched[state.slots[k]].index);
  }
};

template <class T, class Exec>
void fill_verlet_rows(std::string const& label, Exec const& exec,
                      SearchProblem<T, Exec> const& problem, FillVerletRows<T, Exec> const& rows) {
  if constexpr (backend::uses_teams<Exec>) {
    using Teams = FillVerletRowsInTeams<T, Exec>;
    if (problem.cells.starts == nullptr) return search_neighbors(label, exec, problem, rows);
    backend::for_each_team<typename Teams::Shared>(
        label, exec, ceil_div(problem.end, Teams::points), Teams{problem, rows});
  } else {
    search_neighbors(label, exec, problem, FillVerletRowsInBatches<T, Exec>{rows});
  }
}

}  // namespace korral::spatial::detail
