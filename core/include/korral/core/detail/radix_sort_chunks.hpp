// The CPU's radix sort. All threads split the keys by their top digit; each bucket is then sorted
// by one thread, which splits it further until it fits the cache and finishes it from the lowest
// digit up. Most passes therefore never touch main memory.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/radix_types.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class Key, class Value>
class ChunkRadixSort {
 public:
  struct Items {
    Key* keys;
    Value* values;

    Items operator+(Index offset) const {
      return {keys + offset, has_values<Value> ? values + offset : nullptr};
    }
    void put(Index to, Items const& from, Index i) const {
      keys[to] = from.keys[i];
      if constexpr (has_values<Value>) values[to] = from.values[i];
    }
  };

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

  static constexpr int split_bits = 8;
  using Counts = std::array<Index, 1 << split_bits>;

  /// `counts` has room for each thread's.
  template <class Exec>
  static void sort_in_parallel(std::string const& label, Exec const& exec, Part const part,
                               BitField const bits, Counts* counts) {
    Index const workers = backend::worker_count(exec, part.count / 4);
    if (workers == 1 || bits.width() == 0) {
      backend::for_each_chunk(label, exec, 1, [=](Index) { sort_alone(part, bits); });
      return;
    }
    BitField const digit = top_digit(bits);
    BitField const rest{bits.begin, digit.begin};
    auto const begin = [=](Index worker) { return part_begin(part.count, workers, worker); };
    backend::for_each_chunk(label + "::count", exec, workers, [=](Index w) {
      counts[w] = count_digits(part.data.keys + begin(w), begin(w + 1) - begin(w), digit);
    });
    exec.fence(label + "::count");

    std::array<Index, (1 << split_bits) + 1> starts{};
    for (std::size_t d = 0; d + 1 < starts.size(); ++d) {
      starts[d + 1] = starts[d];
      for (Index w = 0; w < workers; ++w)
        starts[d + 1] += std::exchange(counts[w][d], starts[d + 1]);
      if (starts[d + 1] - starts[d] == part.count) {
        sort_in_parallel(label, exec, part, rest, counts);
        return;
      }
    }
    backend::for_each_chunk(label + "::split", exec, workers, [=](Index w) {
      Counts next = counts[w];
      scatter(part.data + begin(w), begin(w + 1) - begin(w), part.other, digit, next.data());
    });

    // A bucket that would keep one thread busy after the others had finished is split again.
    Index const large = std::max<Index>(part.count / (4 * workers), 1 << 16);
    backend::for_each_chunk(label + "::buckets", exec, 1 << split_bits, [=](Index d) {
      Part const bucket = part.bucket(starts[d], starts[d + 1]);
      if (bucket.count <= large) sort_alone(bucket, rest);
    });
    for (std::size_t d = 0; d + 1 < starts.size(); ++d) {
      Part const bucket = part.bucket(starts[d], starts[d + 1]);
      if (bucket.count > large) sort_in_parallel(label, exec, bucket, rest, counts);
    }
  }

 private:
  static constexpr int most_digit_bits = 11;
  static constexpr int most_passes = 4;
  static constexpr Index fits_cache =
      (Index{3} << 17) / (sizeof(Key) + (has_values<Value> ? sizeof(Value) : 0));

  static BitField top_digit(BitField bits) {
    return {std::max(bits.begin, bits.end - split_bits), bits.end};
  }

  static Counts count_digits(Key const* keys, Index count, BitField const digit) {
    Counts counts{};
    for (Index i = 0; i < count; ++i) ++counts[digit.of(keys[i])];
    return counts;
  }

  template <class Position>
  static void scatter(Items const from, Index count, Items const to, BitField const digit,
                      Position* __restrict next) {
    int const shift = digit.begin;
    auto const mask = low_bits(digit.width());
    for (Index i = 0; i < count; ++i) {
      Key const key = from.keys[i];
      Position const place = next[(BitField{0, 8 * sizeof(Key)}.of(key) >> shift) & mask]++;
      to.keys[place] = key;
      if constexpr (has_values<Value>) to.values[place] = from.values[i];
    }
  }

  static void deliver(Part const& part) {
    if (part.result_in_data) return;
    std::copy_n(part.data.keys, part.count, part.other.keys);
    if constexpr (has_values<Value>) std::copy_n(part.data.values, part.count, part.other.values);
  }

  static void sort_alone(Part const& part, BitField const bits) {
    int const digit_bits = part.count >= 4096 ? most_digit_bits : split_bits;
    if (part.count <= 1 || bits.width() == 0) {
      deliver(part);
    } else if (part.count <= 40) {
      insertion_sort(part, bits);
    } else if (part.count <= fits_cache && bits.width() <= most_passes * digit_bits) {
      sort_from_lowest_digit(part, bits, static_cast<int>(ceil_div(bits.width(), digit_bits)));
    } else {
      split(part, bits);
    }
  }

  static void split(Part const& part, BitField const bits) {
    BitField const digit = top_digit(bits);
    BitField const rest{bits.begin, digit.begin};
    Counts next = count_digits(part.data.keys, part.count, digit);
    if (next[digit.of(part.data.keys[0])] == part.count) {
      sort_alone(part, rest);
      return;
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
    scatter(part.data, part.count, part.other, digit, next.data());
    Index begin = 0;
    for (Index const end : next) {
      if (end > begin) sort_alone(part.bucket(begin, end), rest);
      begin = end;
    }
  }

  static void sort_from_lowest_digit(Part part, BitField const bits, int passes) {
    std::array<std::uint32_t, 1 << most_digit_bits> next;
    for (int pass = 0; pass < passes; ++pass) {
      BitField const digit{bits.begin + bits.width() * pass / passes,
                           bits.begin + bits.width() * (pass + 1) / passes};
      auto const used = next.begin() + (1 << digit.width());
      std::fill(next.begin(), used, 0);
      for (Index i = 0; i < part.count; ++i) ++next[digit.of(part.data.keys[i])];
      if (next[digit.of(part.data.keys[0])] == part.count) continue;
      std::exclusive_scan(next.begin(), used, next.begin(), std::uint32_t{0});
      scatter(part.data, part.count, part.other, digit, next.data());
      part = part.bucket(0, part.count);
    }
    deliver(part);
  }

  static void insertion_sort(Part const& part, BitField const bits) {
    for (Index i = 0; i < part.count; ++i) {
      Index place = i;
      for (; place > 0 && bits.of(part.data.keys[i]) < bits.of(part.other.keys[place - 1]);
           --place) {
        part.other.put(place, part.other, place - 1);
      }
      part.other.put(place, part.data, i);
    }
    deliver(part.bucket(0, part.count));
  }
};

template <class Exec, class Key, class Value>
void radix_sort_in_chunks(std::string const& label, Exec const& exec, Index count,
                          DoubleBuffer<Key> const& keys, DoubleBuffer<Value> const& values,
                          BitField bits, Scratch<Exec> scratch) {
  using Sort = ChunkRadixSort<Key, Value>;
  Sort::sort_in_parallel(
      label, exec, {{keys.current, values.current}, {keys.spare, values.spare}, count, true}, bits,
      scratch.template take<typename Sort::Counts>(exec, exec.concurrency()));
}

}  // namespace korral::detail
