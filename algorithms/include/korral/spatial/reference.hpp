// Slow and plain answers on the host, by brute force, for tests and for --verify.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <korral/core/index.hpp>

namespace korral::spatial::reference {

template <class T>
struct Neighbor {
  std::int32_t index;
  std::array<T, 3> displacement;
  T distance_squared;

  T distance() const { return std::sqrt(distance_squared); }
  bool operator<(Neighbor const& other) const {
    return distance_squared != other.distance_squared ? distance_squared < other.distance_squared
                                                      : index < other.index;
  }
};

/// In each search, `self` is the point to leave out, or -1.
template <class T>
class PointSet {
 public:
  using Point = std::array<T, 3>;

  /// `xyz` has one point after another. `box` is as in IndexOptions.
  explicit PointSet(std::vector<T> const& xyz, Point const& box = {}) : box_(box) {
    for (std::size_t k = 0; k < xyz.size(); k += 3)
      points_.push_back(wrapped({xyz[k], xyz[k + 1], xyz[k + 2]}));
  }

  Index size() const { return std::ssize(points_); }
  Point const& operator[](Index i) const { return points_[i]; }

  static bool is_finite(Point const& p) {
    return std::isfinite(p[0]) && std::isfinite(p[1]) && std::isfinite(p[2]);
  }

  /// `from` lies in the box.
  Neighbor<T> seen_from(Point const& from, Index j) const {
    Point d;
    for (int axis = 0; axis < 3; ++axis) {
      d[axis] = points_[j][axis] - from[axis];
      if (box_[axis] > 0 && std::abs(d[axis]) > box_[axis] / 2)
        d[axis] -= std::copysign(box_[axis], d[axis]);
    }
    return {static_cast<std::int32_t>(j), d,
            std::fma(d[2], d[2], std::fma(d[1], d[1], d[0] * d[0]))};
  }

  /// In ascending order.
  std::vector<Neighbor<T>> within(Point const& from, Index self, T radius) const {
    std::vector<Neighbor<T>> found;
    for_each_other(from, self, [&](Neighbor<T> const& other) {
      if (other.distance() <= radius) found.push_back(other);
    });
    return found;
  }

  /// Nearest first.
  std::vector<Neighbor<T>> nearest(Point const& from, Index self, Index k) const {
    std::vector<Neighbor<T>> found;
    for_each_other(from, self, [&](Neighbor<T> const& other) {
      if (std::ssize(found) == k && (k == 0 || !(other < found.back()))) return;
      found.insert(std::upper_bound(found.begin(), found.end(), other), other);
      if (std::ssize(found) > k) found.pop_back();
    });
    return found;
  }

 private:
  Point wrapped(Point p) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (box_[axis] == 0) continue;
      p[axis] = std::fmod(p[axis], box_[axis]);
      if (p[axis] < 0) p[axis] += box_[axis];
      if (p[axis] == box_[axis]) p[axis] = 0;
    }
    return p;
  }

  template <class Visit>
  void for_each_other(Point from, Index self, Visit const& visit) const {
    if (!is_finite(from)) return;
    from = wrapped(from);
    for (Index j = 0; j < size(); ++j) {
      if (j == self || !is_finite(points_[j])) continue;
      visit(seen_from(from, j));
    }
  }

  Point box_;
  std::vector<Point> points_;
};

/// Floods each cluster from its lowest core point. neighbors_of(i) is what `within` gives.
template <class T, class NeighborsOf>
std::vector<std::int32_t> dbscan(PointSet<T> const& points, Index min_points,
                                 NeighborsOf const& neighbors_of) {
  std::vector<bool> is_core(points.size());
  for (Index i = 0; i < points.size(); ++i)
    is_core[i] = points.is_finite(points[i]) && std::ssize(neighbors_of(i)) + 1 >= min_points;
  std::vector<std::int32_t> labels(points.size(), -1);
  for (std::int32_t seed = 0; seed < points.size(); ++seed) {
    if (!is_core[seed] || labels[seed] >= 0) continue;
    labels[seed] = seed;
    for (std::vector<Index> open{seed}; !open.empty();) {
      Index const i = open.back();
      open.pop_back();
      for (Neighbor<T> const& near : neighbors_of(i)) {
        if (!is_core[near.index] || labels[near.index] >= 0) continue;
        labels[near.index] = seed;
        open.push_back(near.index);
      }
    }
  }
  for (Index i = 0; i < points.size(); ++i) {
    if (is_core[i]) continue;
    std::vector<Neighbor<T>> cores = neighbors_of(i);
    std::erase_if(cores, [&](Neighbor<T> const& near) { return !is_core[near.index]; });
    if (!cores.empty()) labels[i] = labels[std::min_element(cores.begin(), cores.end())->index];
  }
  return labels;
}

