#include "cloud/records.hpp"

#include "text/binary_signs.hpp"

namespace korral::io::detail {
namespace {

constexpr char const* formats = "PCD, PLY, LAS, LAZ, KITTI's .bin and tables of points as text";

std::unique_ptr<RecordSource> open_format(std::filesystem::path const& path,
                                          ReadCloudOptions const& options, Share const& share) {
  std::string const extension = format_extension(path);
  ByteStream stream(path);
  std::string const start(stream.peek(telling_bytes));
  auto* open = open_las;
  if (start.starts_with("ply\n") || start.starts_with("ply\r")) {
    open = open_ply;
  } else if (!start.starts_with("LASF")) {
    refuse_other_formats(path.string(), start, formats);
    if (extension != ".las" && extension != ".laz") open = nullptr;
    if (extension == ".ply") open = open_ply;
    if (extension == ".pcd" || start.starts_with("# .PCD")) open = open_pcd;
  }
  if (open == nullptr && extension == ".bin") return open_kitti(std::move(stream), options);
  if (options.floats_per_point) fail(path.string(), "--floats-per-point is only for a .bin file");
  if (open != nullptr) {
    if (!options.columns.empty())
      fail(path.string(), "it names its own fields, so it takes no --columns");
    return open(std::move(stream));
  }
  for (char const* const other : {".obj", ".off", ".e57", ".stl", ".ptx"}) {
    if (extension == other) fail(path.string(), other, " files can't be read, but only ", formats);
  }
  require_text(path.string(), start, formats);
  return open_cloud_text(std::move(stream), options.columns, share);
}

void require_usual_point(std::string const& name, RecordFormat const& format) {
  if (std::ssize(format.columns) > limits::fields)
    fail(name, format.columns.size(), " fields are past the limit of ", limits::fields);
  if (auto const axis = format.missing_axis()) fail(name, "two fields are named ", *axis);
  Index values = 0;
  for (StoredColumn const& column : format.columns) values += column.count;
  if (values > limits::values)
    fail(name, values, " values for each point are past the limit of ", limits::values);
}

}  // namespace

std::unique_ptr<RecordSource> open_records(std::filesystem::path const& path,
                                           ReadCloudOptions const& options, Share const& share) {
  require_shareable(path, share);
  auto source = open_format(path, options, share);
  require_usual_point(path.string(), source->format);
  if (share.parts > 1) source->narrow(share);
  return source;
}

}  // namespace korral::io::detail
