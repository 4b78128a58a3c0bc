#include "cloud/cloud_columns.hpp"

#include <cmath>
#include <iomanip>
#include <map>
#include <utility>

#include "cloud/records.hpp"

namespace korral::io::detail {
namespace {

template <class T>
bool fits(long double value) {
  if (!std::isfinite(value)) return std::is_floating_point_v<T>;
  if (value < std::numeric_limits<T>::lowest() || value > std::numeric_limits<T>::max())
    return false;
  return std::is_same_v<T, float> || static_cast<T>(value) == value;
}

}  // namespace

std::vector<Column> ColumnGroup::columns() const {
  std::vector<Column> all;
  with_scalar(type, [&]<class T>(T) {
    for (Index k = 0; k < count; ++k) {
      all.push_back({count == 1 ? name : concat(name, '_', k),
                     first == nullptr ? nullptr : reinterpret_cast<T const*>(first) + k,
                     row_bytes / bytes_of(type), nullptr, no_data});
    }
  });
  return all;
}

long double ColumnGroup::value(Index k) const {
  return with_scalar(type, [&]<class T>(T) -> long double {
    return load<T>(count == 1 ? first + k * row_bytes
                              : first + k / count * row_bytes + k % count * sizeof(T));
  });
}

double greatest(Share const& share, double value) {
  for (Index const bits : share.gather(std::bit_cast<Index>(value)))
    value = std::max(value, std::bit_cast<double>(bits));
  return value;
}

CloudColumns::CloudColumns(std::string name, points::HostCloud const& cloud, Share const& share,
                           Coordinates coordinates)
    : name_(std::move(name)), share_(share), rows_(cloud.size()) {
  std::visit(
      [&]<class T>(std::vector<T> const& xyz) {
        if (xyz.size() % 3 != 0) fail(name_, xyz.size(), " coordinates don't make points");
        for (std::size_t a = 0; a < 3; ++a) {
          groups_.push_back({std::string(1, "xyz"[a]), points::scalar_of<T>, 1,
                             xyz.empty() ? nullptr : reinterpret_cast<char const*>(&xyz[a]),
                             3 * sizeof(T)});
        }
      },
      cloud.xyz);
  auto const exact = groups_;
  for (ColumnGroup& axis : groups_) {
    Scalar const type = coordinates == as_held ? axis.type : cloud.stored_as.value_or(axis.type);
    if (!convert(axis, type))
      fail(name_, "a value of ", axis.name, " doesn't fit in ", name_of(type));
  }
  if (groups_[0].type == Scalar::float32 && exact[0].type != Scalar::float32) note_rounding(exact);
  for (auto const& field : cloud.fields) add_field(field);
}

void CloudColumns::note_rounding(std::vector<ColumnGroup> const& before) {
  long double error = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    for (Index i = 0; i < rows_; ++i)
      error = std::fmax(error, std::abs(groups_[a].value(i) - before[a].value(i)));
  }
  if (double const largest = greatest(share_, static_cast<double>(error)); largest > 0) {
    notes_.push_back(concat("rounding to float moved a coordinate by up to ", largest,
                            "; far from the origin, --shift auto keeps more digits"));
  }
}

void CloudColumns::add_field(points::HostField const& field) {
  Index const names = std::ssize(field.names);
  if (field.width < 1 || (names != 1 && names != field.width))
    fail(name_, "a field of ", field.width, " columns has ", names, " names");
  if (std::ssize(field.bytes) != rows_ * field.row_bytes()) {
    fail(name_, "the field ", excerpt(field.names[0]), " has ", field.bytes.size(), " bytes, but ",
         rows_, " points need ", rows_ * field.row_bytes());
  }
  for (Index k = 0; k < names; ++k) {
    groups_.push_back(
        {field.names[k], field.type, field.width / names,
         rows_ == 0 ? nullptr : &field.bytes[k * bytes_of(field.type)], field.row_bytes(),
         field.merge == points::Merge::color && field.row_bytes() == 4, field.no_data});
  }
}

void CloudColumns::make_colors_integers() {
  for (ColumnGroup& group : groups_) {
    if (group.is_color) group.type = Scalar::uint32;
  }
}

