#include "graph/name_table.hpp"

#include <bit>
#include <numeric>
#include <random>
#include <utility>

#include "graph/name_entries.hpp"
#include "graph/sort_names.hpp"

namespace korral::io::detail {
namespace {

/// A thread takes this much room at once, and counts its new names only then.
constexpr std::size_t room_words = 1024;
constexpr std::size_t stretch = 1 << 16;
/// How many names ahead memory is fetched.
constexpr std::size_t lead = 16;

std::uint32_t number_in(std::uint64_t slot) { return static_cast<std::uint32_t>(slot); }

bool are_equal(std::string_view a, std::string_view b) {
  if (a.size() != b.size() || a.size() < 4 || a.size() > 16) return a == b;
  auto const differ = [&]<class Word>(Word) {
    auto const at = [&](std::size_t k) { return load<Word>(&a[k]) ^ load<Word>(&b[k]); };
    return at(0) | at(a.size() - sizeof(Word));
  };
  return (a.size() < 8 ? differ(std::uint32_t{}) : differ(std::uint64_t{})) == 0;
}

}  // namespace

NameTable::NameTable()
    : seed_(std::uint64_t{std::random_device{}()} << 32), entries_(8 * room_words) {
  // The names that threads have yet to count can fill only an eighth of it.
  grow_slots(std::bit_ceil(4 * room_words * host_threads()));
}

bool NameTable::take_room(std::size_t words, EdgePart& part) {
  words = std::max(words, room_words);
  std::size_t begin = words_taken_;
  do {
    if (is_crowded() || begin + words > entries_.size()) return false;
  } while (!words_taken_.compare_exchange_weak(begin, begin + words));
  part.room_begin = begin;
  part.room_end = begin + words;
  return true;
}

/// A name costs two cache misses, for its slot and its entry, so both are fetched ahead.
void NameTable::number(EdgePart& part) {
  if (is_crowded()) return;
  std::span<HashedName const> const names = part.names;
  std::uint64_t* const slots = slots_.data();
  std::uint32_t* const entries = entries_.data();
  std::size_t const mask = slots_.size() - 1;
  std::size_t added = 0;
  // Returns 0 if there is no room for it.
  auto const number_of = [&](HashedName const& name) -> std::uint32_t {
    for (std::size_t s = first_slot(name.hash);; s = (s + 1) & mask) {
      std::atomic_ref const slot(slots[s]);
      std::uint64_t found = slot.load(std::memory_order_acquire);
      if (found == 0) {
        std::size_t const words = entry_words(name.length);
        if (part.room_begin + words > part.room_end) {
          count_ += std::exchange(added, 0);
          if (!take_room(words, part)) return 0;
        }
        entries[part.room_begin] = name.length;
        std::memcpy(entries + part.room_begin + 1, name.text, name.length);
        if (slot.compare_exchange_strong(found, std::uint64_t{name.hash} << 32 | part.room_begin)) {
          ++added;
          return number_in(std::exchange(part.room_begin, part.room_begin + words));
        }
      }
      if (found >> 32 == name.hash &&
          are_equal(name_at(entries + number_in(found)), {name.text, name.length}))
        return number_in(found);
    }
  };
  auto const fetch_entry = [&](std::uint32_t hash) {
    std::size_t const s = first_slot(hash);
    std::uint64_t const first = std::atomic_ref(slots[s]).load(std::memory_order_relaxed);
    std::uint64_t const second =
        std::atomic_ref(slots[(s + 1) & mask]).load(std::memory_order_relaxed);
    return entries + number_in(first >> 32 == hash ? first : second);
  };
  for (std::size_t k = part.ends.size(); k < names.size(); ++k) {
    if (k + 2 * lead < names.size()) {
      __builtin_prefetch(&slots[first_slot(names[k + 2 * lead].hash)]);
      std::uint32_t const* const entry = fetch_entry(names[k + lead].hash);
      __builtin_prefetch(entry);
      __builtin_prefetch(reinterpret_cast<char const*>(entry) +
                         std::min(names[k + lead].length + 3, 64U));
    }
    std::uint32_t const found = number_of(names[k]);
    if (found == 0) break;
    part.ends.push_back(found);
  }
  count_ += added;
}

/// A slot's place follows the top bits of its hash, so this goes through both tables in order.
void NameTable::grow_slots(std::size_t size) {
  auto const old = std::exchange(slots_, HugeArray<std::uint64_t>(size));
  for_each_stretch(size, 4 * stretch, [&](std::size_t begin, std::size_t end) {
    std::fill(&slots_[begin], &slots_[end], 0);
  });
  // A name that would spill into another thread's stretch waits.
  std::vector<std::vector<std::uint64_t>> spilled(old.size() / stretch + 1);
  auto const place = [&](std::uint64_t slot, std::size_t low, std::size_t high) {
    std::size_t s = first_slot(slot >> 32);
    while (s >= low && s < high && slots_[s] != 0) s = (s + 1) & (size - 1);
    if (s < low || s >= high) return false;
    slots_[s] = slot;
    return true;
  };
  for_each_stretch(old.size(), stretch, [&](std::size_t begin, std::size_t end) {
    std::size_t const growth = size / old.size();
    for (std::size_t s = begin; s < end; ++s) {
      if (old[s] != 0 && !place(old[s], begin * growth, end * growth))
        spilled[begin / stretch].push_back(old[s]);
    }
  });
  for (auto const& some : spilled) {
    for (std::uint64_t const slot : some) place(slot, 0, size);
  }
}

void NameTable::finish_block(std::span<EdgePart> parts, std::string const& file) {
  constexpr std::size_t most_words = limits::name_bytes / 4;
  for (;;) {
    std::size_t wanted = 0;
    for (EdgePart const& part : parts) {
      if (part.ends.size() < part.names.size())
        wanted = std::max({wanted, room_words, entry_words(part.names[part.ends.size()].length)});
    }
    if (wanted == 0) return;
    if (count_ > most_vertices)
      fail(file, count_, " vertices are past the limit of ", most_vertices);
    if (words_taken_ + wanted > most_words)
      fail(file, "its distinct names are past the limit of ", limits::name_bytes, " bytes");
    if (is_crowded()) grow_slots(slots_.size() * (slots_.size() < 1 << 22 ? 4 : 2));
    if (words_taken_ + wanted > entries_.size()) {
      // What is never written takes no memory.
      auto const old = std::exchange(
          entries_, HugeArray<std::uint32_t>(std::min(4 * (words_taken_ + wanted), most_words)));
      for_each_stretch(words_taken_, 8 * stretch, [&](std::size_t begin, std::size_t end) {
        std::copy(&old[begin], &old[end], &entries_[begin]);
      });
    }
    run_host_tasks("korral::io::graph::intern", std::ssize(parts),
                   [&](Index p) { number(parts[p]); });
  }
}

HugeArray<std::uint32_t> NameTable::list_numbers(std::size_t count) const {
  std::vector<std::size_t> starts(slots_.size() / stretch + 2);
  for_each_stretch(slots_.size(), stretch, [&](std::size_t begin, std::size_t end) {
    starts[begin / stretch + 1] = end - begin - std::count(&slots_[begin], &slots_[end], 0);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  HugeArray<std::uint32_t> numbers(count);
  for_each_stretch(slots_.size(), stretch, [&](std::size_t begin, std::size_t /*end*/) {
    // Without a branch, since half the slots are empty.
    for (std::size_t s = begin, k = starts[begin / stretch]; k < starts[begin / stretch + 1]; ++s) {
      numbers[k] = number_in(slots_[s]);
      k += slots_[s] != 0 ? 1 : 0;
    }
  });
  return numbers;
}

VertexNames NameTable::finish(EdgeRows& rows) {
  std::size_t const count = count_;
  if (count > most_vertices)
    rows.end.fail(count, " vertices are past the limit of ", most_vertices);
  auto numbers = list_numbers(count);
  slots_ = {};
  auto const sorted = sort_names(entries_.data(), std::move(numbers));
  std::vector<Index> starts(count + 1);
  for (std::size_t v = 0; v < count; ++v) starts[v + 1] = starts[v] + sorted[v].length;
  std::string text(starts.back(), '\0');
  // Each entry's first word becomes its vertex.
  for_each_stretch(count, stretch, [&](std::size_t begin, std::size_t end) {
    for (std::size_t v = begin; v < end; ++v) {
      __builtin_prefetch(&entries_[sorted[std::min(v + 2 * lead, end - 1)].number]);
      std::uint32_t& entry = entries_[sorted[v].number];
      std::memcpy(&text[starts[v]], &entry + 1, sorted[v].length);
      entry = static_cast<std::uint32_t>(v);
    }
  });
  for_each_stretch(rows.low.size(), 4 * stretch, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k)
      rows.low[k] = static_cast<std::int32_t>(entries_[static_cast<std::uint32_t>(rows.low[k])]);
  });
  return {std::move(text), std::move(starts)};
}

}  // namespace korral::io::detail
