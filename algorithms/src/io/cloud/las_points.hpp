// Gives each of a cloud's fields its place in a LAS point, and packs the points.
#pragma once

#include "cloud/cloud_columns.hpp"
#include "cloud/las_format.hpp"

namespace korral::io::detail {

class LasPoints {
 public:
  /// `cloud` and `share` must outlive this. `name` is for errors.
  LasPoints(std::string name, points::HostCloud const& cloud, Share const& share);

  /// The cloud's own, with any new field described, or one that suits its fields.
  LasHeader const& header() const { return header_; }
  Index point_bytes() const { return record_.bytes; }
  std::vector<std::string> const& notes() const { return notes_; }

  /// The records of this share's finite points.
  std::string pack();

 private:
  void place_extra_fields();
  std::string place_described(std::string_view descriptors);
  std::string unused_name(std::string const& wanted);
  /// Takes the field of this name from those left, if the column can hold it.
  std::optional<ColumnGroup> take(StoredColumn const& column);
  void pack_column(StoredColumn const& column, ColumnGroup const& source, Index first, Index end,
                   char* records) const;

  std::string name_;
  Share const& share_;
  Index rows_;
  CloudColumns columns_;
  std::vector<ColumnGroup> left_;
  LasHeader header_;
  RecordFormat record_;
  std::vector<std::optional<ColumnGroup>> sources_;  ///< Of each of the record's columns.
  std::vector<std::string> notes_;
};

}  // namespace korral::io::detail
