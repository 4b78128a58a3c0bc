// Turns a file's columns into a cloud's coordinates and fields, for the cloud readers.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

/// How records become a cloud. A column's name says what it is, and so how a cell merges it.
class CloudLayout {
 public:
  /// `format` has x, y and z, and outlives the layout.
  explicit CloudLayout(RecordFormat const& format);

  points::HostCloud const& empty_cloud() const { return empty_; }
  void append(std::string_view records, points::HostCloud& cloud) const;

 private:
  using Columns = std::vector<StoredColumn const*>;

  void add_field(Columns const& columns, points::Merge merge);

  RecordFormat const& format_;
  Columns axes_;
  std::vector<Columns> sources_;  ///< Of each field.
  points::HostCloud empty_;
};

}  // namespace korral::io::detail
