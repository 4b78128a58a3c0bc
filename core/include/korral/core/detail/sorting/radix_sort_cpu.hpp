// The CPU schedule of radix_sort. All threads split the keys by their top digit; each bucket is
// then sorted by one thread, which splits it further until it fits the cache and finishes it from
// the lowest digit up. Most passes therefore never touch main memory.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <std::size_t KeyColumn, class Items>
class RadixSortCpu {
 public:
  /// Part of the array: where its items are, the other buffer, and which one the result belongs in.
  struct Part {
    Items data;
    Items other;
    Index count;
    bool result_in_data;

    Part bucket(Index begin, Index end) const {
      return {other + begin, data + begin, end - begin, !result_in_data};
    }
  };

  static constexpr int most_split_bits = 10;
  using Counts = std::array<Index, 1 << most_split_bits>;
  using Starts = std::array<Index, (1 << most_split_bits) + 1>;

  /// `counts` has room for each thread's.
  template <class Exec>
  static void sort_in_parallel(std::string const& label, Exec const& exec, Part const part,
                               BitField const bits, Counts* counts) {
    Index const workers = backend::worker_count(exec, part.count / 4);
    if (workers == 1 || bits.width() == 0) {
      backend::for_each_chunk(label, exec, 1, [=](Index) { sort_alone(part, bits); });
      return;
    }
    BitField const digit = top_digit(bits, part.count);
    BitField const rest = bits.part(bits.begin, digit.begin);
    auto const begin = [=](Index worker) { return part_begin(part.count, workers, worker); };
    backend::for_each_chunk(label + "::count", exec, workers, [=](Index w) {
      counts[w] = count_digits(part.data + begin(w), begin(w + 1) - begin(w), digit);
    });
    exec.fence(label + "::count");

    Starts const starts = make_places(counts, workers);
    if (auto const d = digit.of(key(part.data, 0)); starts[d + 1] - starts[d] == part.count) {
      sort_in_parallel(label, exec, part, rest, counts);
      return;
    }
    backend::for_each_chunk(label + "::split", exec, workers, [=](Index w) {
      Counts next = counts[w];
      scatter<Memory::main>(part.data + begin(w), begin(w + 1) - begin(w), part.other, digit,
                            next.data());
    });
    sort_buckets(label, exec, part, starts, rest, counts);
  }

  static Counts count_digits(Items const items, Index count, BitField const digit) {
    Counts counts{};
    for (Index i = 0; i < count; ++i) ++counts[digit.of(key(items, i))];
    return counts;
  }

  /// Turns each worker's counts into the places of its first items, and returns where each bucket
  /// starts.
  static Starts make_places(Counts* counts, Index workers) {
    Starts starts{};
    for (std::size_t d = 0; d + 1 < starts.size(); ++d) {
      starts[d + 1] = starts[d];
      for (Index w = 0; w < workers; ++w)
        starts[d + 1] += std::exchange(counts[w][d], starts[d + 1]);
    }
    return starts;
  }

  /// Finishes a part that has been split into `part.other`.
  template <class Exec>
  static void sort_buckets(std::string const& label, Exec const& exec, Part const part,
                           Starts const& starts, BitField const rest, Counts* counts) {
    // A bucket that would keep one thread busy after the others had finished is split again.
    Index const large = std::max<Index>(part.count / (4 * exec.concurrency()), 1 << 16);
    Index const buckets = std::ranges::find(starts, part.count) - starts.begin();
    backend::for_each_chunk(label + "::buckets", exec, buckets, [=](Index d) {
      Part const bucket = part.bucket(starts[d], starts[d + 1]);
      if (bucket.count <= large) sort_alone(bucket, rest);
    });
    for (std::size_t d = 0; d + 1 < starts.size(); ++d) {
      Part const bucket = part.bucket(starts[d], starts[d + 1]);
      if (bucket.count > large) sort_in_parallel(label, exec, bucket, rest, counts);
    }
  }

  static void sort_alone(Part const& part, BitField const bits) {
    int const digit_bits = part.count >= 4096 ? most_digit_bits : 8;
    if (part.count <= 1 || bits.width() == 0) {
      deliver(part);
    } else if (part.count <= 16) {
      insertion_sort(part, bits);
    } else if (part.count <= fits_cache && bits.width() <= most_passes * digit_bits) {
      sort_from_lowest_digit(part, bits, static_cast<int>(ceil_div(bits.width(), digit_bits)));
    } else if (part.count <= fits_cache) {
      sort_by_top_bits(part, bits);
    } else {
      split(part, bits);
    }
  }

 private:
  static constexpr int most_digit_bits = 11;
  static constexpr int most_passes = 3;
  static constexpr Index fits_cache = (Index{3} << 17) / Items::row_bytes;

