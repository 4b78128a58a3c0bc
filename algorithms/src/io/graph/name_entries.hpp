// How a NameTable stores its names: each is a word with its length, and then words with its bytes.
#pragma once

#include <cstdint>
#include <string_view>

namespace korral::io::detail {

inline std::string_view name_at(std::uint32_t const* entry) {
  return {reinterpret_cast<char const*>(entry + 1), *entry};
}

inline std::size_t entry_words(std::size_t length) { return 1 + (length + 3) / 4; }

}  // namespace korral::io::detail
