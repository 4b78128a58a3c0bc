// Stable sort of each segment of a table, in any order that sort_rows takes.
//
// On a GPU a thread moves one row in each pass. In the first it counts the rows that precede its
// own in a short run, and in each later one it finds its place in the neighbouring run by
// bisection. On a CPU a thread sorts whole segments. Long segments get the ordinary parallel sort.
#pragma once

#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/sorting/sort_rows.hpp>

namespace korral::detail {

/// The rows [begin, end) lie in segments, of which none has more than `longest`.
struct SegmentExtent {
  Index begin;
  Index end;
  Index longest;
};

template <class Reader, class Rows, class Offset, class Order>
struct PlaceInSegment {
  static constexpr Index first_run = 64;

  Buffers<Rows> rows;  ///< From row `origin` of the segments on.
  Index origin;
  Offset offset;
  std::uint32_t const* segment_of;
  Order less;
  Index run = 0;  ///< The length of the runs that are sorted already.

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index const begin = offset(segment_of[i]) - origin;
    Index const end = offset(Index{segment_of[i]} + 1) - origin;
    auto const key = Reader{}(rows.current, i);
    auto const goes_before = [&](Index j, bool is_earlier) {
      auto const other = Reader{}(rows.current, j);
      return is_earlier ? !less(key, other) : static_cast<bool>(less(other, key));
    };
    Index const width = run == 0 ? first_run : 2 * run;
    Index const first = i - ((i - begin) & (width - 1));
    Index const last = Kokkos::min(first + width, end);
    Index place = first;
    if (run == 0) {
      int rank = 0;
      auto const own = static_cast<int>(i - first);
      KORRAL_UNROLL(8)
      for (int k = 0; k < static_cast<int>(last - first); ++k)
        rank += goes_before(first + k, k < own) ? 1 : 0;
      place += rank;
    } else {
      Index const middle = Kokkos::min(first + run, last);
      bool const in_first = i < middle;
      place = i - middle +
              partition_point(in_first ? middle : first, in_first ? last : middle,
                              [&](Index j) { return goes_before(j, !in_first); });
    }
    rows.spare.put(place, rows.current, i);
  }
};

struct NoteSegment {
  std::uint32_t* segment_of;
  Index origin;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index segment, Index i) const {
    segment_of[i - origin] = static_cast<std::uint32_t>(segment);
    return 0;
  }
};

template <class... Columns>
Table<Columns..., std::uint32_t*> with_column(Table<Columns...> const& rows, std::uint32_t* last) {
  return [&]<std::size_t... C>(std::index_sequence<C...>) {
    return Table<Columns..., std::uint32_t*>{{korral::get<C>(rows.columns)..., last}};
  }(typename Table<Columns...>::All{});
}

template <class Reader, class Exec, class Rows, class Offset, class Order>
void sort_rows_in_segments_gpu(std::string const& name, Exec const& exec, Buffers<Rows> const& rows,
                               Index segments, Offset const& offset, SegmentExtent const& extent,
                               Order const& less, Scratch<Exec> scratch) {
  Index const count = extent.end - extent.begin;
  auto* const segment_of = scratch.template take<std::uint32_t>(exec, count);
  reduce_segments(name + "::number", exec, segments, count, offset, 0, Plus{},
                  NoteSegment{segment_of, extent.begin}, StoreNothing{}, scratch);
  if constexpr (is_digit_order<Order>) {
    // Beyond this, it is faster to sort all by key, and then by segment.
    Index const longest_to_merge =
        count < Index{4096} * backend::Traits<Exec>::team_size ? 2048 : 128;
    if (extent.longest > longest_to_merge) {
      auto const home = with_column(rows.current, segment_of);
      Buffers<std::remove_const_t<decltype(home)>> all{
          home, with_column(rows.spare, scratch.template take<std::uint32_t>(exec, count))};
      constexpr int bits = bits_in<decltype(Reader{}(home, 0))>;
      sort_by_digits<Reader::columns>(name, exec, count, all, {0, bits, Order::descending},
                                      scratch);
      radix_sort_rows<Rows::width>(name + "::radix", exec, count, all, {0, bits_for(segments - 1)},
                                   scratch);
      return_rows(name, exec, count, all.current, home);
      return;
    }
  }
  PlaceInSegment<Reader, Rows, Offset, Order> pass{rows, extent.begin, offset, segment_of, less};
  for (; pass.run < extent.longest; pass.run = std::max(2 * pass.run, pass.first_run)) {
    backend::for_each_index(name + "::place", exec, count, pass);
    pass.rows.flip();
  }
  return_rows(name, exec, count, pass.rows.current, rows.current);
}

