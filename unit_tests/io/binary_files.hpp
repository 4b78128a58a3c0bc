// Binary files from their parts. LAS is built by the byte offsets of ASPRS's specification.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace korral::test {

template <class... Values>
std::string bytes(Values... values) {
  std::string packed;
  (packed.append(reinterpret_cast<char const*>(&values), sizeof(values)), ...);
  return packed;
}

using Byte = std::uint8_t;
using Short = std::uint16_t;

inline std::string with(std::string file, std::size_t offset, std::string const& value) {
  return file.replace(offset, value.size(), value);
}

/// One point, and before it one variable-length record or none.
inline std::string las(Byte minor, Byte format, std::string const& point,
                       std::string const& record = "") {
  Short const size = std::array<Short, 3>{227, 235, 375}.at(minor - 2);
  std::string file = with(std::string(size, '\0'), 0, "LASF");
  file = with(file, 24, bytes(Byte{1}, minor));
  file = with(file, 94,
              bytes(size, static_cast<std::uint32_t>(size + record.size()), record.empty() ? 0 : 1,
                    format, static_cast<Short>(point.size()), minor < 4 ? 1 : 0));
  file = with(file, 131, bytes(0.25, 0.5, 0.001, 5.4e6, -100.0, 0.0));
  return (minor < 4 ? file : with(file, 247, bytes(std::int64_t{1}))) + record + point;
}

inline std::string place() { return bytes(3, -4, 1000, Short{500}); }
inline std::string format_0() {
  return place() + bytes(Byte{0b10'011'010}, Byte{0b101'00110}, Byte{0xf6}, Byte{1}, Short{9});
}

}  // namespace korral::test
