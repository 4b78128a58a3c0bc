// The interface of the cloud readers, which all yield records: each point's values in a row of
// bytes.
#pragma once

#include <algorithm>

#include <korral/io/clouds.hpp>

#include "cloud/byte_stream.hpp"
#include "text/column_roles.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {

using points::Scalar;

struct StoredColumn {
  std::string name;
  Scalar type;
  Index count;
  Index first_byte;
  /// LAS packs flags into bytes, and keeps reals as integers with a scale and an offset.
  int first_bit = 0;
  int bits = 0;
  std::optional<std::pair<double, double>> scaling = {};
  std::optional<long double> no_data = {};  ///< As it is stored.

  Scalar value_type() const { return scaling ? Scalar::float64 : type; }
  bool is_packed_color() const {
    return count == 1 && bytes_of(type) == 4 && !scaling &&
           (lower_case(name) == "rgb" || lower_case(name) == "rgba");
  }
};

struct RecordFormat {
  std::vector<StoredColumn> columns;
  Index bytes = 0;
  bool big_endian = false;
  std::array<double, 7> viewpoint = points::HostCloud{}.viewpoint;
  std::shared_ptr<points::LasHeader const> las;

  StoredColumn& add(std::string name, Scalar type, Index count = 1) {
    std::erase(name, '\0');  // Fixed-width writers leave them after a name.
    columns.push_back({printable_name(std::move(name)), type, count, bytes});
    bytes += count * bytes_of(type);
    return columns.back();
  }

  /// The one column of this name, in any letter case, if it holds one value.
  StoredColumn const* find(std::string_view name) const {
    auto const has_name = [&](StoredColumn const& c) { return lower_case(c.name) == name; };
    auto const column = std::ranges::find_if(columns, has_name);
    return std::ranges::count_if(columns, has_name) == 1 && column->count == 1 ? &*column : nullptr;
  }

  std::optional<char> missing_axis() const {
    for (char const* const axis : {"x", "y", "z"}) {
      if (find(axis) == nullptr) return *axis;
    }
    return {};
  }
};

class RecordSource {
 public:
  static constexpr Index block_bytes = 1 << 20;

  virtual ~RecordSource() = default;

  /// Some whole records, which are valid until the next call. There are none only once the whole
  /// file has been read and checked.
  virtual std::string_view next() = 0;
  virtual InputFile const& file() const = 0;
  /// Keeps only a share of the records, before any has been read.
  virtual void narrow(Share const& share) = 0;

  RecordFormat format;
  std::vector<std::string> notes;
  Index sure_points = 0;  ///< How many the file is known to have room for.
};

inline std::string ended_early(Index found, Index promised) {
  return concat("the file ends after ", found, " of the ", promised,
                " points that its header promises");
}

inline std::string too_many(Index promised) {
  return concat("the header promises ", promised, " points, but there are more");
}

std::unique_ptr<RecordSource> open_pcd(ByteStream stream);
std::unique_ptr<RecordSource> open_ply(ByteStream stream);
std::unique_ptr<RecordSource> open_las(ByteStream stream);
std::unique_ptr<RecordSource> open_kitti(ByteStream stream, ReadCloudOptions const& options);
std::unique_ptr<RecordSource> open_cloud_text(ByteStream stream, Names const& columns,
                                              Share const& share);

/// Any of them, by its signature or else its extension, and narrowed to the share.
std::unique_ptr<RecordSource> open_records(std::filesystem::path const& path,
                                           ReadCloudOptions const& options, Share const& share);

}  // namespace korral::io::detail
