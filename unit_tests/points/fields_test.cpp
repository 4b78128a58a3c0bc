#include "points/clouds.hpp"

namespace korral::test {
namespace {

using points::host_field;

/// Merges one field of points that all lie in one cell.
template <class T>
std::vector<T> merged(std::vector<T> const& values, Merge merge, Index width = 1,
                      std::optional<long double> no_data = {}) {
  HostCloud cloud{std::vector<float>(3 * values.size() / width, 0.5),
                  {host_field("f", values, merge, width)}};
  cloud.fields[0].no_data = no_data;
  auto const field = decimate_all<float>(cloud, {.voxel = 1}).cloud.fields.at(0);
  std::vector<T> row(width);
  std::memcpy(row.data(), field.bytes.data(), field.bytes.size());
  return row;
}

template <class T>
class Fields : public testing::Test {};
TYPED_TEST_SUITE(Fields, Reals);

TYPED_TEST(Fields, MatchTheReferenceForEachKeep) {
  using T = TypeParam;
  for (Index const count : {0, 1, 257, 9000}) {
    auto const cloud = cloud_with_fields<T>(count);
    for (Keep const keep : each_keep) {
      for (DecimateOptions const& options :
           {DecimateOptions{.voxel = 0.11, .keep = keep}, DecimateOptions{.voxel = 5, .keep = keep},
            DecimateOptions{.voxel = 0.2,
                            .keep = keep,
                            .min_count = 8,
                            .crop = {{-0.5, -2, 0}, {2, 0.7, 0.9}}}}) {
        EXPECT_TRUE(is_right(cloud, options, decimate_all<T>(cloud, options))) << count;
        EXPECT_TRUE(is_right(cloud, options,
                             rows_of(points::occupied_cells(Exec{}, points_of<T>(cloud), options,
                                                            {fields_of(cloud)}))));
      }
    }
  }
}

TYPED_TEST(Fields, OfALargeShuffledCloudAreThoseOfItsPointsInPlace) {
  using T = TypeParam;
  Index const count = backend::Traits<Exec>::is_gpu ? 2'500'000 : 600'000;
  auto xyz = random_values<T>(3 * count, 0, 1);
  xyz[5] = std::numeric_limits<T>::quiet_NaN();
  auto const cloud = to_device<3>(Exec{}, xyz);
  points::Extras<Exec> extras{
      {{device(random_values<std::int8_t>(count, -9, 9)), Merge::majority},
       device(random_values<double>(count, 0, 1)),
       to_device<3>(Exec{}, random_values<std::uint16_t>(3 * count, 0, 60'000)),
       {device(random_values<int>(count, 0, 1 << 20)), Merge::first}},
      true};
  DecimateOptions const options{.voxel = 0.02, .min_count = 2};
  auto const moved = points::decimate(Exec{}, cloud, options, extras);
  extras.indices = true;  // Then the points are read where they lie.
  auto const in_place = points::decimate(Exec{}, cloud, options, extras);
  EXPECT_TRUE(same(host(moved.points), host(in_place.points)));
  EXPECT_TRUE(same(host(moved.counts), host(in_place.counts)));
  for (std::size_t f = 0; f < extras.fields.size(); ++f)
    EXPECT_TRUE(moved.fields[f].to_host(Exec{}, {}).bytes ==
                in_place.fields[f].to_host(Exec{}, {}).bytes)
        << f;
}

TEST(FieldMerges, NormalsKeepTheirLength) {
  auto const normal = merged<float>({1, 0, 0, 0, 1, 0, std::nanf(""), 0, 0}, Merge::normal, 3);
  EXPECT_FLOAT_EQ(normal[0], 0.70710678F);
  EXPECT_FLOAT_EQ(normal[1], 0.70710678F);
  EXPECT_EQ(normal[2], 0);
  EXPECT_EQ(merged<double>({1, 0, 0, -1, 0, 0}, Merge::normal, 3), std::vector<double>(3, 0));
}

TEST(FieldMerges, UnknownValuesStayOutOfAMean) {
  EXPECT_EQ(merged<double>({std::nan(""), 10, 12}, Merge::mean, 1, std::nan(""))[0], 11);
  EXPECT_EQ(merged<std::int16_t>({-9999, -3, -2}, Merge::mean, 1, -9999)[0], -2);
  EXPECT_EQ(merged<std::int16_t>({-9999, -9999}, Merge::mean, 1, -9999)[0], -9999);
  constexpr auto none = std::numeric_limits<std::int64_t>::min();
  constexpr std::int64_t time = 1'700'000'000'123'456'789;
  EXPECT_EQ(merged<std::int64_t>({none, time, time + 2}, Merge::mean, 1, none)[0], time + 1);
  EXPECT_TRUE(fails_with("no_data is 256", [] { merged<std::uint8_t>({1}, Merge::mean, 1, 256); }));
  EXPECT_EQ(merged<int>({3, 4, 1, 1, 1, 1}, Merge::first, 2), (std::vector{3, 4}));
}

TEST(FieldMerges, ColoursAverageByChannelAndKeepAlpha) {
  EXPECT_EQ(merged<std::uint32_t>({0xff00ff10, 0xffff0020}, Merge::color)[0], 0xff808018);
  // As floats, these are NaN.
  auto const as_float = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
  EXPECT_EQ(std::bit_cast<std::uint32_t>(
                merged<float>({as_float(0xffc00002), as_float(0xffc20004)}, Merge::color)[0]),
            0xffc10003);
}

TEST(FieldMerges, LabelsGoByMajorityAndThenTheSmallest) {
  EXPECT_EQ(merged<int>({9, 1, 9, 2}, Merge::majority)[0], 9);
  EXPECT_EQ(merged<int>({9, -4, 9, -4, -7}, Merge::majority)[0], -4);
  EXPECT_EQ(merged<double>({2, -1.5, 0}, Merge::majority)[0], -1.5);
  // Few labels are counted eight at a time, and many are sorted.
  for (int const distinct : {8, 9, 20, 100}) {
    std::vector<int> labels;
    labels.reserve(distinct);
    for (int k = 0; k < distinct; ++k) labels.push_back(-255 + 2 * k);
    EXPECT_EQ(merged(labels, Merge::majority)[0], -255);
    int const last = labels.back();
    labels.push_back(last);
    EXPECT_EQ(merged(labels, Merge::majority)[0], last);
    labels.push_back(-253);
    EXPECT_EQ(merged(labels, Merge::majority)[0], -253);
  }
}

TEST(FieldMerges, IntegersRoundAndDoNotOverflow) {
  EXPECT_EQ(merged<std::uint8_t>({255, 254}, Merge::mean)[0], 255);
  EXPECT_EQ(merged<std::int8_t>({-128, 127, -128}, Merge::mean)[0], -43);
  EXPECT_EQ(merged<std::uint64_t>({~0ULL, ~0ULL - 4}, Merge::mean)[0], ~0ULL - 2);
}

TEST(FieldViews, AreStridedOrTheCallersOwn) {
  auto const table = to_device<3>(Exec{}, std::vector<float>{5, 0, 2, 1, 0, 2, 1.5, 0, 2.5});
  auto const depth = Kokkos::subview(table, Kokkos::ALL, 2);
  auto const made = points::decimate(Exec{}, table, {.voxel = 1}, {.fields = {depth, table}});
  EXPECT_EQ(host(made.fields[0].values<float>()), (std::vector<float>{2.25, 2}));
  EXPECT_EQ(host(made.fields[1].table<float>()), host(made.points));
  EXPECT_TRUE(fails_with("was asked for int32", [&] { made.fields[0].values<int>(); }));

  auto const means = poisoned<float>(3);
  auto const counts = poisoned<Index>(3);
  auto const indices = poisoned<Index>(3);
  Rows<float> const out("out", 3);
  points::decimate(Exec{}, table, out, {.voxel = 1}, {{{depth, means}}, counts, indices});
  EXPECT_EQ(host(means), (std::vector<float>{2.25, 2, 77}));
  EXPECT_EQ(host(counts), (std::vector<Index>{2, 1, 77}));
  EXPECT_EQ(host(indices), (std::vector<Index>{1, 0, 0}));
  EXPECT_TRUE(fails_with("but its result has rows of 1 x int64", [&] {
    points::decimate(Exec{}, table, out, {.voxel = 1}, {.fields = {{depth, counts}}});
  }));
  EXPECT_TRUE(fails_with("counts has room for 1 rows", [&] {
    points::decimate(Exec{}, table, out, {.voxel = 1}, {.counts = poisoned<Index>(1)});
  }));
}

TEST(FieldErrors, NameTheShape) {
  Rows<float> const cloud("cloud", 4);
  EXPECT_TRUE(fails_with("field 0", [&] {
    points::decimate(Exec{}, cloud, {.voxel = 1}, {.fields = {poisoned<int>(3)}});
  }));
  EXPECT_TRUE(fails_with("a normal is three", [] { merged<float>({1, 2}, Merge::normal, 2); }));
  EXPECT_TRUE(fails_with("is 1 x float64", [] { merged<double>({1}, Merge::color); }));
}

TEST(FieldConduct, Behaves) {
  auto const cloud = cloud_with_fields<float>(20'000);
  auto const xyz = points_of<float>(cloud);
  Rows<float> const out("out", 20'000);
  points::ExtrasInto<Exec> into{{}, poisoned<Index>(20'000), poisoned<Index>(20'000)};
  for (auto const& field : cloud.fields) {
    into.fields.push_back({points::Field<Exec>::from_host(Exec{}, field),
                           points::Field<Exec>::from_host(Exec{}, field)});
  }
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    for (Keep const keep : each_keep)
      points::decimate(exec, xyz, out, {.voxel = 0.1, .keep = keep, .min_count = 2}, into,
                       workspace);
  }));
}

}  // namespace
}  // namespace korral::test
