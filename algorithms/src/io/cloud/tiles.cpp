#include "cloud/tiles.hpp"

#include <set>

#include "cloud/cloud_layout.hpp"
#include "cloud/las_format.hpp"

namespace korral::io::detail {
namespace {

using points::HostCloud;

std::string describe_field(HostCloud const& cloud, std::size_t f) {
  if (f >= cloud.fields.size()) return "none";
  auto const& field = cloud.fields[f];
  return concat(excerpt(field.names[0]), " (", field.width, " x ", name_of(field.type), ")");
}

/// Each record of a kind, in a form that can be compared.
std::multiset<std::string> coordinate_system_of(HostCloud const& cloud) {
  std::multiset<std::string> records;
  if (!cloud.las) return records;
  for (points::LasRecord const& record : cloud.las->records) {
    if (!is_coordinate_system(record)) continue;
    records.insert(concat(record.record_id, ' ',
                          record.data.substr(0, record.data.find_last_not_of('\0') + 1)));
  }
  return records;
}

/// Each tile has its own least and greatest values, which the whole can't keep.
std::string extra_bytes_of(points::LasHeader& header) {
  std::string all;
  for (points::LasRecord& record : header.records) {
    if (!describes_extra_bytes(record)) continue;
    for (std::size_t at = 0; at + descriptor_bytes <= record.data.size(); at += descriptor_bytes)
      all += forget_range(&record.data[at]);
  }
  return all;
}

std::shared_ptr<LasHeader> joined_header(std::string const& name, LasHeader tile,
                                         std::string const& first, LasHeader all,
                                         std::vector<std::string>& notes) {
  if (extra_bytes_of(tile) != extra_bytes_of(all))
    fail(name, "its extra fields have other types, scales or no_data than those of ", first);
  if (has_gps_time(tile.point_format) &&
      ((tile.global_encoding ^ all.global_encoding) & standard_time_bit) != 0) {
    fail(name, "its GPS time counts from another start than that of ", first);
  }
  if (tile.scale != all.scale || tile.offset != all.offset)
    notes.push_back(
        "the tiles' scales or offsets differ; took the finest scale, and the offset of " + first);
  for (std::size_t a = 0; a < 3; ++a) {
    if (std::abs(tile.scale[a]) < std::abs(all.scale[a])) all.scale[a] = tile.scale[a];
  }
  return std::make_shared<LasHeader>(std::move(all));
}

void join(std::string const& name, HostCloud const& tile, std::string const& first,
          CloudFile& all) {
  for (std::size_t f = 0; f < std::max(tile.fields.size(), all.fields.size()); ++f) {
    if (describe_field(tile, f) != describe_field(all, f) ||
        tile.fields[f].names != all.fields[f].names) {
      fail(name, "its fields differ from those of ", first, ": it has ", describe_field(tile, f),
           " where that has ", describe_field(all, f));
    }
    if (!all.fields[f].no_data) all.fields[f].no_data = tile.fields[f].no_data;
  }
  if (coordinate_system_of(tile) != coordinate_system_of(all))
    fail(name, "its coordinate system differs from that of ", first);
  if (tile.xyz.index() > all.xyz.index()) all.xyz = tile.xyz;
  if (tile.stored_as != all.stored_as) all.stored_as.reset();
  if (tile.viewpoint != all.viewpoint)
    all.notes.push_back("the tiles have several viewpoints; took that of " + first);
  if (!all.las) all.las = tile.las;
  if (tile.las) all.las = joined_header(name, *tile.las, first, *all.las, all.notes);
}

}  // namespace

CloudFile join_tiles(Paths const& tiles, ReadCloudOptions const& options) {
  CloudFile all;
  std::set<std::filesystem::path> seen;
  for (auto const& path : tiles) {
    if (exists(path) && !is_regular_file(path))
      fail(path.string(), "one of several tiles must be a file, and not a pipe");
    auto const source = open_records(path, options, {});
    if (!seen.insert(canonical(path)).second) fail(path.string(), "this tile is given twice");
    HostCloud const tile = CloudLayout(source->format).empty_cloud();
    if (seen.size() == 1) all = {tile};
    if (seen.size() > 1) join(path.string(), tile, tiles[0].string(), all);
    all.notes.insert(all.notes.end(), source->notes.begin(), source->notes.end());
  }
  std::set<std::string> said;
  std::erase_if(all.notes, [&](std::string const& note) { return !said.insert(note).second; });
  return all;
}

Paths own_tiles(Paths const& tiles, Share const& share) {
  Index total = 0;
  for (auto const& path : tiles) total += static_cast<Index>(file_size(path)) + 1;
  Paths own;
  Index before = 0;
  for (auto const& path : tiles) {
    Index const size = static_cast<Index>(file_size(path)) + 1;
    Index const middle = before + size / 2 - share.begin(total);
    if (middle >= 0 && middle < share.size(total)) own.push_back(path);
    before += size;
  }
  return own;
}

}  // namespace korral::io::detail
