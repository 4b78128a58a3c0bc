#include "cloud/las_writer.hpp"

#include <korral/io/output_file.hpp>

#include "cloud/las_points.hpp"
#include "cloud/laz.hpp"

namespace korral::io::detail {
namespace {

/// What the header says of all shares' points.
struct Inventory {
  Index points = 0;
  std::array<Index, 16> by_return{};
  std::array<Index, 3> low{};
  std::array<Index, 3> high{};

  Inventory(std::string_view records, Index point_bytes, int format, Share const& share)
      : points(share.sum(std::ssize(records) / point_bytes)) {
    if (points == 0) return;
    low.fill(std::numeric_limits<Index>::max());
    high.fill(std::numeric_limits<Index>::min());
    for (; !records.empty(); records.remove_prefix(point_bytes)) {
      ++by_return[records[14] & (is_extended(format) ? 15 : 7)];
      for (std::size_t a = 0; a < 3; ++a) {
        low[a] = std::min<Index>(low[a], load<std::int32_t>(&records[4 * a]));
        high[a] = std::max<Index>(high[a], load<std::int32_t>(&records[4 * a]));
      }
    }
    for (Index& count : by_return) count = share.sum(count);
    for (Index& bound : low) bound = std::ranges::min(share.gather(bound));
    for (Index& bound : high) bound = std::ranges::max(share.gather(bound));
  }

  bool fits_legacy_counts() const { return points >> 32 == 0; }
};

struct Records {
  std::string bytes;
  std::uint32_t count = 0;

  void add(LasRecord const& record, Index head_bytes) {
    std::string head(head_bytes, '\0');
    record.user_id.copy(&head[2], 16);
    store<std::uint16_t>(&head[18], record.record_id);
    if (head_bytes == extended_head_bytes) store<std::uint64_t>(&head[20], record.data.size());
    if (head_bytes == record_head_bytes) store<std::uint16_t>(&head[20], record.data.size());
    record.description.copy(&head[head_bytes - 32], 32);
    bytes += head + record.data;
    ++count;
  }
};

struct FileLayout {
  int minor;
  bool is_compressed;
  Index point_bytes;
  Records before = {};
  Records after = {};
  Index all_point_bytes = 0;

  Index start() const { return las_header_bytes.at(minor) + std::ssize(before.bytes); }
};

std::string header_bytes(LasHeader const& header, Inventory const& inventory,
                         FileLayout const& layout) {
  std::string bytes(las_header_bytes.at(layout.minor), '\0');
  std::string_view("LASF").copy(bytes.data(), 4);
  store<std::uint16_t>(&bytes[4], header.file_source_id);
  store<std::uint16_t>(&bytes[6], header.global_encoding);
  std::ranges::copy(header.project_id, &bytes[8]);
  bytes[24] = 1;
  bytes[25] = static_cast<char>(layout.minor);
  header.system_identifier.copy(&bytes[26], 32);
  std::string_view("Korral").copy(&bytes[58], 32);
  store<std::uint16_t>(&bytes[90], header.creation_day);
  store<std::uint16_t>(&bytes[92], header.creation_year);
  store<std::uint16_t>(&bytes[94], bytes.size());
  store<std::uint32_t>(&bytes[96], layout.start());
  store<std::uint32_t>(&bytes[100], layout.before.count);
  bytes[104] = static_cast<char>(header.point_format | (layout.is_compressed ? compressed_bit : 0));
  store<std::uint16_t>(&bytes[105], layout.point_bytes);
  if (inventory.fits_legacy_counts() && !is_extended(header.point_format)) {
    store<std::uint32_t>(&bytes[107], inventory.points);
    for (std::size_t r = 0; r < 5; ++r)
      store<std::uint32_t>(&bytes[111 + 4 * r], inventory.by_return[r + 1]);
  }
  for (std::size_t a = 0; a < 3; ++a) {
    auto const place = [&](Index steps) {
      return static_cast<double>(steps) * header.scale[a] + header.offset[a];
    };
    auto const [low, high] = std::minmax({place(inventory.low[a]), place(inventory.high[a])});
    store<double>(&bytes[131 + 8 * a], header.scale[a]);
    store<double>(&bytes[155 + 8 * a], header.offset[a]);
    store<double>(&bytes[179 + 16 * a], high);
    store<double>(&bytes[187 + 16 * a], low);
  }
  if (layout.minor < 4) return bytes;
  if (layout.after.count > 0)
    store<std::int64_t>(&bytes[235], layout.start() + layout.all_point_bytes);
  store<std::uint32_t>(&bytes[243], layout.after.count);
  store<std::int64_t>(&bytes[247], inventory.points);
  std::memcpy(&bytes[255], &inventory.by_return[1], 15 * sizeof(Index));
  return bytes;
}

}  // namespace

std::vector<std::string> write_las(std::filesystem::path const& path,
                                   points::HostCloud const& cloud, Share const& share) {
  LasPoints points(path.string(), cloud, share);
  LasHeader const& header = points.header();
  FileLayout layout{header.version_minor, lower_extension(path) == ".laz", points.point_bytes()};
  auto const compressor =
      layout.is_compressed
          ? make_laz_compressor(path.string(), header.point_format, layout.point_bytes)
          : nullptr;
  std::string records = points.pack();
  Inventory const inventory(records, layout.point_bytes, header.point_format, share);
  if (compressor && inventory.points > limits::laz_points)
    fail(path.string(), inventory.points, " points are past LAZ's limit of ", limits::laz_points);
  for (LasRecord const& record : header.records) {
    bool const follows = record.is_extended || record.data.size() >> 16 != 0;
    (follows ? layout.after : layout.before)
        .add(record, follows ? extended_head_bytes : record_head_bytes);
  }
  if (compressor) layout.before.add(compressor->record(), record_head_bytes);
  auto notes = points.notes();
  if (layout.minor < 4 && (layout.after.count > 0 || !inventory.fits_legacy_counts() ||
                           is_extended(header.point_format))) {
    layout.minor = 4;
    notes.push_back(
        concat("wrote LAS 1.4, since 1.", header.version_minor, " can't hold this cloud"));
  }

  OutputFile file(path, share);
  auto const supply = [&](Share::UseBytes const& use) { share.collect(records, use); };
  if (share.part != 0) {
    supply({});
  } else {
    std::string const compressed = compressor ? compressor->compress(layout.start(), supply) : "";
    layout.all_point_bytes =
        compressor ? std::ssize(compressed) : inventory.points * layout.point_bytes;
    file.write(header_bytes(header, inventory, layout) + layout.before.bytes);
    file.write(compressed);
    if (!compressor) supply([&](std::string_view some) { file.write(some); });
    file.write(layout.after.bytes);
  }
  file.commit();
  return notes;
}

}  // namespace korral::io::detail
