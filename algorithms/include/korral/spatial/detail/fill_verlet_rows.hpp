// The search that fills a Verlet list's rows with their neighbours' keys, and counts them. A row
// that lacks room is only counted.
#pragma once

#include <array>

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

}  // namespace korral::spatial::detail
