#include "points/cloud_fields.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace korral::driver {

void set_field(points::HostCloud& cloud, points::HostField field, Summary& summary) {
  std::erase_if(cloud.fields, [&](points::HostField const& old) {
    bool const gives_way = std::ranges::find_first_of(old.names, field.names) != old.names.end() ||
                           (old.merge == points::Merge::normal && field.merge == old.merge);
    if (gives_way) summary.add_notes({concat("replaced the input's field ", old.names[0])});
    return gives_way;
  });
  cloud.fields.push_back(std::move(field));
}

void keep_points(points::HostCloud& cloud, std::vector<std::int32_t> const& kept) {
  auto const keep_rows = [&](auto& values, Index width) {
    for (Index row = 0; row < std::ssize(kept); ++row) {
      if (kept[row] != row)
        std::copy_n(values.begin() + kept[row] * width, width, values.begin() + row * width);
    }
    values.resize(kept.size() * width);
  };
  std::visit([&](auto& xyz) { keep_rows(xyz, 3); }, cloud.xyz);
  for (points::HostField& field : cloud.fields) keep_rows(field.bytes, field.row_bytes());
}

}  // namespace korral::driver
