// Sorts each segment of an array in place. The segments are taken in slabs, so that the scratch
// memory is a small part of the array's. A GPU puts each item's segment above its key, and sorts a
// slab at once. A CPU thread sorts one segment at a time, in its cache.
#pragma once

#include <korral/core/detail/radix_sort.hpp>
#include <korral/core/detail/reduce_segments.hpp>

namespace korral::detail {

/// What stands in the place of a key that repeats the one before it.
template <class Key>
inline constexpr Key voided = static_cast<Key>(-1);

/// There must be fewer than 2^32 segments, and keys must be below 2^32 - 1.
template <class Offset, class Key, class Value>
struct SegmentedItems {
  Index segments;
  Index items;
  Offset const* offsets;
  int key_bits;
  Key* keys;
  Value* values;  ///< Null, if Value is NoValue.
};

struct Slab {
  PathPoint begin;
  PathPoint end;
};

template <class Exec, class Offset, class Key, class Value>
KORRAL_HOLDS_LAMBDAS void sort_slab_at_once(std::string const& label, Exec const& exec,
                                            Slab const slab,
                                            SegmentedItems<Offset, Key, Value> const& all,
                                            bool void_repeats, DoubleBuffer<std::uint64_t> keys,
                                            DoubleBuffer<Value> values, Scratch<Exec> scratch) {
  Index const segments = slab.end.segment - slab.begin.segment;
  Index const first = slab.begin.item;
  Index const count = slab.end.item - first;
  for_each_item(
      label + "::pack", exec, segments, count, all.offsets + slab.begin.segment,
      KOKKOS_LAMBDA(Index segment, Index i) {
        keys.current[i - first] = static_cast<std::uint64_t>(segment) << all.key_bits |
                                  static_cast<std::uint64_t>(all.keys[i]);
        copy_value(values.current, i - first, all.values, i);
      },
      scratch);
  BitField const bits{0, all.key_bits + bits_for(segments)};
  if constexpr (has_values<Value>) {
    radix_sort(label, exec, count, {0, 8 * sizeof(Value)}, scratch, values, keys);
    radix_sort(label, exec, count, bits, scratch, keys, values);
  } else {
    radix_sort(label, exec, count, bits, scratch, keys);
  }
  backend::for_each_index(
      label + "::unpack", exec, count, KOKKOS_LAMBDA(Index k) {
        bool const repeats = void_repeats && k > 0 && keys.current[k] == keys.current[k - 1];
        all.keys[first + k] =
            repeats ? voided<Key> : static_cast<Key>(keys.current[k] & low_bits(all.key_bits));
        copy_value(all.values, first + k, values.current, k);
      });
}

template <class Rows>
void sort_segment(Rows const rows, Rows const spare, Index count, int key_bits, bool void_repeats) {
  auto* const keys = korral::get<0>(rows.columns);
  if (!std::is_sorted(keys, keys + count)) {
    ChunkRadixSort<0, Rows>::sort_alone({rows, spare, count, true}, {0, key_bits});
  }
  for (auto* run = keys; (run = std::adjacent_find(run, keys + count)) != keys + count;) {
    auto* const end = std::find_if(run, keys + count, [&](auto key) { return key != *run; });
    if constexpr (Rows::All::size() == 2) {
      auto* const values = korral::get<1>(rows.columns);
      std::sort(values + (run - keys), values + (end - keys));
    }
    if (void_repeats) std::fill(run + 1, end, voided<std::remove_reference_t<decltype(*run)>>);
    run = end;
  }
}

template <class Key, class Value>
auto rows_of(Key* keys, [[maybe_unused]] Value* values) {
  if constexpr (has_values<Value>) {
    return Table<Key*, Value*>{{keys, values}};
  } else {
    return Table<Key*>{{keys}};
  }
}

template <class Exec, class Offset, class Key, class Value>
void sort_slab_by_segment(std::string const& label, Exec const& exec, Slab const slab,
                          SegmentedItems<Offset, Key, Value> const& all, bool void_repeats,
                          Key* spare_keys, Value* spare_values) {
  constexpr Index chunk = 1 << 15;
  auto const rows = rows_of(all.keys, all.values);
  auto const spare = rows_of(spare_keys, spare_values);
  backend::for_each_chunk(
      label, exec, ceil_div(slab.end.item - slab.begin.item, chunk), [=](Index c) {
        auto const begin = [&](Index s) { return static_cast<Index>(all.offsets[s]); };
        Index const first = slab.begin.item + c * chunk;
        Index s = partition_point(slab.begin.segment, slab.end.segment,
                                  [&](Index k) { return begin(k) < first; });
        // The segments that begin in this chunk can all use the spare room of the first.
        auto const room = spare + (begin(s) - slab.begin.item);
        for (; s < slab.end.segment && begin(s) < first + chunk; ++s) {
          sort_segment(rows + begin(s), room, begin(s + 1) - begin(s), all.key_bits, void_repeats);
        }
      });
}

/// Orders each segment by key, and equal keys by value, which must not be NaN. Fences `exec`.
template <class Exec, class Offset, class Key, class Value>
KORRAL_HOLDS_LAMBDAS void sort_segments(std::string const& label, Exec const& exec,
                                        SegmentedItems<Offset, Key, Value> const& all,
                                        bool void_repeats, Scratch<Exec> scratch) {
  constexpr int most_slabs = 32;
  using Cuts = Kokkos::Array<PathPoint, most_slabs + 1>;
  Index const slabs = std::clamp<Index>(all.items >> 17, 1, most_slabs);
  auto* const device_cuts = scratch.template take<Cuts>(exec, 1);
  backend::for_each_index(
      label + "::cut", exec, most_slabs + 1, KOKKOS_LAMBDA(Index k) {
        Index const item = part_begin(all.items, slabs, Kokkos::min(k, slabs));
        Index const segment = partition_point(Index{0}, all.segments, [&](Index s) {
          return static_cast<Index>(all.offsets[s]) < item;
        });
        (*device_cuts)[k] = {segment, static_cast<Index>(all.offsets[segment])};
      });
  Cuts const cuts = read_back(label, exec, device_cuts);
  Index longest = 0;
  for (Index k = 0; k < slabs; ++k) longest = std::max(longest, cuts[k + 1].item - cuts[k].item);

  for (Index k = 0; k < slabs; ++k) {
    Scratch<Exec> room = scratch;
    Slab const slab{cuts[k], cuts[k + 1]};
    Index const values = has_values<Value> ? longest : 0;
    if constexpr (backend::uses_teams<Exec>) {
      auto const keys = take_double_buffer<std::uint64_t>(exec, longest, room);
      auto const moved = take_double_buffer<Value>(exec, values, room);
      sort_slab_at_once(label, exec, slab, all, void_repeats, keys, moved, room);
    } else {
      auto* const keys = room.template take<Key>(exec, longest);
      sort_slab_by_segment(label, exec, slab, all, void_repeats, keys,
                           room.template take<Value>(exec, values));
    }
  }
}

}  // namespace korral::detail
