#include "cloud/las_format.hpp"

#include <cmath>

namespace korral::io::detail {
namespace {

using enum Scalar;

/// A descriptor's types from 1 on, and its options.
constexpr std::array extra_types{uint8, int8,   uint16, int16,   uint32,
                                 int32, uint64, int64,  float32, float64};
constexpr unsigned no_data_bit = 1;
constexpr unsigned range_bits = 6;
constexpr unsigned scale_bit = 8;
constexpr unsigned offset_bit = 16;

/// A descriptor holds a value in the widest type of its kind.
template <class T>
using Widest =
    std::conditional_t<std::is_floating_point_v<T>, double,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

/// None if no point could have it.
std::optional<long double> read_no_data(Scalar type, char const* bytes) {
  return with_scalar(type, [&]<class T>(T) -> std::optional<long double> {
    auto const value = static_cast<long double>(load<Widest<T>>(bytes));
    bool const is_beyond =
        value < std::numeric_limits<T>::lowest() || value > std::numeric_limits<T>::max();
    if (is_beyond && std::isfinite(value)) return {};
    return static_cast<T>(value);
  });
}

void add_flags(RecordFormat& record, std::vector<std::pair<char const*, int>> const& flags) {
  int first_bit = 0;
  for (auto const& [name, bits] : flags) {
    record.columns.push_back({name, uint8, 1, record.bytes, first_bit, bits});
    first_bit += bits;
  }
  ++record.bytes;
}

void add_legacy_core(RecordFormat& record) {
  add_flags(record, {{"return_number", 3},
                     {"number_of_returns", 3},
                     {"scan_direction_flag", 1},
                     {"edge_of_flight_line", 1}});
  add_flags(record, {{"classification", 5}, {"synthetic", 1}, {"key_point", 1}, {"withheld", 1}});
  record.add("scan_angle_rank", int8);
  record.add("user_data", uint8);
}

void add_extended_core(RecordFormat& record) {
  add_flags(record, {{"return_number", 4}, {"number_of_returns", 4}});
  add_flags(record, {{"synthetic", 1},
                     {"key_point", 1},
                     {"withheld", 1},
                     {"overlap", 1},
                     {"scanner_channel", 2},
                     {"scan_direction_flag", 1},
                     {"edge_of_flight_line", 1}});
  record.add("classification", uint8);
  record.add("user_data", uint8);
  record.add("scan_angle", int16);
}

}  // namespace

void require_sound(std::string const& name, LasHeader const& header) {
  if (header.version_minor < 0 || header.version_minor > 4)
    fail(name, "LAS 1.", header.version_minor, " is not 1.0 to 1.4");
  if (header.point_format < 0 || header.point_format > 10)
    fail(name, "the point format is ", header.point_format, ", not 0 to 10");
  for (std::size_t a = 0; a < 3; ++a) {
    if (header.scale[a] != 0 && std::isfinite(header.scale[a] * 0x1p32 + header.offset[a]))
      continue;
    fail(name, "xyz"[a], " has the scale ", header.scale[a], " and the offset ", header.offset[a]);
  }
}

RecordFormat standard_record(LasHeader const& header) {
  int const format = header.point_format;
  RecordFormat record;
  for (std::size_t a = 0; a < 3; ++a)
    record.add(std::string(1, "xyz"[a]), int32).scaling = {header.scale[a], header.offset[a]};
  record.add("intensity", uint16);
  (is_extended(format) ? add_extended_core : add_legacy_core)(record);
  record.add("point_source_id", uint16);
  if (has_gps_time(format)) record.add("gps_time", float64);
  if (has_color(format)) {
    for (char const* const name : {"red", "green", "blue"}) record.add(name, uint16);
  }
  if (has_near_infrared(format)) record.add("nir", uint16);
  if (has_wave_packet(format)) {
    record.add("wavepacket_index", uint8);
    record.add("wavepacket_offset", uint64);
    record.add("wavepacket_size", uint32);
    for (char const* const name : {"return_point_wave_location", "x_t", "y_t", "z_t"})
      record.add(name, float32);
  }
  return record;
}

bool add_extra_bytes(RecordFormat& record, std::string_view descriptor) {
  int const type = load<std::uint8_t>(&descriptor[2]);
  auto const options = load<std::uint8_t>(&descriptor[3]);
  std::string const name = text_at(&descriptor[4], 32);
  if (type > 30) return false;
  if (type == 0 && options > 0) record.add(name, uint8, options);
  // Types 11 to 30 are pairs and triples, each of whose values has its own scale.
  for (Index k = 0; type > 0 && k <= (type - 1) / 10; ++k) {
    StoredColumn& column =
        record.add(type > 10 ? concat(name, '_', k) : name, extra_types.at((type - 1) % 10));
    if ((options & no_data_bit) != 0)
      column.no_data = read_no_data(column.type, &descriptor[40 + 8 * k]);
    std::pair const scaling{
        (options & scale_bit) != 0 ? load<double>(&descriptor[112 + 8 * k]) : 1,
        (options & offset_bit) != 0 ? load<double>(&descriptor[136 + 8 * k]) : 0};
    // A scale of 1 isn't worth the last digits of a 64-bit integer.
    bool const is_idle = scaling == std::pair{1.0, 0.0} && bytes_of(column.type) == 8;
    if ((options & (scale_bit | offset_bit)) != 0 && !is_idle) column.scaling = scaling;
  }
  return true;
}

std::string describe_extra_bytes(std::string_view name, Scalar type,
                                 std::optional<long double> no_data) {
  std::string descriptor(descriptor_bytes, '\0');
  descriptor[2] = static_cast<char>(std::ranges::find(extra_types, type) - extra_types.begin() + 1);
  name.copy(&descriptor[4], 32);
  if (!no_data) return descriptor;
  descriptor[3] = no_data_bit;
  with_scalar(type, [&]<class T>(T) {
    store<Widest<T>>(&descriptor[40], static_cast<Widest<T>>(*no_data));
  });
  return descriptor;
}

std::string forget_range(char* descriptor) {
  if (descriptor[2] != 0) descriptor[3] = static_cast<char>(descriptor[3] & ~range_bits);
  std::fill(descriptor + 64, descriptor + 112, '\0');
  return {descriptor + 2, descriptor + 160};
}

}  // namespace korral::io::detail
