#include <cmath>

#include "io/clouds.hpp"

namespace korral::test {
namespace {

/// An LZF block of literal runs, each a length byte and up to 32 bytes.
std::string compressed(std::string const& data) {
  std::string block;
  for (std::size_t at = 0; at < data.size(); at += 32) {
    std::string const run = data.substr(at, 32);
    block.append(1, static_cast<char>(run.size() - 1)).append(run);
  }
  return bytes(static_cast<std::uint32_t>(block.size()), static_cast<std::uint32_t>(data.size())) +
         block;
}

std::string header(std::string const& data, std::string const& points = "2") {
  return detail::concat("# .PCD v0.7\nVERSION 0.7\nFIELDS ring z y x\nSIZE 2 4 4 4\nTYPE U F F F\n",
                        "COUNT 2 1 1 1\nWIDTH ", points, "\nHEIGHT 1\nPOINTS ", points, "\nDATA ",
                        data, "\n");
}

std::string by_point() { return bytes(0x0d0a0d0aU, 3.F, 2.F, 1.F, 0U, 6.F, 5.F, 4.5F); }
std::string by_field() { return bytes(0U, 0U, 3.F, 6.F, 2.F, 5.F, 1.F, 4.5F); }

using Pcd = Files;

TEST_F(Pcd, ReadsEachEncoding) {
  for (std::string const& text : {
           header("ascii") + "7 8 3 2 1\r\n\r\n7 8 6 5 4.5",
           header("binary") + by_point(),
           header("binary") + by_point() + std::string(100, '\0'),
           header("binary_compressed") + compressed(by_field()),
           std::string("COLUMNS x y z\nPOINTS 2\nDATA ascii\n1 2 3\n4.5 5 6\n"),
           "FIELDS x _ y z\nSIZE 4 1 4 4\nTYPE F U F F\nCOUNT 1 4 1 1\nWIDTH 1\nHEIGHT 2\nDATA "
           "binary\n" +
               bytes(1.F, 0, 2.F, 3.F, 4.5F, 0, 5.F, 6.F),
       }) {
    EXPECT_EQ(xyz_of<float>(file("c.pcd", text)), (std::vector<float>{1, 2, 3, 4.5, 5, 6})) << text;
  }
  EXPECT_TRUE(std::isnan(xyz_of<float>(file("c.PCD", header("ascii", "1") + "0 0 1 1 nan\n"))[0]));
  EXPECT_TRUE(xyz_of<float>(file("c.pcd", header("binary_compressed", "0"))).empty());
}

TEST_F(Pcd, ReadsARowAlikeWhereverItStands) {
  std::string const start =
      "FIELDS x y z rgb n\nSIZE 4 4 4 4 1\nTYPE F F F F U\nPOINTS 3\nDATA ascii\n";
  for (std::string const row :
       {"1 2e0 3 255 7\n", "1 2 3 255 7 \r\n", "+1\t2  3 255 7.0\r", "1 2 3 3.57e-43 7\n"}) {
    auto const cloud = io::read_cloud(file("c.pcd", detail::concat(start, row, row, row)));
    EXPECT_EQ(std::get<0>(cloud.xyz), (std::vector<float>{1, 2, 3, 1, 2, 3, 1, 2, 3})) << row;
    EXPECT_EQ(describe_fields(cloud),
              (Lines{"rgb float32 color: 255 255 255", "n uint8 mean: 7 7 7"}));
  }
  for (char const* const row :
       {"1 2 3 4 256\n", "1 2 3 4 5 6\n", "1 2 3 4\n", "1-2 3 4 5\n", "1 2 3 4 5x\n"}) {
    auto const path = file("c.pcd", detail::concat(start, "1 2 3 4 5\n1 2 3 4 5\n", row));
    EXPECT_TRUE(fails_with(":8:", [&] { io::read_cloud(path); })) << row;
  }
}

TEST_F(Pcd, ReadsOtherCoordinateTypesAsDouble) {
  auto const path = file("c.pcd", "FIELDS x y z\nSIZE 8 2 1\nTYPE F I U\nPOINTS 1\nDATA binary\n" +
                                      bytes(5400000.001, std::int16_t{-2}, std::uint8_t{200}));
  EXPECT_EQ(xyz_of<double>(path), (std::vector<double>{5400000.001, -2, 200}));
}

TEST_F(Pcd, KeepsEachFieldAndTellsItsRoleByName) {
  auto const cloud = io::read_cloud(file(
      "c.pcd",
      "FIELDS normal_x x y z rgb normal_z normal_y label t h\nSIZE 4 4 4 4 4 4 4 2 8 1\n"
      "TYPE F F F F F F F U I I\nCOUNT 1 1 1 1 1 1 1 1 1 2\nVIEWPOINT 1 2 3 0 0 1 0\nPOINTS 2\n"
      "DATA ascii\n1 0 0 0 4294901760 3 2 7 -9007199254740993 -1 1\n"
      "4 0 0 0 2.3418052e-38 6 5 8.0 1 2 3\n"));
  EXPECT_EQ(describe_fields(cloud),
            (Lines{"normal_x normal_y normal_z float32 normal: 1 2 3 4 5 6",
                   "rgb float32 color: 4294901760 16711680", "label uint16 majority: 7 8",
                   "t int64 mean: -9007199254740993 1", "h int8 mean: -1 1 2 3"}));
  EXPECT_EQ(cloud.viewpoint, (std::array<double, 7>{1, 2, 3, 0, 0, 1, 0}));
}

TEST_F(Pcd, IsRefusedWithThePlaceAndTheCause) {
  std::string damaged = compressed(by_field());
  damaged[8] = '\xff';
  expect_refused(
      "c.pcd", read_cloud,
      {
          {"", "ends without a DATA line"},
          {"OFF\n", ":1: 'OFF' is not a line of a PCD header"},
          {"FIELDS x y\nPOINTS 0\nDATA ascii\n", "exactly one field named z"},
          {"FIELDS x y z\nSIZE 4 4\nPOINTS 0\nDATA ascii\n", ":2: SIZE has 2 values for 3 fields"},
          {"FIELDS x y z\nSIZE 4 4 2\nPOINTS 0\nDATA ascii\n", "has SIZE 2"},
          {"FIELDS x y z\nWIDTH 2\nHEIGHT 2\nPOINTS 3\nDATA ascii\n",
           ":4: POINTS is 3, but WIDTH 2 x HEIGHT 2"},
          {header("zipped"), "DATA is 'zipped'"},
          {header("ascii") + "0 0 1 2 3\n", ":11: the file ends after 1 of the 2 points"},
          {header("ascii", "1") + "0 0 1 2 3\n0 0 1 2 3\n", ":12: the header promises 1 points"},
          {header("ascii") + "0 65536 1 2 3\n", "not a whole number in the range of uint16"},
          {header("ascii") + "0 0 1 2\n", "has 4 values"},
          {header("ascii") + "0 0 1 2 1e60\n", "x is '1e60', not a number in the range of float"},
          {header("binary", "999999999999999") + by_point(),
           "ends after 2 of the 999999999999999 points"},
          {header("binary", "1") + by_point(), "but there are more"},
          {header("binary_compressed") + "abc", "ends before its compressed block"},
          {header("binary_compressed") + damaged.substr(0, 20),
           "ends after 12 of the compressed block's 33"},
          {header("binary_compressed", "3") + damaged, "holds 32 bytes, not the header's 3 points"},
          {header("binary_compressed") + damaged, "the compressed block is damaged"},
          {header("binary_compressed", "200000000") + bytes(1U, 3'200'000'000U) + "x", "damaged"},
      });
}

}  // namespace
}  // namespace korral::test