/// How a point and its neighbours spread about their centre.
class Spread {
 public:
  using Vector = std::array<double, 3>;

  template <class T>
  explicit Spread(std::vector<Neighbor<T>> const& neighbors) : offsets_(1) {
    for (Neighbor<T> const& near : neighbors)
      offsets_.push_back({near.displacement[0], near.displacement[1], near.displacement[2]});
    for (int axis = 0; axis < 3; ++axis) {
      double sum = 0;
      for (Vector const& offset : offsets_) sum += offset[axis];
      for (Vector& offset : offsets_) offset[axis] -= sum / static_cast<double>(offsets_.size());
    }
  }

  bool has_plane() const { return offsets_.size() >= 3 && total() > 0; }

  /// The share of the variance that lies along a unit vector. A normal is where this is least.
  double share_along(Vector const& direction) const {
    return covariance(direction, direction) / total();
  }

  /// That least share, by Jacobi's rotations.
  double curvature() const {
    std::array<Vector, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int turn = 0; turn < 30; ++turn) {
      Vector& a = axes[turn % 3];
      Vector& b = axes[(turn + 1) % 3];
      double const angle = std::atan(2 * covariance(a, b) / (covariance(a, a) - covariance(b, b)));
      if (std::isnan(angle)) continue;
      for (int k = 0; k < 3; ++k) {
        double const turned = a[k] * std::cos(angle / 2) + b[k] * std::sin(angle / 2);
        b[k] = b[k] * std::cos(angle / 2) - a[k] * std::sin(angle / 2);
        a[k] = turned;
      }
    }
    return std::min({share_along(axes[0]), share_along(axes[1]), share_along(axes[2])});
  }

 private:
  double covariance(Vector const& a, Vector const& b) const {
    double sum = 0;
    for (Vector const& p : offsets_)
      sum += (p[0] * a[0] + p[1] * a[1] + p[2] * a[2]) * (p[0] * b[0] + p[1] * b[1] + p[2] * b[2]);
    return sum;
  }

  double total() const {
    double sum = 0;
    for (Vector const& p : offsets_) sum += p[0] * p[0] + p[1] * p[1] + p[2] * p[2];
    return sum;
  }

  std::vector<Vector> offsets_;
};

/// The points that statistical_inliers keeps. nearest_of(i) is what `nearest` gives.
template <class T, class NearestOf>
std::vector<std::int32_t> statistical_inliers(PointSet<T> const& points, double std_ratio,
                                              NearestOf const& nearest_of) {
  std::vector<std::int32_t> kept;
  std::vector<double> means(points.size());
  long double sum = 0;
  for (std::int32_t i = 0; i < points.size(); ++i) {
    if (!points.is_finite(points[i])) continue;
    std::vector<Neighbor<T>> const nearest = nearest_of(i);
    for (Neighbor<T> const& near : nearest) means[i] += std::sqrt(double{near.distance_squared});
    means[i] /= static_cast<double>(std::max<std::size_t>(nearest.size(), 1));
    sum += means[i];
    kept.push_back(i);
  }
  if (kept.size() < 2) return kept;
  auto const mean = static_cast<double>(sum / kept.size());
  double variance = 0;
  for (std::int32_t const i : kept)
    variance += (means[i] - mean) * (means[i] - mean) / static_cast<double>(kept.size() - 1);
  std::erase_if(kept,
                [&](std::int32_t i) { return means[i] > mean + std_ratio * std::sqrt(variance); });
  return kept;
}

}  // namespace korral::spatial::reference