template <std::size_t KeyColumns, class Rows>
void sort_by_digits_alone(Buffers<Rows> const& rows, Index count, bool descending) {
  RadixSortCpu<KeyColumns - 1, Rows>::sort_alone(
      {rows.current, rows.spare, count, true},
      {0, bits_in<KeyOfColumn<KeyColumns - 1, Rows>>, descending});
  if constexpr (KeyColumns > 1) sort_by_digits_alone<KeyColumns - 1>(rows, count, descending);
}

template <class Reader, class Rows, class Order>
void sort_rows_alone(Buffers<Rows> rows, Index count, Order const& less) {
  if constexpr (is_digit_order<Order>) {
    sort_by_digits_alone<Reader::columns>(rows, count, Order::descending);
  } else {
    bool is_home = true;
    for (Index run = 1; run < count || !is_home; run *= 2, is_home = !is_home, rows.flip()) {
      merge_stretch(
          Index{0}, count, run, count,
          [&](Index i, Index j) {
            return less(Reader{}(rows.current, i), Reader{}(rows.current, j));
          },
          [&](Index out, Index i) { rows.spare.put(out, rows.current, i); });
    }
  }
}

template <class Reader, class Exec, class Rows, class Offset, class Order>
void sort_rows_in_segments_cpu(std::string const& name, Exec const& exec, Buffers<Rows> const& rows,
                               Index segments, Offset const& offset, SegmentExtent const& extent,
                               Order const& less, Scratch<Exec> scratch) {
  constexpr Index chunk = 1 << 14;
  Index const count = extent.end - extent.begin;
  Index const large = std::max<Index>(count / (4 * exec.concurrency()), 4 * chunk);
  auto const begin = [=](Index s) { return offset(s) - extent.begin; };
  auto const first_from = [=](Index row) {
    return partition_point(Index{0}, segments, [&](Index s) { return begin(s) < row; });
  };
  backend::for_each_chunk(name + "::segments", exec, ceil_div(count, chunk), [=](Index c) {
    Index s = first_from(c * chunk);
    // The segments that begin in this chunk can all use the spare room of the first.
    Rows const spare = rows.spare + begin(s);
    for (; s < segments && begin(s) < (c + 1) * chunk; ++s) {
      Index const length = begin(s + 1) - begin(s);
      if (length <= large)
        sort_rows_alone<Reader, Rows>({rows.current + begin(s), spare}, length, less);
    }
  });
  for (Index row = 0; extent.longest > large && row < count;) {
    Index const s = first_from(row + 1) - 1;
    if (Index const length = begin(s + 1) - begin(s); length > large) {
      sort_rows<Reader>(name, exec, length, Buffers<Rows>{rows.current + begin(s), rows.spare},
                        less, scratch);
    }
    row = std::max(row + large, begin(s + 1));
  }
}

/// Segment s holds the rows [offset(s), offset(s + 1)). There must be at most 2^32.
template <class Reader, class Exec, class Rows, class Offset, class Order>
void sort_rows_in_segments(std::string const& name, Exec const& exec, Rows const& table,
                           Index segments, Offset const& offset, SegmentExtent const& extent,
                           Order const& less, Scratch<Exec> scratch) {
  if (extent.longest <= 1) return;
  auto const rows = with_spare(exec, table + extent.begin, extent.end - extent.begin, scratch);
  if constexpr (backend::uses_teams<Exec>) {
    sort_rows_in_segments_gpu<Reader>(name, exec, rows, segments, offset, extent, less, scratch);
  } else {
    sort_rows_in_segments_cpu<Reader>(name, exec, rows, segments, offset, extent, less, scratch);
  }
}

}  // namespace korral::detail
