#include <korral/io/clouds.hpp>

#include "cloud/cloud_layout.hpp"
#include "cloud/point_filter.hpp"
#include "cloud/tiles.hpp"

namespace korral::io {

using namespace detail;

struct CloudReader::State {
  /// One file that is being read.
  struct Tile {
    std::unique_ptr<RecordSource> source;
    CloudLayout layout{source->format};
    Index done = 0;
  };

  ReadCloudOptions options;
  std::unique_ptr<Tile> tile;
  CloudFile blank;
  PointFilter filter;
  Paths paths;  ///< This share's.
  std::size_t opened;
  std::string_view pending;

  State(Paths const& all, ReadCloudOptions wanted, Share const& share)
      : options(std::move(wanted)),

        tile(all.size() == 1 ? open(all[0], share) : nullptr),
        blank(tile ? CloudFile{tile->layout.empty_cloud(), tile->source->notes}
                   : join_tiles(all, options)),
        filter(all[0].string(), blank, options),
        paths(tile ? all : own_tiles(all, share)),
        opened(tile ? 1 : 0) {
    fetch();
  }

  std::unique_ptr<Tile> open(std::filesystem::path const& path, Share const& share) const {
    return std::make_unique<Tile>(Tile{open_records(path, options, share)});
  }

  void fetch() {
    if (tile) pending = tile->source->next();
    while (pending.empty() && opened < paths.size()) {
      tile.reset();
      tile = open(paths[opened++], {});
      pending = tile->source->next();
    }
  }

  points::HostCloud read(Index most) {
    points::HostCloud cloud = static_cast<points::HostCloud const&>(blank);
    if (pending.empty()) return cloud;
    reserve(cloud, std::clamp<Index>(tile->source->sure_points - tile->done, 0, most));
    while (!pending.empty() && cloud.size() < most) {
      Index const bytes = tile->source->format.bytes;
      Index const first = cloud.size();
      Index const count = std::min(std::ssize(pending) / bytes, most - first);
      tile->layout.append(pending.substr(0, count * bytes), cloud);
      filter.apply(cloud, first);
      tile->done += count;
      pending.remove_prefix(count * bytes);
      if (pending.empty()) fetch();
    }
    if (pending.empty()) std::ranges::copy(filter.notes(), std::back_inserter(blank.notes));
    return cloud;
  }

  static void reserve(points::HostCloud& cloud, Index count) {
    std::visit([&](auto& xyz) { xyz.reserve(3 * count); }, cloud.xyz);
    for (auto& field : cloud.fields) field.bytes.reserve(count * field.row_bytes());
  }
};

CloudReader::CloudReader(std::filesystem::path const& path, Share const& share)
    : CloudReader(Paths{path}, {}, share) {}

CloudReader::CloudReader(Paths const& tiles, ReadCloudOptions const& options, Share const& share) {
  if (tiles.empty()) detail::fail("korral::io::CloudReader", "no file was given");
  state_ = within_memory(tiles[0], [&] { return std::make_unique<State>(tiles, options, share); });
}

CloudReader::CloudReader(CloudReader&&) noexcept = default;
CloudReader& CloudReader::operator=(CloudReader&&) noexcept = default;
CloudReader::~CloudReader() = default;

points::HostCloud CloudReader::read(Index most) {
  if (most < 1) detail::fail("korral::io::CloudReader", "a chunk can't have ", most, " points");
  if (!state_->tile) return state_->read(most);
  return within_memory(state_->tile->source->file().name(), [&] { return state_->read(most); });
}

bool CloudReader::at_end() const { return state_->pending.empty(); }

std::vector<std::string> const& CloudReader::notes() const { return state_->blank.notes; }

Index CloudReader::withheld_points() const { return state_->filter.withheld(); }

Index CloudReader::points_of_other_classes() const { return state_->filter.other_classes(); }

Index CloudReader::point_bytes() const {
  Index bytes = state_->blank.xyz.index() == 0 ? 12 : 24;
  for (auto const& field : state_->blank.fields) bytes += field.row_bytes();
  return bytes;
}

double CloudReader::fraction_read() const {
  if (!state_->tile) return 1;
  auto const& [source, layout, done] = *state_->tile;
  double const of_tile = source->sure_points > 0
                             ? static_cast<double>(done) / static_cast<double>(source->sure_points)
                             : source->file().fraction_read();
  return (static_cast<double>(state_->opened - 1) + of_tile) /
         static_cast<double>(state_->paths.size());
}

CloudFile read_cloud(std::filesystem::path const& path, Share const& share) {
  return read_clouds({path}, {}, share);
}

CloudFile read_clouds(Paths const& tiles, ReadCloudOptions const& options, Share const& share) {
  CloudReader reader(tiles, options, share);
  return {reader.read(std::numeric_limits<Index>::max()), reader.notes()};
}

}  // namespace korral::io
