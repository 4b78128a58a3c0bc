// LASzip goes back to write where its table of chunks is, so the points are compressed in memory.
#include <sstream>

#include "cloud/laszip_handle.hpp"
#include "cloud/laz.hpp"

namespace korral::io::detail {
namespace {

class Compressor : public LazCompressor {
 public:
  Compressor(std::string const& name, int format, Index point_bytes)
      : laszip_(name, format, point_bytes), point_bytes_(point_bytes) {
    check(laszip_request_native_extension(laszip_.get(), 1));
    check(laszip_set_point_type_and_size(laszip_.get(), static_cast<laszip_U8>(format),
                                         static_cast<laszip_U16>(point_bytes)));
  }

  LasRecord record() override {
    laszip_U8* bytes = nullptr;  // LASzip frees them.
    laszip_U32 size = 0;
    check(laszip_create_laszip_vlr(laszip_.get(), &bytes, &size));
    return {"laszip encoded", 22204, "LASzip",
            std::string(bytes + record_head_bytes, bytes + size)};
  }

  std::string compress(Index start,
                       std::function<void(Share::UseBytes const&)> const& supply) override {
    file_ << std::string(start, '\0');
    check(laszip_open_writer_stream(laszip_.get(), file_, 1, 1));
    supply([&](std::string_view records) {
      for (; !records.empty(); records.remove_prefix(point_bytes_)) {
        laszip_.record_to_point(&records.front());
        check(laszip_write_point(laszip_.get()));
      }
    });
    check(laszip_close_writer(laszip_.get()));
    if (!file_) throw std::bad_alloc();
    return std::move(file_).str().erase(0, start);
  }

 private:
  void check(laszip_I32 status) const { laszip_.check(status, "write it"); }

  std::ostringstream file_;
  LaszipHandle laszip_;
  Index point_bytes_;
};

}  // namespace

std::unique_ptr<LazCompressor> make_laz_compressor(std::string const& name, int format,
                                                   Index point_bytes) {
  return std::make_unique<Compressor>(name, format, point_bytes);
}

}  // namespace korral::io::detail
