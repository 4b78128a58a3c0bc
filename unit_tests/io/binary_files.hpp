// Binary files from their parts. LAS is built by the byte offsets of ASPRS's specification, and
// Gadget's snapshots by those of its user guide.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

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

inline std::string descriptor(Byte type, Byte options, std::string const& name) {
  return with(std::string(192, '\0'), 2, bytes(type, options) + name);
}

inline std::string extra_bytes_record(std::string const& descriptors) {
  return with(with(std::string(54, '\0'), 2, "LASF_Spec"), 18,
              bytes(Short{4}, static_cast<Short>(descriptors.size()))) +
         descriptors;
}

inline std::string place() { return bytes(3, -4, 1000, Short{500}); }
inline std::string format_0() {
  return place() + bytes(Byte{0b10'011'010}, Byte{0b101'00110}, Byte{0xf6}, Byte{1}, Short{9});
}

/// One body of gas and two of type 2, which share the mass 0.5. Their coordinates count from
/// `first`, their velocities from 10, and their ids down from `first` + 76.
template <class Real, class Id>
std::string gadget_binary(bool has_labels, bool is_big_endian, int files = 1, int first = 1) {
  auto const ordered = [&](auto... values) {
    std::string all;
    for (std::string one : {bytes(values)...}) {
      if (is_big_endian) std::ranges::reverse(one);
      all += one;
    }
    return all;
  };
  auto const record = [&](std::string const& data) {
    std::string const length = ordered(static_cast<int>(data.size()));
    return length + data + length;
  };
  auto const block = [&](std::string const& label, std::string const& data) {
    return (has_labels ? record(label + ordered(static_cast<int>(data.size() + 8))) : "") +
           record(data);
  };
  auto const nine_from = [&](int start) {
    std::string all;
    for (int k = 0; k < 9; ++k) all += ordered(static_cast<Real>(start + k));
    return all;
  };
  std::string header = with(std::string(256, '\0'), 0, ordered(1, 0, 2, 0, 0, 0, 0.0, 0.0, 0.5));
  header = with(with(header, 72, ordered(2.5)), 124, ordered(files));
  auto const id = static_cast<Id>(first) + 76;
  return block("HEAD", header) + block("POS ", nine_from(first)) + block("VEL ", nine_from(10)) +
         block("ID  ", ordered(id, id - 1, id - 2)) + block("MASS", ordered(Real{7})) +
         block("U   ", ordered(Real{3}));
}

}  // namespace korral::test
