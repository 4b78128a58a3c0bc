// LAS files and KITTI's scans.
#include <algorithm>

#include "io/clouds.hpp"

namespace korral::test {
namespace {

testing::AssertionResult has_fields(points::HostCloud const& cloud, Lines const& expected) {
  Lines const found = describe_fields(cloud);
  for (std::string const& line : expected) {
    if (std::ranges::count(found, line) != 1)
      return testing::AssertionFailure() << line << " is not in " << testing::PrintToString(found);
  }
  return testing::AssertionSuccess();
}

using Las = Files;

TEST_F(Las, ReadsTheLegacyFormats) {
  for (Byte const minor : {2, 3, 4}) {
    auto const cloud = io::read_cloud(
        file("c.las", las(minor, 3, format_0() + bytes(12.5, Short{1}, Short{2}, Short{65535}))));
    EXPECT_EQ(std::get<1>(cloud.xyz), (std::vector<double>{5400000.75, -102, 1}));
    EXPECT_TRUE(has_fields(
        cloud, {"intensity uint16 mean: 500", "return_number uint8 majority: 2",
                "number_of_returns uint8 majority: 3", "edge_of_flight_line uint8 majority: 1",
                "classification uint8 majority: 6", "key_point uint8 majority: 0",
                "withheld uint8 majority: 1", "scan_angle_rank int8 mean: -10",
                "point_source_id uint16 majority: 9", "gps_time float64 mean: 12.5",
                "blue uint16 mean: 65535"}));
  }
}

TEST_F(Las, ReadsTheExtendedFormatsAndExtraBytes) {
  std::string const descriptor =
      with(with(std::string(192, '\0'), 2, bytes(Byte{4}, Byte{8}) + "height"), 112, bytes(0.5));
  std::string const record =
      with(with(std::string(54, '\0'), 2, "LASF_Spec"), 18, bytes(Short{4}, Short{192})) +
      descriptor;
  std::string const point =
      place() + bytes(Byte{0xc9}, Byte{0b0010'1000}, Byte{200}, Byte{0}, std::int16_t{-3000},
                      Short{9}, 12.5, Short{7}, Byte{42});
  EXPECT_TRUE(has_fields(io::read_cloud(file("c.las", las(4, 6, point, record))),
                         {"return_number uint8 majority: 9", "number_of_returns uint8 majority: 12",
                          "overlap uint8 majority: 1", "scanner_channel uint8 majority: 2",
                          "classification uint8 majority: 200", "scan_angle int16 mean: -3000",
                          "height float64 mean: 3.5", "extra_bytes uint8 majority: 42"}));
}

TEST_F(Las, IsRefusedWithThePlaceAndTheCause) {
  std::string const good = las(2, 0, format_0());
  expect_refused("c.las", read_cloud,
                 {
                     {"text", "starts with LASF"},
                     {good.substr(0, 100), "its header"},
                     {with(good, 104, "\x83"), "compressed LAZ"},
                     {with(good, 25, "\x09"), "LAS 1.9"},
                     {with(good, 104, "\x01"), "has 20 bytes, but its fields need 28"},
                     {with(good, 107, bytes(4'000'000'000U)), "after 1 of the 4000000000 points"},
                     {with(good, 139, bytes(0.0)), "y has the scale 0"},
                     {with(good, 96, bytes(5)), "the points start at byte 5"},
                     {good + format_0(), "but there are more"},
                     {with(las(4, 0, format_0()), 107, bytes(2)), "counts both 2 and 1"},
                 });
}

using Kitti = Files;

TEST_F(Kitti, HasFourFloatsForEachPoint) {
  std::string const scan = bytes(1.F, 2.F, 3.F, 0.5F, 4.F, 5.F, 6.F, 0.25F);
  auto const cloud = io::read_cloud(file("000001.bin", scan));
  EXPECT_EQ(std::get<0>(cloud.xyz), (std::vector<float>{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(describe_fields(cloud), Lines{"intensity float32 mean: 0.5 0.25"});
  EXPECT_TRUE(
      fails_with("ends within a point", [&] { io::read_cloud(file("a.bin", scan + "x")); }));
  EXPECT_TRUE(fails_with("nuScenes", [&] { io::read_cloud(file("a.pcd.bin", scan)); }));
}

}  // namespace
}  // namespace korral::test
