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

struct ReadCloudOptions {
  /// A text's columns, such as {"id", "x", "y", "z"} or {"x=Easting", "y=Northing", "z=Height"}; or
  /// the floats of a .bin file, in order.
  std::vector<std::string> columns = {};
  /// Of a .bin file.
  std::optional<int> floats_per_point = {};
  /// If there are any, only the points of these classes are kept.
  std::vector<int> classes = {};
  /// LAS marks the points that it means to be left out.
  bool drop_withheld = false;
  /// Points that are left out get NaN for x, y and z instead, so that indices are still the file's.
  bool keep_places = false;
};

/// Whether this build has LASzip.
bool supports_laz();

/// Reads PCD, PLY, LAS, LAZ, COPC, KITTI's .bin or a text file of points.
CloudFile read_cloud(std::filesystem::path const& path, Share const& share = {});

/// Reads one file, or several tiles as one cloud. They must have the same fields and coordinate
/// system. Shares split one file evenly, and take whole tiles of several.
CloudFile read_clouds(std::vector<std::filesystem::path> const& tiles,
                      ReadCloudOptions const& options = {}, Share const& share = {});

/// The same in chunks, for a cloud that is too large to hold. Only a compressed PCD is held whole.
class CloudReader {
 public:
  explicit CloudReader(std::filesystem::path const& path, Share const& share = {});
  CloudReader(std::vector<std::filesystem::path> const& tiles, ReadCloudOptions const& options,
              Share const& share = {});
  CloudReader(CloudReader&&) noexcept;
  CloudReader& operator=(CloudReader&&) noexcept;
  ~CloudReader();

  /// The next `most` points, or all that are left. Every chunk has the same types and fields.
  points::HostCloud read(Index most);
  /// The file is known to be whole only once this is true.
  bool at_end() const;

  /// At the end, a note is added for each of the two counts below that isn't 0.
  std::vector<std::string> const& notes() const;
  /// How many of this share's points the options have left out so far.
  Index withheld_points() const;
  Index points_of_other_classes() const;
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
  CloudEncoding encoding = CloudEncoding::binary;  ///< Only PCD and PLY heed it.
};

/// Whether the extension names PCD, PLY, LAS, LAZ or a text table, and that format has the
/// encoding.
bool can_write_cloud(std::filesystem::path const& path, WriteCloudOptions const& options = {});

/// The file appears whole or not at all; "-" is CSV on standard output. Returns notes on what the
/// format couldn't keep as it was.
std::vector<std::string> write_cloud(std::filesystem::path const& path,
                                     points::HostCloud const& cloud,
                                     WriteCloudOptions const& options = {},
                                     Share const& share = {});

}  // namespace korral::io
