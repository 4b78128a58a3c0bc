// ASPRS's "LAS Specification" 1.2 to 1.4. The numbers below are its byte offsets.
#include <cmath>

#include "cloud/binary_records.hpp"

namespace korral::io::detail {
namespace {

using enum Scalar;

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

RecordFormat standard_record(int format, ByteStream const& stream, char const* header) {
  auto const is_any = [&](std::vector<int> const& formats) {
    return std::ranges::count(formats, format) != 0;
  };
  RecordFormat record;
  for (Index axis = 0; axis < 3; ++axis) {
    auto const scale = load<double>(header + 131 + 8 * axis);
    auto const offset = load<double>(header + 155 + 8 * axis);
    if (scale == 0 || !std::isfinite(scale + offset))
      stream.fail_at(131, "xyz"[axis], " has the scale ", scale, " and the offset ", offset);
    record.add(std::string(1, "xyz"[axis]), int32).scaling = {scale, offset};
  }
  record.add("intensity", uint16);
  (format < 6 ? add_legacy_core : add_extended_core)(record);
  record.add("point_source_id", uint16);
  if (!is_any({0, 2})) record.add("gps_time", float64);
  if (is_any({2, 3, 5, 7, 8, 10})) {
    for (char const* const name : {"red", "green", "blue"}) record.add(name, uint16);
  }
  if (is_any({8, 10})) record.add("nir", uint16);
  if (is_any({4, 5, 9, 10})) {
    record.add("wavepacket_index", uint8);
    record.add("wavepacket_offset", uint64);
    record.add("wavepacket_size", uint32);
    for (char const* const name : {"return_point_wave_location", "x_t", "y_t", "z_t"})
      record.add(name, float32);
  }
  return record;
}

std::string text_at(char const* bytes, std::size_t most) { return {bytes, strnlen(bytes, most)}; }

void add_extra_bytes(RecordFormat& record, ByteStream const& stream, std::string_view list) {
  constexpr std::array types{uint8, int8,   uint16, int16,   uint32,
                             int32, uint64, int64,  float32, float64};
  constexpr std::size_t descriptor_bytes = 192;
  for (; list.size() >= descriptor_bytes; list.remove_prefix(descriptor_bytes)) {
    int const type = load<std::uint8_t>(&list[2]);
    auto const options = load<std::uint8_t>(&list[3]);
    std::string const name = text_at(&list[4], 32);
    if (type > 30) stream.fail_at(stream.position(), excerpt(name), " has the unknown type ", type);
    if (type == 0 && options > 0) record.add(name, uint8, options);
    // Types 11 to 30 are pairs and triples, each of whose values has its own scale.
    for (Index k = 0; type > 0 && k <= (type - 1) / 10; ++k) {
      StoredColumn& column =
          record.add(type > 10 ? concat(name, '_', k) : name, types.at((type - 1) % 10));
      bool const has_scale = (options & 8U) != 0;
      bool const has_offset = (options & 16U) != 0;
      if (!has_scale && !has_offset) continue;
      column.scaling = {has_scale ? load<double>(&list[112 + 8 * k]) : 1,
                        has_offset ? load<double>(&list[136 + 8 * k]) : 0};
    }
  }
}

/// Reads the variable-length records, and stops at the first point.
void read_descriptions(ByteStream& stream, char const* header, RecordFormat& record) {
  char const* const what = "its variable-length records";
  for (auto left = load<std::uint32_t>(header + 100); left > 0; --left) {
    std::string const head(stream.take_all(54, what));
    std::string_view const body = stream.take_all(load<std::uint16_t>(&head[20]), what);
    if (text_at(&head[2], 16) == "LASF_Spec" && load<std::uint16_t>(&head[18]) == 4)
      add_extra_bytes(record, stream, body);
  }
  Index const start = load<std::uint32_t>(header + 96);
  if (start < stream.position())
    stream.fail_at(96, "the points start at byte ", start, ", within the header or ", what);
  stream.skip(start - stream.position(), what);
}

Index count_points(ByteStream const& stream, char const* header, int minor) {
  Index const legacy = load<std::uint32_t>(header + 107);
  Index const count = minor < 4 ? legacy : load<std::int64_t>(header + 247);
  if (count < 0 || (legacy != 0 && count != 0 && legacy != count))
    stream.fail_at(247, "the header counts both ", legacy, " and ", count, " points");
  return std::max(legacy, count);
}

class LasRecords : public BinaryRecords {
 public:
  /// `tail` is where waveforms or extended records follow the points, or 0.
  LasRecords(ByteStream stream, RecordFormat const& record, Index count, Index tail)
      : BinaryRecords(std::move(stream), record, count), count_(count), tail_(tail) {}

 private:
  void finish() override {
    Index const end = stream().position();
    if (tail_ == 0) return BinaryRecords::finish();
    if (tail_ < end)
      stream().fail_at(tail_, ended_early(count_ - 1 - (end - tail_ - 1) / format.bytes, count_));
    if (tail_ - end >= format.bytes) stream().fail_at(end, too_many(count_));
  }

  Index count_;
  Index tail_;
};

Index find_tail(char const* header, int minor) {
  bool const holds_waveforms = minor >= 3 && (load<std::uint16_t>(header + 6) & 2U) != 0;
  Index const waveforms = holds_waveforms ? load<std::int64_t>(header + 227) : 0;
  bool const has_extended = minor >= 4 && load<std::uint32_t>(header + 243) > 0;
  Index const extended = has_extended ? load<std::int64_t>(header + 235) : 0;
  return waveforms > 0 && extended > 0 ? std::min(waveforms, extended)
                                       : std::max({waveforms, extended, Index{0}});
}

}  // namespace

std::unique_ptr<RecordSource> open_las(ByteStream stream) {
  constexpr std::array<Index, 5> header_bytes{227, 227, 227, 235, 375};
  if (stream.peek(4) != "LASF") stream.fail_at(0, "a LAS file starts with LASF");
  std::string header(stream.take_all(header_bytes[0], "its header"));
  int const major = load<std::uint8_t>(&header[24]);
  int const minor = load<std::uint8_t>(&header[25]);
  int const format = load<std::uint8_t>(&header[104]);
  if (format >= 128)
    stream.fail_at(104, "this is compressed LAZ, which can't be read; unpack it to LAS first");
  if (major != 1 || minor > 4) stream.fail_at(24, "LAS ", major, '.', minor, " is not 1.0 to 1.4");
  if (format > 10) stream.fail_at(104, "the point format is ", format, ", not 0 to 10");
  Index const size = load<std::uint16_t>(&header[94]);
  if (size < header_bytes.at(minor))
    stream.fail_at(94, "a header of ", size, " bytes is too short for LAS 1.", minor);
  header += stream.take_all(size - header_bytes[0], "its header");

  RecordFormat record = standard_record(format, stream, header.data());
  read_descriptions(stream, header.data(), record);
  Index const length = load<std::uint16_t>(&header[105]);
  if (length < record.bytes)
    stream.fail_at(105, "a point has ", length, " bytes, but its fields need ", record.bytes);
  if (length > record.bytes) record.add("extra_bytes", uint8, length - record.bytes);
  if (auto const axis = record.missing_axis())
    stream.fail_at(stream.position(), "an extra field is named ", *axis, ", like the coordinate");
  Index const count = count_points(stream, header.data(), minor);
  auto source = std::make_unique<LasRecords>(std::move(stream), record, count,
                                             find_tail(header.data(), minor));
  if (load<std::uint32_t>(&header[100]) > 0)
    source->notes.emplace_back("skipped the header's records, such as a coordinate system");
  return source;
}

}  // namespace korral::io::detail
