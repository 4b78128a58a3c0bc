#include <korral/io/clouds.hpp>

#include "cloud/cloud_layout.hpp"

namespace korral::io {

using namespace detail;

namespace {

/// A signature counts for more than an extension.
std::unique_ptr<RecordSource> open_records(std::filesystem::path const& path) {
  std::string const extension = format_extension(path);
  ByteStream stream(path);
  std::string const start(stream.peek(8));
  if (start.starts_with("LASF")) return open_las(std::move(stream));
  if (start.starts_with("ply\n") || start.starts_with("ply\r")) return open_ply(std::move(stream));
  if (start.starts_with("# .PCD") || extension == ".pcd") return open_pcd(std::move(stream));
  if (extension == ".ply") return open_ply(std::move(stream));
  if (extension == ".las" || extension == ".laz") return open_las(std::move(stream));
  if (extension == ".bin") return open_kitti(std::move(stream));
  for (char const* const other : {".obj", ".off", ".e57", ".stl", ".ptx"}) {
    if (extension == other) {
      detail::fail(path.string(), other,
                   " files can't be read; use PCD, PLY, LAS or a text file of points");
    }
  }
  return open_cloud_text(std::move(stream), extension);
}

void require_usual_point(std::string const& name, RecordFormat const& format) {
  if (std::ssize(format.columns) > limits::fields)
    detail::fail(name, format.columns.size(), " fields are past the limit of ", limits::fields);
  if (auto const axis = format.missing_axis()) detail::fail(name, "two fields are named ", *axis);
  Index values = 0;
  for (StoredColumn const& column : format.columns) values += column.count;
  if (values > limits::values)
    detail::fail(name, values, " values for each point are past the limit of ", limits::values);
}

std::unique_ptr<RecordSource> open_share(std::filesystem::path const& path, Share const& share) {
  require_shareable(path, share);
  auto source = open_records(path);
  require_usual_point(path.string(), source->format);
  if (share.parts > 1) source->narrow(share);
  return source;
}

}  // namespace

struct CloudReader::State {
  std::unique_ptr<RecordSource> source;
  CloudLayout layout{source->format};
  std::string_view pending = source->next();
  Index done = 0;

  points::HostCloud read(Index most) {
    auto cloud = layout.empty_cloud(std::clamp<Index>(source->sure_points - done, 0, most));
    while (!pending.empty() && cloud.size() < most) {
      Index const count = std::min(std::ssize(pending) / source->format.bytes, most - cloud.size());
      layout.append(pending.substr(0, count * source->format.bytes), cloud);
      pending.remove_prefix(count * source->format.bytes);
      if (pending.empty()) pending = source->next();
    }
    done += cloud.size();
    return cloud;
  }
};

CloudReader::CloudReader(std::filesystem::path const& path, Share const& share)
    : state_(within_memory(
          path, [&] { return std::make_unique<State>(State{open_share(path, share)}); })) {}
CloudReader::CloudReader(CloudReader&&) noexcept = default;
CloudReader& CloudReader::operator=(CloudReader&&) noexcept = default;
CloudReader::~CloudReader() = default;

points::HostCloud CloudReader::read(Index most) {
  if (most < 1) detail::fail("korral::io::CloudReader", "a chunk can't have ", most, " points");
  return within_memory(state_->source->file().name(), [&] { return state_->read(most); });
}

bool CloudReader::at_end() const { return state_->pending.empty(); }

std::vector<std::string> const& CloudReader::notes() const { return state_->source->notes; }

Index CloudReader::point_bytes() const { return state_->source->format.bytes; }

double CloudReader::fraction_read() const {
  RecordSource const& source = *state_->source;
  if (source.sure_points > 0)
    return static_cast<double>(state_->done) / static_cast<double>(source.sure_points);
  return source.file().fraction_read();
}

CloudFile read_cloud(std::filesystem::path const& path, Share const& share) {
  CloudReader reader(path, share);
  return {reader.read(std::numeric_limits<Index>::max()), reader.notes()};
}

}  // namespace korral::io
