// KITTI's Velodyne scans: four floats for each point, and no header.
#include "cloud/records.hpp"

namespace korral::io::detail {
namespace {

class KittiRecords : public RecordSource {
 public:
  explicit KittiRecords(ByteStream stream) : stream_(std::move(stream)) {
    for (char const* const name : {"x", "y", "z", "intensity"}) format.add(name, Scalar::float32);
    require_whole_points(stream_.bytes_left().value_or(0));
    sure_points = stream_.bytes_left().value_or(0) / format.bytes;
  }

  std::string_view next() override {
    std::string_view const records = stream_.take(block_bytes);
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
      stream_.fail_at(bytes, "the file ends within a point; a KITTI scan has 16 bytes for each");
  }

  ByteStream stream_;
};

}  // namespace

std::unique_ptr<RecordSource> open_kitti(ByteStream stream) {
  if (lower_case(stream.file().name()).find(".pcd.bin") != std::string::npos) {
    fail(stream.file().name(),
         "a .pcd.bin file is nuScenes', with five floats a point; only KITTI's are read");
  }
  return std::make_unique<KittiRecords>(std::move(stream));
}

}  // namespace korral::io::detail
