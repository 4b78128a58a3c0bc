// Numbers and fixed-width text within the bytes of a binary file.
#pragma once

#include <bit>
#include <cstring>
#include <string>

#include "common/namespace.hpp"

namespace korral::io::detail {

static_assert(std::endian::native == std::endian::little,
              "binary files assume a little-endian host");

template <class Stored>
Stored load(char const* bytes) {
  Stored value;
  std::memcpy(&value, bytes, sizeof(Stored));
  return value;
}

template <class Stored>
void store(char* bytes, std::type_identity_t<Stored> value) {
  std::memcpy(bytes, &value, sizeof(Stored));
}

/// The text in a field of `most` bytes, which zeros pad.
inline std::string text_at(char const* bytes, std::size_t most) {
  return {bytes, strnlen(bytes, most)};
}

}  // namespace korral::io::detail
