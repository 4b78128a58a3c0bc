// Reads and writes point clouds with all their fields. Points that aren't finite are kept. An error
// names the file, the line or byte, and the cause.
#pragma once

#include <filesystem>
#include <memory>

#include <korral/core/share.hpp>
#include <korral/points/host_cloud.hpp>

namespace korral::io {

struct CloudFile : points::HostCloud {
  std::vector<std::string> notes = {};  ///< What was skipped or assumed, for the user to see.
};

/// Reads PCD, PLY, LAS, KITTI's .bin or a text file of points.
CloudFile read_cloud(std::filesystem::path const& path, Share const& share = {});

/// The same in chunks, for a cloud that is too large to hold. Only a compressed PCD is held whole.
class CloudReader {
 public:
  explicit CloudReader(std::filesystem::path const& path, Share const& share = {});
  CloudReader(CloudReader&&) noexcept;
  CloudReader& operator=(CloudReader&&) noexcept;
  ~CloudReader();

  /// The next `most` points, or all that are left. Every chunk has the same types and fields.
  points::HostCloud read(Index most);
  /// The file is known to be whole only once this is true.
  bool at_end() const;

  std::vector<std::string> const& notes() const;
  /// About how much memory a point takes, to choose a chunk by.
  Index point_bytes() const;
  /// From 0 to 1. It stays 0 for a pipe.
  double fraction_read() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

enum class CloudEncoding : std::uint8_t {
  binary,
  ascii,
  binary_compressed,  ///< PCD only.
  binary_big_endian,  ///< PLY only.
};

struct WriteCloudOptions {
  CloudEncoding encoding = CloudEncoding::binary;  ///< Text tables ignore it.
};

/// Whether the extension names PCD, PLY or a text table, and that format has the encoding.
bool can_write_cloud(std::filesystem::path const& path, WriteCloudOptions const& options = {});

/// The file appears whole or not at all; "-" is CSV on standard output. Returns notes on what the
/// format couldn't keep as it was.
std::vector<std::string> write_cloud(std::filesystem::path const& path,
                                     points::HostCloud const& cloud,
                                     WriteCloudOptions const& options = {},
                                     Share const& share = {});

}  // namespace korral::io
