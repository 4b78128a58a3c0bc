#include "pcd.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <lzf.h>

#include "file.hpp"
#include "numbers.hpp"
#include "table_layout.hpp"

namespace korral::io {
namespace {

static_assert(std::endian::native == std::endian::little, "binary PCD is read as little-endian");

/// What follows the header, and where in the file it begins.
struct Payload {
  std::string_view file_name;
  std::string_view bytes;
  std::size_t offset;

  template <class... Parts>
  [[noreturn]] void fail(std::size_t at, Parts const&... cause) const {
    detail::fail(file_name, "byte ", offset + at, ": ", cause...);
  }
};

template <class Stored>
Stored load(char const* bytes) {
  Stored value;
  std::memcpy(&value, bytes, sizeof(Stored));
  return value;
}

/// Calls use(Stored{}) with the type in which the field is stored.
template <class Use>
void with_stored_type(PcdField const& field, Use const& use) {
  if (field.type == 'f') return field.size == 4 ? use(float{}) : use(double{});
  bool const is_signed = field.type == 'i';
  if (field.size == 1) return is_signed ? use(std::int8_t{}) : use(std::uint8_t{});
  if (field.size == 2) return is_signed ? use(std::int16_t{}) : use(std::uint16_t{});
  if (field.size == 4) return is_signed ? use(std::int32_t{}) : use(std::uint32_t{});
  return is_signed ? use(std::int64_t{}) : use(std::uint64_t{});
}

/// The plain form stores point after point, and the compressed form field after field.
template <class T>
std::vector<T> gather_axes(PcdHeader const& header, std::string_view data) {
  bool const by_field = header.encoding == PcdEncoding::binary_compressed;
  std::vector<T> xyz(3 * header.points);
  for (int axis = 0; axis < 3; ++axis) {
    PcdField const& field = header.axes[axis];
    char const* const first = data.data() + field.first_byte * (by_field ? header.points : 1);
    Index const stride = by_field ? field.size : header.record_bytes;
    with_stored_type(field, [&]<class Stored>(Stored) {
      for (Index i = 0; i < header.points; ++i) {
        xyz[3 * i + axis] = static_cast<T>(load<Stored>(first + i * stride));
      }
    });
  }
  return xyz;
}

void check_binary_size(PcdHeader const& header, Payload const& payload) {
  Index const present = std::ssize(payload.bytes) / header.record_bytes;
  if (present < header.points) {
    payload.fail(payload.bytes.size(), "the file ends after ", present, " of the ", header.points,
                 " points that its header promises");
  }
  // PCL pads a file with zeros. Anything else that is long enough is points that the header omits.
  auto const used = static_cast<std::size_t>(header.points * header.record_bytes);
  if (present > header.points &&
      payload.bytes.find_first_not_of('\0', used) != std::string_view::npos) {
    payload.fail(used, "the header promises ", header.points, " points, but there are more");
  }
}

std::string decompress(PcdHeader const& header, Payload const& payload) {
  constexpr std::size_t sizes_bytes = 8;
  constexpr std::uint64_t best_lzf_ratio = 88;  // Three bytes can stand for 264.
  if (payload.bytes.size() < sizes_bytes)
    payload.fail(0, "the file ends before its compressed block");
  auto const packed = load<std::uint32_t>(&payload.bytes.front());
  auto const unpacked = load<std::uint32_t>(&payload.bytes[4]);
  if (packed > payload.bytes.size() - sizes_bytes) {
    payload.fail(payload.bytes.size(), "the file ends after ", payload.bytes.size() - sizes_bytes,
                 " of the compressed block's ", packed, " bytes");
  }
  if (unpacked / header.record_bytes != header.points || unpacked % header.record_bytes != 0) {
    payload.fail(4, "the compressed block holds ", unpacked, " bytes, not the header's ",
                 header.points, " points of ", header.record_bytes);
  }
  std::string data(unpacked <= packed * best_lzf_ratio ? unpacked : 0, '\0');
  if (data.empty() || lzf_decompress(payload.bytes.data() + sizes_bytes, packed, data.data(),
                                     unpacked) != unpacked) {
    payload.fail(sizes_bytes, "the compressed block is damaged");
  }
  return data;
}

template <class T>
std::vector<T> read_ascii(PcdHeader const& header, LineReader& lines) {
  std::vector<T> xyz;
  xyz.reserve(3 *
              std::min(header.points, std::ssize(lines.rest()) / (2 * header.record_values) + 1));
  Fields values;
  Index found = 0;
  while (lines.next()) {
    if (comment_text(lines.line())) continue;
    if (found++ == header.points) {
      lines.fail("the header promises ", header.points, " points, but there are more");
    }
    if (!LineReader::split(lines.line(), ' ', values) ||
        std::ssize(values) != header.record_values) {
      lines.fail(excerpt(lines.line()), " has ", values.size(),
                 " values, but the header calls for ", header.record_values);
    }
    for (PcdField const& axis : header.axes) {
      xyz.push_back(read_real<T>(lines, values[axis.first_value], axis.name));
    }
  }
  if (found < header.points) {
    lines.fail("the file ends after ", found, " of the ", header.points,
               " points that its header promises");
  }
  return xyz;
}

template <class T>
std::vector<T> read_points(PcdHeader const& header, LineReader& lines, Payload const& payload) {
  if (header.encoding == PcdEncoding::ascii) return read_ascii<T>(header, lines);
  if (header.encoding == PcdEncoding::binary) check_binary_size(header, payload);
  if (header.points == 0) return {};
  if (header.encoding == PcdEncoding::binary) return gather_axes<T>(header, payload.bytes);
  return gather_axes<T>(header, decompress(header, payload));
}

}  // namespace

CloudFile read_pcd(std::string_view name, std::string_view bytes) {
  LineReader lines(name, bytes);
  PcdHeader const header = read_pcd_header(lines);
  Payload const payload{name, lines.rest(), bytes.size() - lines.rest().size()};
  CloudFile cloud;
  if (std::ranges::all_of(header.axes,
                          [](auto const& axis) { return axis.type == 'f' && axis.size == 4; })) {
    cloud.xyz = read_points<float>(header, lines, payload);
  } else {
    cloud.xyz = read_points<double>(header, lines, payload);
  }
  std::string ignored;
  for (PcdField const& field : header.fields) {
    if (field.name != "_" && std::ranges::count(header.axes, field.name, &PcdField::name) == 0) {
      ignored.append(" ").append(excerpt(field.name));
    }
  }
  if (!ignored.empty()) cloud.notes.push_back("ignored the fields" + ignored);
  return cloud;
}

}  // namespace korral::io
