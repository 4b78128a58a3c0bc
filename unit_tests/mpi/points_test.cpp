#include <korral/mpi/points.hpp>

#include "mpi/shares.hpp"
#include "points/clouds.hpp"

namespace korral::test {
namespace {

template <class T>
HostCloud own_points(Ranks const& ranks, HostCloud cloud) {
  cloud.xyz = ranks.own(std::get<std::vector<T>>(cloud.xyz), 3);
  for (auto& field : cloud.fields) field.bytes = ranks.own(field.bytes, field.row_bytes());
  return cloud;
}

points::reference::Rows joined(mpi::Communicator const& world, points::reference::Rows rows) {
  std::visit([&](auto& xyz) { xyz = world.join(xyz); }, rows.cloud.xyz);
  for (auto& field : rows.cloud.fields) field.bytes = world.join(field.bytes);
  return {rows.cloud, rows.holds_cells, world.join(rows.counts), world.join(rows.indices)};
}

template <class T>
void check_on_ranks(Ranks const& ranks, HostCloud const& all, DecimateOptions const& options) {
  HostCloud const own = own_points<T>(ranks, all);
  auto const xyz = points_of<T>(own);
  auto const alone = points::decimate(Exec{}, points_of<T>(all), options);
  points::Extras<Exec> const extras{fields_of(own), true, true};
  // The plain call lends the points unless their cells are crowded.
  for (auto const& result :
       {mpi::decimate(Exec{}, ranks.world, xyz, options, extras),
        mpi::detail::decimate_by_totals(Exec{}, ranks.world, xyz, options, extras,
                                        &mpi::VoxelAccumulator<T>::decimated)}) {
    EXPECT_TRUE(is_right(all, options, joined(ranks.world, rows_of(result))));
    EXPECT_EQ(std::tie(result.dropped, result.cropped, result.sparse_cells),
              std::tie(alone.dropped, alone.cropped, alone.sparse_cells));
    EXPECT_TRUE(options.keep == Keep::centroid ||
                same(ranks.whole(result.points), host(alone.points)));
  }
  for (auto const& cells :
       {mpi::occupied_cells(Exec{}, ranks.world, xyz, options, {extras.fields}),
        mpi::detail::decimate_by_totals(Exec{}, ranks.world, xyz, options, {extras.fields},
                                        &mpi::VoxelAccumulator<T>::occupied_cells)}) {
    EXPECT_TRUE(is_right(all, options, joined(ranks.world, rows_of(cells))));
  }
}

struct Cost {
  Index bytes_sent;
  Index most_rows;
};

/// Checks the centroids of coordinates alone.
Cost cost_on_ranks(Ranks const& ranks, std::vector<float> const& xyz, double voxel) {
  Index const before = ranks.world.traffic().bytes;
  auto const result =
      mpi::decimate(Exec{}, ranks.world, to_device<3>(Exec{}, ranks.own(xyz, 3)), {.voxel = voxel});
  Index const sent = ranks.world.traffic().bytes - before;
  EXPECT_TRUE(is_right({xyz}, {.voxel = voxel}, joined(ranks.world, rows_of(result))));
  return {ranks.world.sum(sent),
          std::ranges::max(ranks.world.gather(static_cast<Index>(result.points.extent(0))))};
}

TEST(RanksDecimate, MatchesTheReferenceForEachKeep) {
  for (Ranks const& ranks : each_spread()) {
    for (Keep const keep : each_keep) {
      check_on_ranks<float>(ranks, cloud_with_fields<float>(0), {.voxel = 1, .keep = keep});
      check_on_ranks<float>(ranks, cloud_with_fields<float>(3000), {.voxel = 0.15, .keep = keep});
      check_on_ranks<double>(ranks, cloud_with_fields<double>(50),
                             {.voxel = 9, .keep = keep, .origin = {-2, -2, -2}});
      check_on_ranks<double>(
          ranks, cloud_with_fields<double>(3000),
          {.voxel = 0.3, .keep = keep, .min_count = 9, .crop = {{-0.5, -2, 0}, {2, 0.7, 2}}});
    }
  }
}

TEST(RanksDecimate, SendsSparsePointsAndCrowdedCellsTotals) {
  constexpr Index count = 40'000;
  auto const xyz = random_values<float>(3 * count, 0, 1);
  for (Ranks const& ranks : each_spread()) {
    Cost const sparse = cost_on_ranks(ranks, xyz, 0.01);
    EXPECT_LE(sparse.bytes_sent, 12 * count);
    EXPECT_LE(sparse.most_rows, count * 5 / 4 / ranks.world.size());
    EXPECT_LE(cost_on_ranks(ranks, xyz, 0.25).bytes_sent, count);
  }
}

TEST(RanksDecimate, NoRankIsSentAllOfOneLargeCell) {
  constexpr Index count = 40'000;
  auto xyz = random_values<float>(3 * count, 0, 1);
  for (Index k = 0; k < 3 * count; ++k) {
    if (k / 3 % 20 != 0) xyz[k] = 0.505F;
  }
  EXPECT_LE(cost_on_ranks(each_spread()[0], xyz, 0.01).bytes_sent, 3 * count);
}

TEST(RanksDecimate, FieldsThatDifferFailEverywhere) {
  Ranks const ranks = each_spread()[0];
  if (ranks.world.size() == 1) return;
  HostCloud own = cloud_with_fields<float>(10);
  if (ranks.world.rank() == 1) own.fields.pop_back();
  EXPECT_TRUE(fails_with("12 fields differ from rank 0's", [&] {
    mpi::decimate(Exec{}, ranks.world, points_of<float>(own), {.voxel = 0.1}, {fields_of(own)});
  }));
}

TEST(RanksDecimate, KeepsSurveyCoordinatesAndWideGrids) {
  auto survey = random_values<double>(9000, 0, 0.01);
  for (double& x : survey) x += 5'400'000;
  survey[0] = survey[1] = survey[2] = -1e12;
  check_on_ranks<double>(each_spread()[0], {survey}, {.voxel = 0.001});
}

TEST(RanksDecimate, OneBadPointFailsEverywhere) {
  Ranks const ranks = each_spread()[0];
  std::vector<float> xyz(24);
  xyz.back() = 1e30F;
  EXPECT_TRUE(fails_with("past the range of int64", [&] {
    mpi::decimate(Exec{}, ranks.world, to_device<3>(Exec{}, ranks.own(xyz, 3)), {.voxel = 1});
  }));
}

TEST(RanksDecimate, TheGeneratorMakesTheSamePoints) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  EXPECT_TRUE(
      same(world.join(points::wavy_surface(101, 2, world.share())), points::wavy_surface(101, 2)));
}

}  // namespace
}  // namespace korral::test
