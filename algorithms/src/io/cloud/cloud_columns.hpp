// Turns a cloud's fields into a file's columns, for the cloud writers.
#pragma once

#include <deque>

#include <korral/io/tables.hpp>
#include <korral/points/host_cloud.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// What a header declares as one: `count` values that lie side by side in each row.
struct ColumnGroup {
  std::string name;
  points::Scalar type;
  Index count;
  char const* first;
  Index row_bytes;
  bool is_color = false;
  std::optional<long double> no_data = {};

  /// Value `k`, counted along the rows.
  long double value(Index k) const;

  /// With several, they are NAME_0, NAME_1 and so on.
  std::vector<Column> columns() const;
};

/// The greatest of the shares' values.
double greatest(Share const& share, double value);

/// A cloud's values, rearranged as a format and its readers expect them.
class CloudColumns {
 public:
  /// The coordinates' type: the one that the cloud asks for in a file, or that of its `xyz`.
  enum Coordinates : bool { as_stored, as_held };

  /// `cloud` and `share` must outlive this. `name` is for errors.
  CloudColumns(std::string name, points::HostCloud const& cloud, Share const& share,
               Coordinates coordinates = as_stored);

  /// Text can't carry the bits of a float that is NaN, as an opaque colour may be.
  void make_colors_integers();
  void suit_pcd();
  void suit_ply();
  /// Gives LAS its red, green and blue of 16 bits.
  void suit_las_colors();

  /// Returns false, and changes nothing, if a value of any share doesn't fit.
  bool convert(ColumnGroup& group, points::Scalar type);

  std::vector<ColumnGroup> const& groups() const { return groups_; }
  std::vector<Column> columns() const;
  std::vector<std::string> const& notes() const { return notes_; }

 private:
  void add_field(points::HostField const& field);
  void rename_normals(std::string const& from, std::string const& to);
  void make_names_words();
  void show_no_data();
  void pack_color();
  void unpack_color();
  /// Makes red, green, blue and alpha span the range of `type`.
  void scale_colors(points::Scalar type);
  void scale_channels(std::vector<ColumnGroup*> const& parts, points::Scalar type);
  std::vector<ColumnGroup>::iterator find(std::string const& name);
  void note_rounding(std::vector<ColumnGroup> const& before);

  std::string name_;
  Share const& share_;
  Index rows_;
  std::vector<ColumnGroup> groups_;
  std::deque<std::vector<char>> made_;
  std::vector<std::string> notes_;
};

}  // namespace korral::io::detail
