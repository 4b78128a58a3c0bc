// LAS files and KITTI's scans.
#include "io/clouds.hpp"

namespace korral::test {
namespace {

using Las = Files;

TEST_F(Las, ReadsTheLegacyFormats) {
  for (Byte const minor : {2, 3, 4}) {
    auto const cloud = io::read_cloud(
        file("c.las", las(minor, 3, format_0() + bytes(12.5, Short{1}, Short{2}, Short{65535}))));
    EXPECT_EQ(std::get<1>(cloud.xyz), (std::vector<double>{5400000.75, -102, 1}));
    EXPECT_TRUE(has_fields(
        cloud, {"intensity uint16 mean: 500", "return_number uint8 first: 2",
                "number_of_returns uint8 first: 3", "edge_of_flight_line uint8 majority: 1",
                "classification uint8 majority: 6", "key_point uint8 majority: 0",
                "withheld uint8 majority: 1", "scan_angle_rank int8 mean: -10",
                "point_source_id uint16 majority: 9", "gps_time float64 first: 12.5",
                "blue uint16 mean: 65535"}));
  }
}

TEST_F(Las, ReadsTheExtendedFormatsAndExtraBytes) {
  std::string const record = extra_bytes_record(with(descriptor(4, 8, "height"), 112, bytes(0.5)));
  std::string const point =
      place() + bytes(Byte{0xc9}, Byte{0b0010'1000}, Byte{200}, Byte{0}, std::int16_t{-3000},
                      Short{9}, 12.5, Short{7}, Byte{42});
  EXPECT_TRUE(has_fields(io::read_cloud(file("c.las", las(4, 6, point, record))),
                         {"return_number uint8 first: 9", "number_of_returns uint8 first: 12",
                          "overlap uint8 majority: 1", "scanner_channel uint8 majority: 2",
                          "classification uint8 majority: 200", "scan_angle int16 mean: -3000",
                          "height float64 mean: 3.5", "extra_bytes uint8 majority: 42"}));
}

TEST_F(Las, KnowsNoDataAndIgnoresAStaleDescription) {
  std::string const record = extra_bytes_record(
      with(with(descriptor(4, 9, "height"), 40, bytes(std::int64_t{-32768})), 112, bytes(0.5)) +
      with(descriptor(1, 1, "treeID"), 40, bytes(std::int64_t{255})));
  auto const cloud = io::read_cloud(
      file("c.las", las(2, 0, format_0() + bytes(Short{0x8000}, Byte{255}), record)));
  EXPECT_TRUE(has_fields(cloud, {"height float64 mean: nan", "treeID uint8 majority: 255"}));
  EXPECT_EQ(cloud.fields.back().no_data, 255);
  io::write_cloud(folder / "c.csv", cloud);
  EXPECT_TRUE(content_of(folder / "c.csv").ends_with(",nan,nan\n"));
  EXPECT_TRUE(has_note(io::write_cloud(folder / "c.ply", cloud), "255 stands for no value"));

  auto const stale = io::read_cloud(file("c.las", las(2, 0, format_0(), record)));
  EXPECT_EQ(stale.fields.back().names[0], "point_source_id");
  EXPECT_TRUE(has_note(stale.notes, "describes 3 extra bytes, since a point has 0"));
}

TEST_F(Las, IsRefusedWithThePlaceAndTheCause) {
  std::string const good = las(2, 0, format_0());
  expect_refused("c.las", read_cloud,
                 {
                     {"text", "starts with LASF"},
                     {good.substr(0, 100), "its header"},
                     {with(good, 104, "\x83"), "LASzip's record is missing"},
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
  EXPECT_TRUE(has_note(cloud.notes, "assumed KITTI's four floats"));
}

TEST_F(Kitti, TakesAnotherNumberOfFloats) {
  std::string const scan = bytes(1.F, 2.F, 3.F, 100.F, 7.F);
  EXPECT_EQ(describe_fields(io::read_cloud(file("a.pcd.bin", scan))),
            (Lines{"intensity float32 mean: 100", "ring float32 majority: 7"}));
  auto const five = io::read_clouds({file("a.bin", scan)}, {.floats_per_point = 5});
  EXPECT_EQ(describe_fields(five).at(1), "column_5 float32 mean: 7");
  EXPECT_EQ(five.notes, Lines{});
  auto const named = io::read_clouds({folder / "a.bin"}, {.columns = {"_", "x", "y", "z", "t"}});
  EXPECT_EQ(std::get<0>(named.xyz), (std::vector<float>{2, 3, 100}));
  EXPECT_TRUE(fails_with("can't have 2 floats",
                         [&] { io::read_clouds({folder / "a.bin"}, {.floats_per_point = 2}); }));
}

}  // namespace
}  // namespace korral::test
