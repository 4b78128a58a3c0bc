#include "cloud/las_opening.hpp"

#include <cmath>

namespace korral::io::detail {
namespace {

constexpr char const* records_name = "its variable-length records";

LasRecord record_from_head(std::string_view head) {
  return {text_at(&head[2], 16),
          load<std::uint16_t>(&head[18]),
          text_at(&head[head.size() - 32], 32),
          {},
          std::ssize(head) == extended_head_bytes};
}

/// These point into the file's own bytes, and would be wrong in any other.
bool is_index(LasRecord const& record) {
  return record.user_id == "copc" || (record.user_id == "LAStools" && record.record_id == 30);
}

bool is_waveforms(LasRecord const& record) {
  return record.user_id == "LASF_Spec" && record.record_id == 65535;
}

class OpeningReader {
 public:
  explicit OpeningReader(ByteStream& stream) : stream_(stream) {}

  LasOpening read() {
    read_header();
    for (auto left = at<std::uint32_t>(100); left > 0; --left)
      read_record(stream_, record_head_bytes);
    Index const start = at<std::uint32_t>(96);
    if (start < stream_.position()) {
      stream_.fail_at(96, "the points start at byte ", start, ", within the header or ",
                      records_name);
    }
    stream_.skip(start - stream_.position(), records_name);
    find_tail();
    read_extended_records();
    if (has_index_)
      opening_.notes.emplace_back("read every point, and left out the file's spatial index");
    if ((at<std::uint8_t>(104) & compressed_bit) == 0) {
      opening_.compression.reset();
    } else if (!opening_.compression) {
      stream_.fail_at(104, "the points are compressed, but LASzip's record is missing");
    }
    describe_point();
    count_points();
    opening_.record.las = std::make_shared<LasHeader>(std::move(header_));
    return std::move(opening_);
  }

 private:
  template <class T>
  T at(std::size_t place) const {
    return load<T>(&bytes_[place]);
  }

  void read_header() {
    if (stream_.peek(4) != "LASF") stream_.fail_at(0, "a LAS file starts with LASF");
    bytes_ = stream_.take_all(las_header_bytes[0], "its header");
    int const major = at<std::uint8_t>(24);
    int const minor = at<std::uint8_t>(25);
    if (major != 1) stream_.fail_at(24, "LAS ", major, '.', minor, " is not 1.0 to 1.4");
    header_ = {.version_minor = minor,
               .point_format = at<std::uint8_t>(104) & ~compressed_bit,
               .scale = at<std::array<double, 3>>(131),
               .offset = at<std::array<double, 3>>(155),
               .global_encoding = at<std::uint16_t>(6),
               .file_source_id = at<std::uint16_t>(4),
               .project_id = at<std::array<char, 16>>(8),
               .system_identifier = text_at(&bytes_[26], 32),
               .creation_day = at<std::uint16_t>(90),
               .creation_year = at<std::uint16_t>(92)};
    require_sound(stream_.file().name(), header_);
    Index const size = at<std::uint16_t>(94);
    if (size < las_header_bytes.at(minor))
      stream_.fail_at(94, "a header of ", size, " bytes is too short for LAS 1.", minor);
    bytes_ += stream_.take_all(size - las_header_bytes[0], "its header");
    if (size > las_header_bytes.at(minor))
      opening_.notes.push_back(concat("left out ", size - las_header_bytes.at(minor),
                                      " unknown bytes at the header's end"));
  }

  void read_record(ByteStream& from, Index head_bytes) {
    std::string_view const head = from.take_all(head_bytes, records_name);
    LasRecord record = record_from_head(head);
    std::uint64_t const size =
        record.is_extended ? load<std::uint64_t>(&head[20]) : load<std::uint16_t>(&head[20]);
    has_index_ = has_index_ || is_index(record);
    bool const is_kept = !is_index(record) && !is_waveforms(record);
    held_bytes_ += head_bytes + (is_kept ? std::min<std::uint64_t>(size, Index{1} << 60) : 0);
    if (held_bytes_ > limits::las_record_bytes) {
      from.fail_at(from.position(), held_bytes_,
                   " bytes of variable-length records are past the limit of ",
                   limits::las_record_bytes);
    }
    if (!is_kept)
      return from.skip(static_cast<Index>(std::min<std::uint64_t>(size, Index{1} << 60)),
                       records_name);
    record.data = from.take_all(static_cast<Index>(size), records_name);
    if (record.user_id != "laszip encoded") return header_.records.push_back(std::move(record));
    if (opening_.compression || record.is_extended || record.record_id != 22204)
      from.fail_at(from.position(), "LASzip's record is repeated, or isn't as LASzip writes it");
    opening_.compression_place = from.position() - std::ssize(record.data);
    opening_.compression = std::move(record.data);
  }

