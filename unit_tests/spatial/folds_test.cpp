#include "spatial/scenes.hpp"

namespace korral::test {
namespace {

/// Exact in any order, and changed by any wrong argument.
struct Digest {
  std::uint64_t sum = 0;
  int count = 0;

  template <class T>
  KOKKOS_FUNCTION static Digest of(int i, int j, Vector3<T> const& d, T distance_squared) {
    auto const bits = [](double x) { return Kokkos::bit_cast<std::uint64_t>(x + 0.0); };
    return {(bits(d.x) + 3 * bits(d.y) + 5 * bits(d.z) + 7 * bits(distance_squared) + i) *
                (2 * static_cast<std::uint64_t>(j) + 1),
            1};
  }
  template <class T>
  static Digest of(int i, spatial::reference::Neighbor<T> const& near) {
    auto const [x, y, z] = near.displacement;
    return of(i, near.index, Vector3<T>{x, y, z}, near.distance_squared);
  }

  friend KOKKOS_FUNCTION Digest operator+(Digest const& a, Digest const& b) {
    return {a.sum + b.sum, a.count + b.count};
  }
  bool operator==(Digest const&) const = default;
};

struct DigestOfNeighbor {
  template <class T>
  KOKKOS_FUNCTION Digest operator()(int i, int j, Vector3<T> const& d, T distance_squared) const {
    return Digest::of(i, j, d, distance_squared);
  }
};

/// Depends on the order.
struct Chain {
  KOKKOS_FUNCTION Digest operator()(Digest const& a, Digest const& b) const {
    return {a.sum * 31 + b.sum, a.count + b.count};
  }
};

template <class T, class Op>
std::vector<Digest> digests(NeighborRows<T> const& rows, Op const& op) {
  std::vector<Digest> totals(rows.size());
  for (int i = 0; i < std::ssize(rows); ++i) {
    for (auto const& near : rows[i]) totals[i] = op(totals[i], Digest::of(i, near));
  }
  return totals;
}

TEST(SpatialNeighborReduce, PassesEachPairOnceWithItsNearestImage) {
  for_each_scene([](auto const& scene) {
    auto const expected = digests(rows_within(scene), Plus{});
    for (bool const tells_radius : {false, true}) {
      auto const totals = device(std::vector<Digest>(scene.size(), {7, 7}));
      spatial::neighbor_reduce("test", Exec{}, scene.index(tells_radius), scene.radius, Digest{},
                               Plus{}, DigestOfNeighbor{}, totals);
      EXPECT_TRUE(same(host(totals), expected));
    }
  });
}

TEST(NearestReduce, PassesTheNearestFirst) {
  for_each_scene([](auto const& scene) {
    auto const totals = device(std::vector<Digest>(scene.size(), {7, 7}));
    spatial::nearest_reduce("test", Exec{}, scene.index(false), 7, Digest{}, Chain{},
                            DigestOfNeighbor{}, totals);
    EXPECT_TRUE(same(host(totals), digests(rows_nearest(scene, 7), Chain{})));
  });
}

DEVICE_TEST(SpatialNeighborReduce, TakesLambdasAndARadiusForEachPoint) {
  Scene<double> const scene{"cube", uniform_points<double>(1500), 0.2};
  auto const radii = random_values<double>(1500, 0, 0.2);
  auto const highest = poisoned<int>(1500);
  spatial::neighbor_reduce(
      "test", Exec{}, scene.index(), device(radii), -1, Max{},
      KOKKOS_LAMBDA(int, int j, Vector3<double>, double) { return j; },
      KOKKOS_LAMBDA(Index i, int j) { highest(i) = j; });
  auto const points = scene.brute_force();
  std::vector<int> expected;
  for (Index i = 0; i < 1500; ++i) {
    auto const row = points.within(points[i], i, radii[i]);
    expected.push_back(row.empty() ? -1 : row.back().index);
  }
  EXPECT_TRUE(same(host(highest), expected));
}

template <class T>
struct SmallNumber {
  KOKKOS_FUNCTION Kokkos::Array<T, 1> operator()(Index i) const { return {T(i % 17 + 1)}; }
};

template <class T>
struct StoreSums {
  Rows<T> sums;

  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<T, 3> const& sum) const {
    for (int c = 0; c < 3; ++c) sums(i, c) = sum[c];
  }
};

/// Whole numbers, so that sums are exact. A lane out of reach may give anything.
struct SignedProducts {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 3> operator()(Kokkos::Array<Real, 1> const& target,
                                                    Kokkos::Array<Real, 1> const& source,
                                                    Vector3<Real> const& d,
                                                    Real const& distance_squared) const {
    Real const zero = source[0] - source[0];
    return {target[0] * source[0], select(d.x < zero, source[0], zero),
            select(zero < distance_squared, source[0] / source[0], zero)};
  }
};

TEST(PairsWithin, SumsATemplateInSimdLanes) {
  for_each_scene([]<class T>(Scene<T> const& scene) {
    std::vector<T> expected(3 * scene.size());
    auto const rows = rows_within(scene);
    for (Index i = 0; i < scene.size(); ++i) {
      for (auto const& near : rows[i]) {
        auto const source = static_cast<T>(near.index % 17 + 1);
        expected[3 * i] += static_cast<T>(i % 17 + 1) * source;
        expected[3 * i + 1] += near.displacement[0] < 0 ? source : 0;
        expected[3 * i + 2] += near.distance_squared > 0 ? 1 : 0;
      }
    }
    for (bool const tells_radius : {false, true}) {
      Rows<T> const sums("sums", scene.size());
      spatial::pairs_within("test", Exec{}, scene.index(tells_radius), scene.radius,
                            SmallNumber<T>{}, SmallNumber<T>{}, SignedProducts{},
                            StoreSums<T>{sums});
      EXPECT_TRUE(same(host(sums), expected));
    }
  });
}

DEVICE_TEST(PairsWithin, TakesAPlainFunctionOfAllPairsInAnOpenBox) {
  Scene<float> scene{"cube", uniform_points<float>(700), 0.2F};
  using One = Kokkos::Array<float, 1>;
  auto const sums = poisoned<float>(700);
  auto const pair = KOKKOS_LAMBDA(One const& a, One const& b) { return One{a[0] - b[0]}; };
  auto const store = KOKKOS_LAMBDA(Index i, One const& sum) { sums(i) = sum[0]; };
  auto const run = [&] {
    spatial::pairs_within("test", Exec{}, scene.index(), 0.2, SmallNumber<float>{},
                          SmallNumber<float>{}, pair, store);
  };
  run();
  std::vector<float> expected(700);
  auto const rows = rows_within(scene);
  for (int i = 0; i < 700; ++i) {
    for (auto const& near : rows[i]) expected[i] += static_cast<float>(i % 17 - near.index % 17);
  }
  EXPECT_TRUE(same(host(sums), expected));
  scene.box[0] = 1;
  EXPECT_TRUE(fails_with("in a periodic box, pair must take the displacement", run));
}

}  // namespace
}  // namespace korral::test
