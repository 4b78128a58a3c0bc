#include "cloud/cloud_columns.hpp"

#include <cmath>
#include <map>

#include "cloud/records.hpp"

namespace korral::io::detail {
namespace {

/// The bytes of a packed colour, from the lowest.
constexpr std::array<char const*, 4> channels{"blue", "green", "red", "alpha"};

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
                     row_bytes / bytes_of(type)});
    }
  });
  return all;
}

CloudColumns::CloudColumns(std::string name, points::HostCloud const& cloud, Share const& share)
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
  for (ColumnGroup& axis : groups_) {
    Scalar const type = cloud.stored_as.value_or(axis.type);
    if (!convert(axis, type))
      fail(name_, "a value of ", axis.name, " doesn't fit in ", name_of(type));
  }
  for (auto const& field : cloud.fields) add_field(field);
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
    groups_.push_back({field.names[k], field.type, field.width / names,
                       rows_ == 0 ? nullptr : &field.bytes[k * bytes_of(field.type)],
                       field.row_bytes(),
                       field.merge == points::Merge::color && field.row_bytes() == 4});
  }
}

void CloudColumns::make_colors_integers() {
  for (ColumnGroup& group : groups_) {
    if (group.is_color) group.type = Scalar::uint32;
  }
}

void CloudColumns::suit_pcd() {
  rename_normals("n", "normal_");
  pack_color();
  make_names_words();
  if (groups_[0].type == Scalar::float64)
    notes_.emplace_back("the coordinates are doubles, which PCL's own point types don't load");
}

void CloudColumns::suit_ply() {
  rename_normals("normal_", "n");
  make_colors_integers();
  auto const color = std::ranges::find(groups_, true, &ColumnGroup::is_color);
  if (color != groups_.end() &&
      std::ranges::all_of(channels, [&](auto name) { return find(name) == groups_.end(); })) {
    std::vector<ColumnGroup> parts;
    for (int const k : {2, 1, 0, 3}) {
      parts.push_back({channels.at(k), Scalar::uint8, 1, rows_ == 0 ? nullptr : color->first + k,
                       color->row_bytes});
    }
    if (lower_case(color->name) == "rgb") parts.pop_back();
    groups_.insert(groups_.erase(color), parts.begin(), parts.end());
  }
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

void CloudColumns::pack_color() {
  auto const has = [&](char const* channel) {
    auto const group = find(channel);
    return group != groups_.end() && group->type == Scalar::uint8 && group->count == 1;
  };
  if (!has("red") || !has("green") || !has("blue") ||
      std::ranges::any_of(groups_, &ColumnGroup::is_color)) {
    return;
  }
  // PCL's types expect rgb as a float, and rgba as an integer.
  std::vector<char>& packed = made_.emplace_back(4 * rows_, '\xff');
  ColumnGroup const color{has("alpha") ? "rgba" : "rgb",
                          has("alpha") ? Scalar::uint32 : Scalar::float32,
                          1,
                          packed.data(),
                          4,
                          true};
  groups_.insert(find("red"), color);
  for (Index k = 0; k < 4 && has(channels.at(k)); ++k) {
    auto const channel = find(channels.at(k));
    for (Index i = 0; i < rows_; ++i) packed[4 * i + k] = channel->first[i * channel->row_bytes];
    groups_.erase(channel);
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
    auto const value = with_scalar(group.type, [&]<class T>(T) -> long double {
      return load<T>(group.first + k / group.count * group.row_bytes + k % group.count * sizeof(T));
    });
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
