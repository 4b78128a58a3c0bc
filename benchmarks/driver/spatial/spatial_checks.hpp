// --verify for the neighbour searches. Brute force checks a sample of a list's rows, and the plain
// references then work from that list.
#pragma once

#include <korral/spatial/reference.hpp>

#include "common/request.hpp"
#include "common/text.hpp"

namespace korral::driver {

template <class T>
struct HostList {
  std::vector<std::int64_t> offsets;
  std::vector<std::int32_t> neighbors;
  std::vector<T> distances;
};

template <class T>
class SpatialChecks {
  using Row = std::vector<spatial::reference::Neighbor<T>>;

 public:
  SpatialChecks(Request const& request, std::vector<T> const& xyz, std::array<double, 3> const& box)
      : request_(request),
        wanted_(request.spatial),
        points_(xyz, {static_cast<T>(box[0]), static_cast<T>(box[1]), static_cast<T>(box[2])}) {}

  void check_list(HostList<T> const& list) const {
    for (Index i = 0; i < points_.size(); i += sample_step()) {
      Row const row = brute_force(i, wanted_.k.value_or(0));
      Index arc = list.offsets[i];
      bool is_right = list.offsets[i + 1] - arc == std::ssize(row);
      for (auto near = row.begin(); is_right && near != row.end(); ++near, ++arc)
        is_right = list.neighbors[arc] == near->index && list.distances[arc] == near->distance();
      require(is_right, "the neighbours", i);
    }
  }

  void check_clusters(HostList<T> const& list, std::vector<std::int32_t> const& labels) const {
    check_list(list);
    auto const expected = spatial::reference::dbscan(points_, wanted_.min_points,
                                                     [&](Index i) { return row_of(list, i); });
    for (Index i = 0; i < points_.size(); ++i) require(labels[i] == expected[i], "the cluster", i);
  }

  void check_inliers(HostList<T> const& list, std::vector<std::int32_t> const& kept) const {
    check_list(list);
    std::vector<std::int32_t> expected;
    if (wanted_.std_ratio) {
      expected = spatial::reference::statistical_inliers(points_, *wanted_.std_ratio,
                                                         [&](Index i) { return row_of(list, i); });
    }
    for (std::int32_t i = 0; wanted_.min_neighbors && i < points_.size(); ++i) {
      if (list.offsets[i + 1] - list.offsets[i] >= *wanted_.min_neighbors) expected.push_back(i);
    }
    if (kept != expected)
      fail(request_.input, "--verify failed: the points kept differ from the reference's");
  }

  void check_normals(std::vector<T> const& normals, std::vector<T> const& curvatures,
                     std::array<double, 3> const& viewpoint) const {
    constexpr double tolerance = 1e-5;
    for (Index i = 0; i < points_.size(); i += sample_step()) {
      spatial::reference::Spread const spread(brute_force(i, wanted_.k.value_or(1) - 1));
      std::array<double, 3> const n{normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]};
      if (!spread.has_plane()) {
        require(std::isnan(n[0]), "the normal", i);
        continue;
      }
      std::array<double, 3> sight{};
      for (int axis = 0; axis < 3; ++axis)
        sight.at(axis) = viewpoint.at(axis) - points_[i].at(axis);
      double const least = spread.curvature();
      require(std::abs(spread.share_along(n) - least) < tolerance &&
                  std::abs(std::hypot(n[0], n[1], n[2]) - 1) < tolerance &&
                  std::abs(curvatures[i] - least) < tolerance &&
                  n[0] * sight[0] + n[1] * sight[1] + n[2] * sight[2] >=
                      -tolerance * std::hypot(sight[0], sight[1], sight[2]),
              "the normal", i);
    }
  }

 private:
  /// About 10^8 distances in all: every point of a small cloud.
  Index sample_step() const { return points_.size() * points_.size() / 100'000'000 + 1; }

  Row brute_force(Index i, Index k) const {
    return wanted_.radius ? points_.within(points_[i], i, static_cast<T>(*wanted_.radius))
                          : points_.nearest(points_[i], i, k);
  }

  Row row_of(HostList<T> const& list, Index i) const {
    Row row;
    for (Index arc = list.offsets[i]; arc < list.offsets[i + 1]; ++arc)
      row.push_back(points_.seen_from(points_[i], list.neighbors[arc]));
    return row;
  }

  void require(bool is_right, char const* what, Index point) const {
    if (!is_right)
      fail(request_.input, "--verify failed: ", what, " of point ", point,
           " isn't the reference's");
  }

  Request const& request_;
  SpatialRequest const& wanted_;
  spatial::reference::PointSet<T> points_;
};

}  // namespace korral::driver