  static auto key(Items const& items, Index i) { return items.template cell<KeyColumn>(i); }

  /// More buckets are slower to fill, and pay where they make each fit the nearest caches.
  static BitField top_digit(BitField bits, Index count) {
    int const width = std::clamp(bits_for(count * Items::row_bytes >> 16), 8, most_split_bits);
    return bits.part(std::max(bits.begin, bits.end - width), bits.end);
  }

  enum class Memory : bool { cache, main };

  template <Memory Where, class Position>
  static void scatter(Items const from, Index count, Items const to, BitField const digit,
                      Position* __restrict next) {
    // A load that follows a scattered store may wait for it, so several places are found at a time.
    constexpr int batch = 4;
    Index i = 0;
    for (; i + batch <= count; i += batch) {
      Index places[batch];
      for (int k = 0; k < batch; ++k) places[k] = next[digit.of(key(from, i + k))]++;
      for (int k = 0; k < batch; ++k) {
        to.put(places[k], from, i + k);
        if constexpr (Where == Memory::main) to.prefetch_after(places[k]);
      }
    }
    for (; i < count; ++i) to.put(next[digit.of(key(from, i))]++, from, i);
  }

  static void deliver(Part const& part) {
    for (Index i = 0; !part.result_in_data && i < part.count; ++i) part.other.put(i, part.data, i);
  }

  static void split(Part const& part, BitField const bits) {
    BitField const digit = top_digit(bits, part.count);
    BitField const rest = bits.part(bits.begin, digit.begin);
    Counts next = count_digits(part.data, part.count, digit);
    if (next[digit.of(key(part.data, 0))] == part.count) {
      sort_alone(part, rest);
      return;
    }
    std::span const used(next.data(), std::size_t{1} << digit.width());
    std::exclusive_scan(used.begin(), used.end(), used.begin(), Index{0});
    scatter<Memory::main>(part.data, part.count, part.other, digit, next.data());
    Index begin = 0;
    for (Index const end : used) {
      if (end > begin) sort_alone(part.bucket(begin, end), rest);
      begin = end;
    }
  }

  static void sort_from_lowest_digit(Part part, BitField const bits, int passes) {
    std::array<std::uint32_t, 1 << most_digit_bits> next;
    for (int pass = 0; pass < passes; ++pass) {
      BitField const digit = bits.part(bits.begin + bits.width() * pass / passes,
                                       bits.begin + bits.width() * (pass + 1) / passes);
      auto const used = next.begin() + (1 << digit.width());
      std::fill(next.begin(), used, 0);
      for (Index i = 0; i < part.count; ++i) ++next[digit.of(key(part.data, i))];
      if (next[digit.of(key(part.data, 0))] == part.count) continue;
      std::exclusive_scan(next.begin(), used, next.begin(), std::uint32_t{0});
      scatter<Memory::cache>(part.data, part.count, part.other, digit, next.data());
      part = part.bucket(0, part.count);
    }
    deliver(part);
  }

  /// A few more bits than the count has tell nearly all long keys apart. The rest are sorted run by
  /// run.
  static void sort_by_top_bits(Part const& part, BitField const bits) {
    int const width = std::min(bits_for(part.count) + 4, 2 * most_digit_bits);
    BitField const top = bits.part(bits.end - width, bits.end);
    sort_from_lowest_digit(part, top, static_cast<int>(ceil_div(width, most_digit_bits)));
    Items const sorted = part.result_in_data ? part.data : part.other;
    Items const spare = part.result_in_data ? part.other : part.data;
    for (Index begin = 0, end = 1; begin < part.count; begin = end++) {
      auto const prefix = top.of(key(sorted, begin));
      while (end < part.count && top.of(key(sorted, end)) == prefix) ++end;
      if (end - begin > 1)
        sort_alone({sorted + begin, spare + begin, end - begin, true},
                   bits.part(bits.begin, top.begin));
    }
  }

  static void insertion_sort(Part const& part, BitField const bits) {
    for (Index i = 0; i < part.count; ++i) {
      Index place = i;
      for (; place > 0 && bits.of(key(part.data, i)) < bits.of(key(part.other, place - 1));
           --place) {
        part.other.put(place, part.other, place - 1);
      }
      part.other.put(place, part.data, i);
    }
    deliver(part.bucket(0, part.count));
  }
};

template <std::size_t KeyColumn, class Exec, class Rows>
void radix_sort_cpu(std::string const& label, Exec const& exec, Index count,
                    Buffers<Rows> const& rows, BitField bits, Scratch<Exec> scratch) {
  using Sort = RadixSortCpu<KeyColumn, Rows>;
  Sort::sort_in_parallel(label, exec, {rows.current, rows.spare, count, true}, bits,
                         scratch.template take<typename Sort::Counts>(exec, exec.concurrency()));
}

}  // namespace korral::detail
