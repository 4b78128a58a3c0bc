// Sorts a NameTable's names by their bytes, on the host's threads.
#pragma once

#include <cstdint>

#include "common/huge_array.hpp"

namespace korral::io::detail {

struct KeyedName {
  std::uint64_t key;
  std::uint32_t number;
  std::uint32_t length;
};

/// `numbers` are places in `entries`. The names are distinct, and hold no zero byte.
HugeArray<KeyedName> sort_names(std::uint32_t const* entries, HugeArray<std::uint32_t> numbers);

}  // namespace korral::io::detail