  void find_tail() {
    if (header_.version_minor >= 3 && (header_.global_encoding & inner_waveforms_bit) != 0) {
      opening_.tail = std::max<Index>(at<std::int64_t>(227), 0);
      header_.global_encoding &= ~inner_waveforms_bit;
      opening_.notes.emplace_back("left out the waveforms");
    }
  }

  void read_extended_records() {
    Index const start = header_.version_minor < 4 ? 0 : at<std::int64_t>(235);
    if (start <= 0 || at<std::uint32_t>(243) == 0) return;
    opening_.tail = opening_.tail > 0 ? std::min(opening_.tail, start) : start;
    if (stream_.file().stored_size() == 0) {
      opening_.notes.emplace_back(
          "left out the records after the points, which a pipe gives too late; they may hold the "
          "coordinate system");
      return;
    }
    ByteStream again(stream_.file().name());
    again.skip(start, "the points, or before its extended records");
    for (auto left = at<std::uint32_t>(243); left > 0; --left)
      read_record(again, extended_head_bytes);
  }

  void describe_point() {
    RecordFormat& record = opening_.record = standard_record(header_);
    Index const length = at<std::uint16_t>(105);
    if (length < record.bytes)
      stream_.fail_at(105, "a point has ", length, " bytes, but its fields need ", record.bytes);
    RecordFormat described = record;
    for (LasRecord const& list : header_.records) {
      std::string_view rest = describes_extra_bytes(list) ? list.data : std::string_view{};
      for (; std::ssize(rest) >= descriptor_bytes; rest.remove_prefix(descriptor_bytes)) {
        if (!add_extra_bytes(described, rest))
          stream_.fail_at(stream_.position(), excerpt(text_at(&rest[4], 32)),
                          " has the unknown type ", int{load<std::uint8_t>(&rest[2])});
      }
    }
    if (described.bytes > length) {
      opening_.notes.push_back(concat("ignored the record that describes ",
                                      described.bytes - record.bytes,
                                      " extra bytes, since a point has ", length - record.bytes));
      std::erase_if(header_.records, describes_extra_bytes);
    } else {
      record = std::move(described);
    }
    if (length > record.bytes) record.add(undescribed_bytes, Scalar::uint8, length - record.bytes);
    if (auto const axis = record.missing_axis())
      stream_.fail_at(stream_.position(), "an extra field is named ", *axis,
                      ", like the coordinate");
    for (StoredColumn const& column : record.columns) {
      if (!column.scaling) continue;
      auto const [scale, offset] = *column.scaling;
      if (scale == 0 || !std::isfinite(scale + offset))
        stream_.fail_at(stream_.position(), excerpt(column.name), " has the scale ", scale,
                        " and the offset ", offset);
      if (bytes_of(column.type) == 8)
        opening_.notes.push_back(
            concat("rounded ", excerpt(column.name), " to 16 digits in scaling it"));
    }
  }

  void count_points() {
    Index const legacy = at<std::uint32_t>(107);
    Index const count = header_.version_minor < 4 ? legacy : at<std::int64_t>(247);
    if (count < 0 || (legacy != 0 && count != 0 && legacy != count))
      stream_.fail_at(247, "the header counts both ", legacy, " and ", count, " points");
    opening_.points = std::max(legacy, count);
  }

  ByteStream& stream_;
  std::string bytes_;
  LasHeader header_;
  LasOpening opening_;
  std::uint64_t held_bytes_ = 0;
  bool has_index_ = false;
};

}  // namespace

LasOpening read_las_opening(ByteStream& stream) { return OpeningReader(stream).read(); }

}  // namespace korral::io::detail
