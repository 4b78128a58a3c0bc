#include <atomic>
#include <bit>
#include <mutex>
#include <numeric>

#include "graph/graph_formats.hpp"

namespace korral::io::detail {
namespace {

using Ids = std::vector<std::int64_t>;

Ids distinct_by_marking(EdgeRows const& rows, std::int64_t bound) {
  std::vector<std::atomic<std::uint64_t>> words(bound / 64 + 1);
  for_each_stretch(rows.low.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) {
      auto const id = static_cast<std::uint64_t>(rows.id(k));
      std::uint64_t const bit = std::uint64_t{1} << id % 64;
      if ((words[id / 64].load(std::memory_order_relaxed) & bit) == 0) words[id / 64] |= bit;
    }
  });
  Ids distinct;
  for (Index w = 0; w < std::ssize(words); ++w) {
    for (std::uint64_t word = words[w]; word != 0; word &= word - 1) {
      distinct.push_back(64 * w + std::countr_zero(word));
    }
  }
  return distinct;
}

Ids distinct_by_sorting(EdgeRows const& rows) {
  Ids distinct;
  std::mutex merging;
  std::size_t const stretch = std::max<std::size_t>(rows.low.size() / 64, 1 << 16);
  for_each_stretch(rows.low.size(), stretch, [&](std::size_t begin, std::size_t end) {
    Ids some(end - begin);
    for (std::size_t k = begin; k < end; ++k) some[k - begin] = rows.id(k);
    std::ranges::sort(some);
    some.erase(std::unique(some.begin(), some.end()), some.end());
    std::scoped_lock const lock(merging);
    Ids merged;
    merged.reserve(distinct.size() + some.size());
    std::ranges::set_union(distinct, some, std::back_inserter(merged));
    distinct = std::move(merged);
  });
  return distinct;
}

}  // namespace

VertexIds distinct_ids(EdgeRows const& rows) {
  auto const bits_of = [](auto const& halves) {
    return static_cast<std::uint32_t>(std::reduce(halves.begin(), halves.end(), 0, std::bit_or{}));
  };
  std::int64_t const bound = std::int64_t{bits_of(rows.high)} << 32 | bits_of(rows.low);
  Ids distinct = bound / 32 <= std::ssize(rows.low) ? distinct_by_marking(rows, bound)
                                                    : distinct_by_sorting(rows);
  if (std::ssize(distinct) > most_vertices) {
    rows.end.fail(distinct.size(), " vertices are past the limit of ", most_vertices);
  }
  return VertexIds(std::move(distinct));
}

void number_vertices(VertexIds const& ids, EdgeRows& rows) {
  if (rows.low.empty() || ids.id_of(ids.size() - 1) == ids.size() - 1) return;
  for_each_stretch(rows.low.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k)
      rows.low[k] = static_cast<std::int32_t>(ids.vertex_of(rows.id(k)).value_or(0));
  });
}

}  // namespace korral::io::detail

namespace korral::io {

VertexIds::VertexIds(std::vector<std::int64_t> ascending) : count_(std::ssize(ascending)) {
  if (ascending.empty()) return;
  first_ = ascending.front();
  std::int64_t const span = ascending.back() - first_;
  if (span == count_ - 1) return;
  listed_ = std::move(ascending);
  while (span >> bucket_bits_ > 4 * count_) ++bucket_bits_;
  bucket_starts_.resize((span >> bucket_bits_) + 2);
  for (std::int64_t const id : listed_) ++bucket_starts_[((id - first_) >> bucket_bits_) + 1];
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

}  // namespace korral::io
