// Decimations of host clouds, checked against the reference.
#pragma once

#include <korral/points.hpp>
#include <korral/points/reference.hpp>

#include "support/conduct.hpp"

namespace korral::test {

using points::DecimateOptions;
using points::Grid;
using points::HostCloud;
using points::Keep;
using points::Merge;

inline constexpr std::array each_keep{Keep::centroid, Keep::center, Keep::first, Keep::nearest};

inline std::vector<points::Field<Exec>> fields_of(HostCloud const& cloud) {
  std::vector<points::Field<Exec>> fields;
  fields.reserve(cloud.fields.size());
  for (auto const& field : cloud.fields)
    fields.push_back(points::Field<Exec>::from_host(Exec{}, field));
  return fields;
}

template <class T>
Rows<T> points_of(HostCloud const& cloud) {
  return to_device<3>(Exec{}, std::get<std::vector<T>>(cloud.xyz));
}

template <class Result>
points::reference::Rows rows_of(Result const& result) {
  points::reference::Rows rows{{}, false, host(result.counts), host(result.indices)};
  if constexpr (requires { result.cells; }) {
    auto const cells = host(result.cells);
    rows.cloud.xyz = std::vector<double>(cells.begin(), cells.end());
    rows.holds_cells = true;
  } else {
    rows.cloud.xyz = host(result.points);
  }
  for (auto const& field : result.fields) rows.cloud.fields.push_back(field.to_host(Exec{}, {""}));
  return rows;
}

inline testing::AssertionResult is_right(HostCloud const& cloud, DecimateOptions const& options,
                                         points::reference::Rows const& rows) {
  auto const fault = points::reference::find_fault(cloud, options, rows);
  if (!fault) return testing::AssertionSuccess();
  return testing::AssertionFailure() << *fault << ", with keep " << static_cast<int>(options.keep);
}

/// With its fields, counts and indices.
template <class T>
points::reference::Rows decimate_all(HostCloud const& cloud, DecimateOptions const& options) {
  return rows_of(
      points::decimate(Exec{}, points_of<T>(cloud), options, {fields_of(cloud), true, true}));
}

/// A field of each kind, and labels of each width.
template <class T>
HostCloud cloud_with_fields(Index count) {
  using points::host_field;
  auto const few = random_values<std::int64_t>(count, -2, 1);
  auto spread = few;
  for (auto& label : spread) label *= 3'000'000'000'000'000'001;
  auto normals = random_values<float>(3 * count, -1, 1, 2);
  auto xyz = random_values<T>(3 * count, -1, 1);
  for (Index i = 5; i < count; i += 17) normals[3 * i + 1] = xyz[3 * i - 1] = std::nanf("");
  auto heights =
      host_field("height", random_values<std::int16_t>(2 * count, -3, 0), Merge::mean, 2);
  auto depths = host_field("depth", std::vector<float>(few.begin(), few.end()));
  heights.no_data = depths.no_data = -2;
  return {xyz,
          {host_field("intensity", random_values<float>(count, 0, 1)),
           host_field("histogram", random_values<double>(5 * count, -9, 9), Merge::mean, 5),
           host_field("byte", random_values<std::int8_t>(count, -128, 127)),
           host_field("short", random_values<std::uint16_t>(count, 0, 65535)),
           host_field("time", random_values<std::int64_t>(count, 1LL << 62, (1LL << 62) + 999)),
           host_field("rgba", random_values<std::uint32_t>(count, 0, ~0U), Merge::color),
           host_field("normal", normals, Merge::normal, 3),
           host_field("classes", random_values<std::uint8_t>(2 * count, 0, 3), Merge::majority, 2),
           host_field("real_label", std::vector<float>(few.begin(), few.end()), Merge::majority),
           host_field("wide_label", spread, Merge::majority), heights, depths,
           host_field("pulse", random_values<double>(count, 0, 9), Merge::first)}};
}

using Reals = testing::Types<float, double>;

}  // namespace korral::test
