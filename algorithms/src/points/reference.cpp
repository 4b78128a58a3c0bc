#include <korral/points/reference.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>

#include <korral/core/error.hpp>

namespace korral::points::reference {
namespace {

using Wide = long double;
using Fault = std::optional<std::string>;

std::array<double, 3> sides(VoxelSize const& voxel) { return {voxel.x, voxel.y, voxel.z}; }

template <class T>
std::vector<Voxel> voxels_of(std::vector<T> const& xyz, DecimateOptions const& options) {
  auto const size = sides(options.voxel);
  bool const rounds = options.grid == Grid::round;
  std::map<std::array<std::int64_t, 3>, std::vector<Index>> cells;
  for (Index i = 0; 3 * i < std::ssize(xyz); ++i) {
    std::array<std::int64_t, 3> cell{};
    bool kept = true;
    for (int a = 0; a < 3 && kept; ++a) {
      T const p = xyz[3 * i + a];
      kept = std::isfinite(p) && p >= static_cast<T>(options.crop.low[a]) &&
             p <= static_cast<T>(options.crop.high[a]);
      T const x = kept ? p - static_cast<T>(options.origin[a]) : 0;
      auto const h = static_cast<T>(size[a]);
      cell[a] = static_cast<std::int64_t>(rounds ? std::round(x / h) : std::floor(x * (T(1) / h)));
    }
    if (kept) cells[cell].push_back(i);
  }

  std::vector<Voxel> voxels;
  for (auto& [cell, members] : cells) {
    if (std::ssize(members) < options.min_count) continue;
    Voxel& voxel = voxels.emplace_back(Voxel{cell, {}, {}, std::move(members)});
    for (int a = 0; a < 3; ++a) {
      voxel.center[a] = static_cast<double>(
          options.origin[a] + (static_cast<Wide>(cell[a]) + (rounds ? 0 : 0.5)) * size[a]);
      Wide const first = xyz[3 * voxel.members[0] + a];
      Wide sum = 0;
      for (Index const i : voxel.members) sum += xyz[3 * i + a] - first;
      voxel.centroid[a] = static_cast<double>(first + sum / voxel.members.size());
    }
  }
  return voxels;
}

double coordinate(HostCloud const& cloud, Index k) {
  return std::visit([&](auto const& xyz) -> double { return xyz[k]; }, cloud.xyz);
}

template <class... Name>
Fault compare(Wide got, Wide expected, Wide slack, Name const&... name) {
  if (got == expected || std::abs(got - expected) <= slack ||
      (std::isnan(got) && std::isnan(expected))) {
    return {};
  }
  return detail::concat(name..., " = ", std::setprecision(17), got, ", but the reference gives ",
                        expected);
}

/// What one column of a merged field should hold, and how far rounding may take it from there.
std::pair<Wide, Wide> merged(HostField const& field, Index column, std::vector<Index> members) {
  auto const value = [&](Index i, Index c) { return field.value<Wide>(i * field.width + c); };
  Wide const epsilon = field.type == Scalar::float32 ? 0x1p-23 : 0x1p-48;
  if (field.merge == Merge::first) return {value(members[0], column), 0};
  if (field.merge == Merge::mean && field.no_data) {
    Wide const unknown =
        field.type == Scalar::float32 ? static_cast<float>(*field.no_data) : *field.no_data;
    std::erase_if(members, [&](Index i) {
      return value(i, column) == unknown || std::isnan(value(i, column));
    });
    if (members.empty()) return {unknown, 0};
  }
  if (field.merge == Merge::normal) {
    std::array<Wide, 3> sum{};
    for (Index const i : members) {
      if (!std::isfinite(value(i, 0) + value(i, 1) + value(i, 2))) continue;
      for (int c = 0; c < 3; ++c) sum[c] += value(i, c);
    }
    Wide const length = std::hypot(sum[0], sum[1], sum[2]);
    if (length > 0) return {sum[column] / length, epsilon * (1 + members.size() / length)};
    return {std::isfinite(value(members[0], column)) ? 0 : value(members[0], column), 0};
  }
  if (field.merge == Merge::majority) {
    auto const nan_last = [](Wide a, Wide b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    std::map<Wide, Index, decltype(nan_last)> counts;
    for (Index const i : members) ++counts[value(i, column)];
    return {std::ranges::max_element(counts, {}, [](auto const& v) { return v.second; })->first, 0};
  }
  Wide const first = is_real(field.type) ? 0 : value(members[0], column);
  Wide sum = 0;
  Wide spread = 0;
  for (Index const i : members) {
    sum += value(i, column) - first;
    spread = std::max(spread, std::abs(value(i, column) - first));
  }
  if (is_real(field.type)) return {sum / members.size(), epsilon * spread};
  return {first + std::floor(sum / members.size() + 0.5), 0x1p-48 * spread};
}

HostField unpacked(HostField field) {
  if (field.merge != Merge::color) return field;
  return {field.names, Scalar::uint8, 4, Merge::mean, std::move(field.bytes)};
}

class RowChecker {
 public:
  RowChecker(HostCloud const& input, DecimateOptions const& options, Rows const& rows)
      : input_(input), options_(options), rows_(rows) {
    std::ranges::transform(input.fields, std::back_inserter(in_), unpacked);
    std::ranges::transform(rows.cloud.fields, std::back_inserter(out_), unpacked);
  }

  Fault check(Index row, Voxel const& voxel) const {
    if (!rows_.counts.empty()) {
      if (Fault fault = compare(rows_.counts[row], voxel.members.size(), 0, "count")) return fault;
    }
    if (options_.keep == Keep::first) return check_point(row, voxel, voxel.members[0]);
    if (options_.keep != Keep::nearest) return check_point(row, voxel, {});
    // Distances are compared in fixed point, so any that is nearly the least may win.
    auto const distance = [&](Index i) {
      auto const gap = [&](int a) { return coordinate(input_, 3 * i + a) - voxel.centroid[a]; };
      return std::hypot(gap(0), gap(1), gap(2));
    };
    Index const best = voxel.members.size() == 2 ? voxel.members[0]
                                                 : std::ranges::min(voxel.members, {}, distance);
    Fault fault = check_point(row, voxel, best);
    double const reach = distance(best) + 0x1p-21 * std::ranges::max(sides(options_.voxel)) +
                         0x1p-50 * std::hypot(voxel.center[0], voxel.center[1], voxel.center[2]);
    for (Index const i : voxel.members) {
      if (fault && voxel.members.size() > 2 && distance(i) <= reach && !check_point(row, voxel, i))
        return {};
    }
    return fault;
  }

 private:
  Fault check_point(Index row, Voxel const& voxel, std::optional<Index> picked) const {
    double const epsilon = input_.xyz.index() == 0 ? 0x1p-23 : 0x1p-52;
    for (int a = 0; a < 3; ++a) {
      double expected = (options_.keep == Keep::center ? voxel.center : voxel.centroid)[a];
      double slack = epsilon * (std::abs(expected) + 4 * sides(options_.voxel)[a]);
      if (picked) expected = coordinate(input_, 3 * *picked + a);
      if (rows_.holds_cells) expected = static_cast<double>(voxel.cell[a]);
      if (picked || rows_.holds_cells) slack = 0;
      if (Fault fault = compare(coordinate(rows_.cloud, 3 * row + a), expected, slack, "xyz"[a]))
        return fault;
    }
    for (std::size_t f = 0; f < in_.size(); ++f) {
      for (Index c = 0, width = in_[f].width; c < width; ++c) {
        auto const [expected, slack] =
            picked ? std::pair{in_[f].value<Wide>(*picked * width + c), Wide{0}}
                   : merged(in_[f], c, voxel.members);
        if (Fault fault = compare(out_[f].value<Wide>(row * width + c), expected, slack,
                                  in_[f].names[0], " (column ", c + 1, ")"))
          return fault;
      }
    }
    return {};
  }

  HostCloud const& input_;
  DecimateOptions const& options_;
  Rows const& rows_;
  std::vector<HostField> in_;
  std::vector<HostField> out_;
};

}  // namespace

std::vector<Voxel> find_voxels(HostCloud const& cloud, DecimateOptions const& options) {
  return std::visit([&](auto const& xyz) { return voxels_of(xyz, options); }, cloud.xyz);
}

Fault find_fault(HostCloud const& input, DecimateOptions const& options, Rows const& rows) {
  auto const voxels = find_voxels(input, options);
  if (Fault fault = compare(rows.cloud.size(), voxels.size(), 0, "the number of cells"))
    return fault;
  if (Fault fault =
          compare(rows.cloud.fields.size(), input.fields.size(), 0, "the number of fields"))
    return fault;
  RowChecker const checker(input, options, rows);
  std::vector<Index> indices(input.size(), no_row);
  for (Index row = 0; row < std::ssize(voxels); ++row) {
    if (Fault const fault = checker.check(row, voxels[row]))
      return detail::concat("row ", row + 1, " has ", *fault);
    for (Index const i : voxels[row].members) indices[i] = row;
  }
  for (std::size_t i = 0; i < rows.indices.size(); ++i) {
    if (Fault fault = compare(rows.indices[i], indices.at(i), 0, "point ", i + 1, " has index"))
      return fault;
  }
  return {};
}

}  // namespace korral::points::reference
