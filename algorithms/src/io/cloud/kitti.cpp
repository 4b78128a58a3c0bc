// Lidar scans without a header: four floats for each point in KITTI's, and five in nuScenes'.
#include "cloud/records.hpp"

namespace korral::io::detail {
namespace {

class KittiRecords : public RecordSource {
 public:
  KittiRecords(ByteStream stream, Names const& names) : stream_(std::move(stream)) {
    for (std::string const& name : names) {
      if (name.empty() || name == "_") {
        format.bytes += sizeof(float);
      } else {
        format.add(name, Scalar::float32);
      }
    }
    if (auto const axis = format.missing_axis())
      fail(stream_.file().name(), "--columns must list the floats in order, with one named ",
           *axis);
    require_whole_points(stream_.bytes_left().value_or(0));
    sure_points = stream_.bytes_left().value_or(0) / format.bytes;
  }

  std::string_view next() override {
    std::string_view const records = stream_.take(block_bytes / format.bytes * format.bytes);
    require_whole_points(stream_.position());
    return records;
  }

  InputFile const& file() const override { return stream_.file(); }

  void narrow(Share const& share) override {
    auto const bytes = static_cast<Index>(file().measure());
    require_whole_points(bytes);
    sure_points = share.size(bytes / format.bytes);
    stream_.restrict_to(share.begin(bytes / format.bytes) * format.bytes,
                        sure_points * format.bytes);
  }

 private:
  void require_whole_points(Index bytes) const {
    if (bytes % format.bytes != 0)
      stream_.fail_at(bytes, "the file ends within a point of ", format.bytes / 4,
                      " floats; --floats-per-point gives another number");
  }

  ByteStream stream_;
};

}  // namespace

std::unique_ptr<RecordSource> open_kitti(ByteStream stream, ReadCloudOptions const& options) {
  std::filesystem::path const path = stream.file().name();
  bool const is_nuscenes =
      lower_case(path.filename().string()).find(".pcd.bin") != std::string::npos;
  Names names = options.columns;
  Index const usual = is_nuscenes ? 5 : 4;
  Index const floats = options.floats_per_point.value_or(names.empty() ? usual : std::ssize(names));
  if (floats < 3 || floats > limits::fields)
    fail(path.string(), "a point can't have ", floats, " floats, but only 3 to ", limits::fields);
  if (!names.empty() && std::ssize(names) != floats)
    fail(path.string(), "--columns names ", names.size(), " of its ", floats, " floats");
  constexpr std::array usual_names{"x", "y", "z", "intensity", "ring"};
  for (Index k = std::ssize(names); k < floats; ++k)
    names.push_back(k < usual ? usual_names.at(k) : concat("column_", k + 1));
  auto source = std::make_unique<KittiRecords>(std::move(stream), names);
  if (options.columns.empty() && !options.floats_per_point) {
    source->notes.push_back(
        concat("assumed ", is_nuscenes ? "nuScenes' five" : "KITTI's four",
               " floats for each point; --floats-per-point gives another number"));
  }
  return source;
}

}  // namespace korral::io::detail
