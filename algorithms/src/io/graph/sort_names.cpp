// A sample sort deals the names into buckets that fit in a cache. Each bucket is then sorted by the
// first eight bytes in which names can differ, held as one integer, and ties by the next eight.
// Bingmann and Sanders, "Parallel string sample sort", 2013.
#include "graph/sort_names.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

#include "common/bytes.hpp"
#include "common/stretches.hpp"
#include "graph/name_entries.hpp"

namespace korral::io::detail {
namespace {

constexpr std::size_t lead = 32;

/// Eight bytes from `depth` on, which order as the text does.
std::uint64_t key_of(std::string_view name, std::size_t depth) {
  if (depth + 8 <= name.size()) return __builtin_bswap64(load<std::uint64_t>(&name[depth]));
  if (depth >= name.size()) return 0;
  // An entry's length stands before its name, so these reads stay within it.
  std::size_t const missing = depth + 8 - name.size();
  char const* const end = name.data() + name.size();
  std::uint64_t const high = name.size() >= 4 ? load<std::uint32_t>(end - 8) : 0;
  return __builtin_bswap64(std::uint64_t{load<std::uint32_t>(end - 4)} << 32 | high) << 8 * missing;
}

/// By radix, from the highest bits that differ.
void sort_by_key(std::span<KeyedName> items, KeyedName* spare) {
  constexpr std::size_t few = 24;
  if (items.size() <= few) {
    for (std::size_t k = 1; k < items.size(); ++k) {
      KeyedName const item = items[k];
      std::size_t at = k;
      for (; at > 0 && items[at - 1].key > item.key; --at) items[at] = items[at - 1];
      items[at] = item;
    }
    return;
  }
  std::uint64_t differing = 0;
  for (KeyedName const& item : items) differing |= item.key ^ items[0].key;
  if (differing == 0) return;
  int const shift = std::max(56 - std::countl_zero(differing), 0);
  std::array<std::uint32_t, 256> ends{};
  for (KeyedName const& item : items) ++ends[item.key >> shift & 255];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  for (KeyedName const& item : items) spare[ends[item.key >> shift & 255]++] = item;
  std::copy_n(spare, items.size(), items.begin());
  for (std::uint32_t begin = 0; std::uint32_t const end : ends) {
    if (end - begin > 1) sort_by_key(items.subspan(begin, end - begin), spare);
    begin = end;
  }
}

/// The names agree in their first `depth` bytes. With `has_keys`, their keys are the next eight.
void sort_bucket(std::uint32_t const* entries, std::span<KeyedName> names, std::size_t depth,
                 bool has_keys) {
  HugeArray<KeyedName> const spare(names.size());
  std::vector<std::pair<std::span<KeyedName>, std::size_t>> ties{{names, depth}};
  for (; !ties.empty(); has_keys = false) {
    auto const [some, known] = ties.back();
    ties.pop_back();
    for (std::size_t k = 0; k < some.size() && !has_keys; ++k) {
      __builtin_prefetch(entries + some[std::min(k + lead, some.size() - 1)].number);
      some[k].key = key_of(name_at(entries + some[k].number), known);
    }
    sort_by_key(some, spare.data());
    for (std::size_t begin = 0, end = 0; begin < some.size(); begin = end) {
      while (end < some.size() && some[end].key == some[begin].key) ++end;
      if (end - begin > 1) ties.emplace_back(some.subspan(begin, end - begin), known + 8);
    }
  }
}

/// Bucket b has the names from splitter b - 1 up to, but without, splitter b. So all but the first
/// and the last have the splitters' common prefix.
class Splitters {
 public:
  Splitters(std::uint32_t const* entries, HugeArray<std::uint32_t> const& numbers,
            std::size_t buckets) {
    constexpr std::size_t oversampling = 8;
    std::vector<std::string_view> sample(buckets * oversampling);
    for (std::size_t k = 0; k < sample.size(); ++k)
      sample[k] = name_at(entries + numbers[k * numbers.size() / sample.size()]);
    std::ranges::sort(sample);
    for (std::size_t b = 1; b < buckets; ++b) names_.push_back(sample[b * oversampling]);
    prefix_ = {names_[0].begin(), std::ranges::mismatch(names_[0], names_.back()).in1};
    for (std::string_view const name : names_) keys_.push_back(key_of(name, depth()));
  }

  std::size_t depth() const { return prefix_.size(); }

  std::size_t bucket_of(std::string_view name, std::uint64_t key) const {
    if (!name.starts_with(prefix_)) return name < prefix_ ? 0 : keys_.size();
    std::size_t bucket = 0;
    for (std::size_t step = (keys_.size() + 1) / 2; step > 0; step /= 2)
      bucket += step * static_cast<std::size_t>(keys_[bucket + step - 1] < key);
    if (bucket == keys_.size() || keys_[bucket] != key) return bucket;
    return std::upper_bound(names_.begin() + static_cast<Index>(bucket), names_.end(), name) -
           names_.begin();
  }

 private:
  std::vector<std::string_view> names_;
  std::string_view prefix_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace

HugeArray<KeyedName> sort_names(std::uint32_t const* entries, HugeArray<std::uint32_t> numbers) {
  std::size_t const count = numbers.size();
  if (count == 0) return {};
  constexpr std::size_t stretches = 64;
  std::size_t const buckets = std::clamp<std::size_t>(std::bit_ceil(count >> 14), 2, 1024);
  Splitters const splitters(entries, numbers, buckets);
  std::size_t const stretch = count / stretches + 1;
  HugeArray<KeyedName> const keyed(count);
  std::vector<std::vector<std::size_t>> places(stretches, std::vector<std::size_t>(buckets));
  // Each number gives way to its bucket.
  for_each_stretch(count, stretch, [&](std::size_t begin, std::size_t end) {
    auto& counts = places[begin / stretch];
    for (std::size_t k = begin; k < end; ++k) {
      std::uint32_t const* const ahead = entries + numbers[std::min(k + lead, end - 1)];
      __builtin_prefetch(ahead);
      __builtin_prefetch(reinterpret_cast<char const*>(ahead) + splitters.depth() + 11);
      std::string_view const name = name_at(entries + numbers[k]);
      keyed[k] = {key_of(name, splitters.depth()), numbers[k],
                  static_cast<std::uint32_t>(name.size())};
      ++counts[numbers[k] = static_cast<std::uint32_t>(splitters.bucket_of(name, keyed[k].key))];
    }
  });
  std::vector<std::size_t> starts(buckets + 1);
  for (std::size_t b = 0; b < buckets; ++b) {
    starts[b + 1] = starts[b];
    for (auto& counts : places) starts[b + 1] += std::exchange(counts[b], starts[b + 1]);
  }
  HugeArray<KeyedName> sorted(count);
  for_each_stretch(count, stretch, [&](std::size_t begin, std::size_t end) {
    auto& next = places[begin / stretch];
    for (std::size_t k = begin; k < end; ++k) sorted[next[numbers[k]]++] = keyed[k];
  });
  for_each_stretch(buckets, 1, [&](std::size_t b, std::size_t /*end*/) {
    bool const is_inner = b > 0 && b < buckets - 1;
    sort_bucket(entries, {sorted.data() + starts[b], sorted.data() + starts[b + 1]},
                is_inner ? splitters.depth() : 0, is_inner);
  });
  return sorted;
}

}  // namespace korral::io::detail
