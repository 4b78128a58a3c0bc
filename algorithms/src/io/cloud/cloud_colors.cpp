// The part of CloudColumns that gives each format's readers the colours that they expect.
#include <cmath>

#include "cloud/cloud_columns.hpp"
#include "cloud/records.hpp"

namespace korral::io::detail {
namespace {

/// The bytes of a packed colour, from the lowest.
constexpr std::array<char const*, 4> channels{"blue", "green", "red", "alpha"};

/// `full` is the value of full brightness: 1, 255 or 65535.
unsigned to_16_bits(double value, double full) {
  if (full == 255) return 257 * static_cast<unsigned>(std::lround(value));
  return static_cast<unsigned>(std::lround(value * (65535 / full)));
}

unsigned to_8_bits(double value, double full) {
  return full == 1 ? static_cast<unsigned>(std::lround(255 * value)) : to_16_bits(value, full) >> 8;
}

}  // namespace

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

void CloudColumns::unpack_color() {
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
}

void CloudColumns::suit_las_colors() {
  if (auto const red = find("red"); red != groups_.end() && red->type == Scalar::uint16) return;
  unpack_color();
  scale_colors(Scalar::uint16);
}

void CloudColumns::scale_colors(Scalar type) {
  for (Fields const& names : {Fields{"red", "green", "blue"},
                              {"r", "g", "b"},
                              {"diffuse_red", "diffuse_green", "diffuse_blue"}}) {
    std::vector<ColumnGroup*> parts;
    for (std::string_view const name : names) {
      if (auto const group = find(std::string(name)); group != groups_.end() && group->count == 1)
        parts.push_back(&*group);
    }
    if (parts.size() < 3) continue;
    scale_channels(parts, type);
    if (auto const alpha = find("alpha");
        alpha != groups_.end() && alpha->count == 1 && type == Scalar::uint8)
      scale_channels({&*alpha}, type);
    for (std::size_t k = 0; k < 3 && parts[k]->type == type; ++k)
      parts[k]->name = channels.at(2 - k);
    return;
  }
}

/// No format says what full brightness is, and even LAS often has 8 bits, so the values must tell.
void CloudColumns::scale_channels(std::vector<ColumnGroup*> const& parts, Scalar type) {
  if (std::ranges::count(parts, type, &ColumnGroup::type) == std::ssize(parts)) return;
  double most = 0;
  for (ColumnGroup const* part : parts) {
    for (Index i = 0; i < rows_; ++i) {
      auto const value = static_cast<double>(part->value(i));
      most = std::max(most, value >= 0 ? value : std::numeric_limits<double>::infinity());
    }
  }
  most = greatest(share_, most);
  if (most > 65535) {
    notes_.push_back(concat("wrote ", excerpt(parts[0]->name),
                            " as it is, since it isn't a colour from 0 to 65535"));
    return;
  }
  double full = most > 255 ? 65535 : 255;
  if (most <= 1 && is_real(parts[0]->type)) full = 1;
  for (ColumnGroup* part : parts) {
    std::vector<char> bytes(rows_ * bytes_of(type));
    for (Index i = 0; i < rows_; ++i) {
      auto const value = static_cast<double>(part->value(i));
      if (type == Scalar::uint8) bytes[i] = static_cast<char>(to_8_bits(value, full));
      if (type == Scalar::uint16) store<std::uint16_t>(&bytes[2 * i], to_16_bits(value, full));
    }
    *part = {part->name, type, 1, made_.emplace_back(std::move(bytes)).data(), bytes_of(type)};
  }
  notes_.push_back(concat("wrote ", parts.size() == 1 ? "alpha" : "the colours", ", taken as 0 to ",
                          full, ", in ", 8 * bytes_of(type),
                          " bits, as this format's readers expect"));
}

}  // namespace korral::io::detail
