// A cloud in host vectors, as the readers and writers and the reference take it.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <korral/points/field_types.hpp>
#include <korral/points/las_header.hpp>

namespace korral::points {

struct HostField {
  /// One name, or one for each column, as a normal's nx, ny and nz have.
  std::vector<std::string> names;
  Scalar type = Scalar::float32;
  Index width = 1;
  Merge merge = Merge::mean;
  std::vector<char> bytes = {};  ///< Point after point.
  /// What a point has if its value is unknown, which may be NaN. A mean leaves such points out.
  std::optional<long double> no_data = {};

  Index row_bytes() const { return width * bytes_of(type); }

  /// Number `k`, counted along the rows, converted to T.
  template <class T>
  T value(Index k) const {
    return with_scalar(type, [&](auto stored) {
      std::memcpy(&stored, &bytes[k * sizeof(stored)], sizeof(stored));
      return static_cast<T>(+stored);
    });
  }
};

template <class T>
HostField host_field(std::string name, std::vector<T> const& values, Merge merge = Merge::mean,
                     Index width = 1) {
  auto const* const first = reinterpret_cast<char const*>(values.data());
  return {
      {std::move(name)}, scalar_of<T>, width, merge, {first, first + values.size() * sizeof(T)}};
}

struct HostCloud {
  /// x, y and z of each point in turn.
  std::variant<std::vector<float>, std::vector<double>> xyz;
  std::vector<HostField> fields = {};
  /// The coordinates' type in a file, if it isn't that of `xyz`.
  std::optional<Scalar> stored_as = {};
  /// The sensor's place, and its orientation as a quaternion (w, x, y, z), which PCD files keep.
  std::array<double, 7> viewpoint = {0, 0, 0, 1, 0, 0, 0};
  /// If the cloud came from LAS or LAZ. Give it to a cloud that is made from this one.
  std::shared_ptr<LasHeader const> las = {};

  Index size() const {
    return std::visit([](auto const& values) { return std::ssize(values) / 3; }, xyz);
  }
};

}  // namespace korral::points
