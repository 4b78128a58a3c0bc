// Gives each distinct name in an edge list a number, on several threads and without locks.
#pragma once

#include <atomic>

#include "common/bytes.hpp"
#include "common/huge_array.hpp"
#include "graph/edge_rows.hpp"

namespace korral::io::detail {

/// One hash table with open addressing, which threads fill by compare-and-swap. It grows only while
/// none is using it, so a part that finds it full stops, and is finished with its block.
class NameTable {
 public:
  NameTable();

  /// Adds the name to those of the part that wait for a number. It must outlive the block.
  void add(std::string_view name, EdgePart& part) const {
    part.names.push_back({name.data(), static_cast<std::uint32_t>(name.size()), hash_of(name)});
  }

  /// Appends the numbers of the part's names to its ends, as far as there is room.
  void number(EdgePart& part);
  void finish_block(std::span<EdgePart> parts, std::string const& file);

  /// Sorts the names, and turns the numbers in `rows.low` into their vertices.
  VertexNames finish(EdgeRows& rows);

 private:
  std::uint32_t hash_of(std::string_view name) const {
    auto const mix = [](std::uint64_t x) {
      x *= 0x9e3779b97f4a7c15;
      return x ^ x >> 29;
    };
    std::size_t const size = name.size();
    std::uint64_t hash = mix(seed_ + size);
    for (std::size_t at = 0; at + 8 < size; at += 8)
      hash = mix(hash ^ load<std::uint64_t>(&name[at]));
    // The last bytes, which may overlap those before.
    std::uint64_t last = 0;
    if (size >= 8) {
      last = load<std::uint64_t>(&name[size - 8]);
    } else if (size >= 4) {
      last = std::uint64_t{load<std::uint32_t>(&name.front())} << 32 |
             load<std::uint32_t>(&name[size - 4]);
    } else {
      for (unsigned char const c : name) last = last << 8 | c;
    }
    return static_cast<std::uint32_t>(mix(mix(hash ^ last)) >> 32);
  }

  std::size_t first_slot(std::uint32_t hash) const { return hash * slots_.size() >> 32; }
  bool is_crowded() const { return 2 * count_.load(std::memory_order_relaxed) > slots_.size(); }
  bool take_room(std::size_t words, EdgePart& part);
  void grow_slots(std::size_t size);
  HugeArray<std::uint32_t> list_numbers(std::size_t count) const;

  std::uint64_t seed_;  ///< Random, so that no file can be made to collide.
  /// A name's hash above its number, or 0.
  HugeArray<std::uint64_t> slots_;
  /// A name's number is the place of its entry here.
  HugeArray<std::uint32_t> entries_;
  alignas(128) std::atomic<std::size_t> words_taken_ = 1;
  std::atomic<std::size_t> count_ = 0;
};

}  // namespace korral::io::detail