void CloudColumns::suit_pcd() {
  rename_normals("n", "normal_");
  scale_colors(Scalar::uint8);
  pack_color();
  show_no_data();
  make_names_words();
  if (groups_[0].type == Scalar::float64)
    notes_.emplace_back("the coordinates are doubles, which PCL's own point types don't load");
}

void CloudColumns::suit_ply() {
  rename_normals("normal_", "n");
  unpack_color();
  scale_colors(Scalar::uint8);
  show_no_data();
  for (ColumnGroup& group : groups_) {
    if (is_real(group.type) || bytes_of(group.type) < 8) continue;
    if (!convert(group, is_signed(group.type) ? Scalar::int32 : Scalar::uint32) &&
        !convert(group, Scalar::float64)) {
      fail(name_, "no type of PLY's holds the 64-bit integers of ", excerpt(group.name),
           "; write PCD or text");
    }
    notes_.push_back(concat("wrote ", excerpt(group.name), " as ", name_of(group.type),
                            ", since PLY has no 64-bit integers"));
  }
  make_names_words();
}

std::vector<Column> CloudColumns::columns() const {
  std::vector<Column> all;
  for (ColumnGroup const& group : groups_)
    std::ranges::move(group.columns(), std::back_inserter(all));
  return all;
}

/// PCD and PLY can't declare a value as unknown, but a real can be NaN.
void CloudColumns::show_no_data() {
  for (ColumnGroup& group : groups_) {
    auto const no_data = std::exchange(group.no_data, {});
    if (!no_data || std::isnan(*no_data) || group.is_color) continue;
    if (!is_real(group.type)) {
      notes_.push_back(concat("in ", excerpt(group.name), ", ", std::setprecision(20), *no_data,
                              " stands for no value, which this format can't declare"));
      continue;
    }
    Index const count = rows_ * group.count;
    std::vector<char> bytes(count * bytes_of(group.type));
    with_scalar(group.type, [&]<class T>(T) {
      for (Index k = 0; k < count; ++k) {
        auto const value = static_cast<T>(group.value(k));
        store<T>(&bytes[k * sizeof(T)],
                 value == static_cast<T>(*no_data) ? std::numeric_limits<T>::quiet_NaN() : value);
      }
    });
    group.first = made_.emplace_back(std::move(bytes)).data();
    group.row_bytes = group.count * bytes_of(group.type);
  }
}

void CloudColumns::rename_normals(std::string const& from, std::string const& to) {
  for (char const axis : {'x', 'y', 'z'}) {
    if (find(from + axis) == groups_.end() || find(to + axis) != groups_.end()) return;
  }
  for (char const axis : {'x', 'y', 'z'}) find(from + axis)->name = to + axis;
}

void CloudColumns::make_names_words() {
  std::map<std::string, int> uses{{"", 1}, {"_", 1}};
  for (ColumnGroup& group : groups_) {
    std::string word = group.name;
    std::ranges::replace_if(
        word, [](unsigned char c) { return c <= ' ' || c == '"' || c == '#'; }, '_');
    for (int use = ++uses[word]; use > 1; use = ++uses[word]) word += std::to_string(use);
    if (word != group.name)
      notes_.push_back("wrote " + excerpt(group.name) + " as " + excerpt(word));
    group.name = word;
  }
}

std::vector<ColumnGroup>::iterator CloudColumns::find(std::string const& name) {
  return std::ranges::find(groups_, name, [](auto const& g) { return lower_case(g.name); });
}

bool CloudColumns::convert(ColumnGroup& group, Scalar type) {
  if (type == group.type) return true;
  std::vector<char> bytes(rows_ * group.count * bytes_of(type));
  bool is_stored = true;
  for (Index k = 0; k < rows_ * group.count && is_stored; ++k) {
    long double const value = group.value(k);
    is_stored = with_scalar(type, [&]<class T>(T) {
      if (!fits<T>(value)) return false;
      auto const converted = static_cast<T>(value);
      std::memcpy(&bytes[k * sizeof(T)], &converted, sizeof(T));
      return true;
    });
  }
  if (share_.any(!is_stored)) return false;
  group.type = type;
  group.first = made_.emplace_back(std::move(bytes)).data();
  group.row_bytes = group.count * bytes_of(type);
  return true;
}

}  // namespace korral::io::detail
