#include <cmath>

#include <korral/io/clouds.hpp>

#include "io/files.hpp"

namespace korral::test {
namespace {

template <class T>
std::vector<T> xyz_of(std::filesystem::path const& path) {
  return std::get<std::vector<T>>(io::read_cloud(path).xyz);
}

template <class... Values>
std::string bytes(Values... values) {
  std::string packed;
  (packed.append(reinterpret_cast<char const*>(&values), sizeof(values)), ...);
  return packed;
}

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

TEST_F(Pcd, ReadsOtherCoordinateTypesAsDouble) {
  auto const path = file("c.pcd", "FIELDS x y z\nSIZE 8 2 1\nTYPE F I U\nPOINTS 1\nDATA binary\n" +
                                      bytes(5400000.001, std::int16_t{-2}, std::uint8_t{200}));
  EXPECT_EQ(xyz_of<double>(path), (std::vector<double>{5400000.001, -2, 200}));
}

TEST_F(Pcd, IsRefusedWithThePlaceAndTheCause) {
  std::string damaged = compressed(by_field());
  damaged[8] = '\xff';
  for (auto const& [text, error] : Refusals{
           {"", "ends without a DATA line"},
           {"ply\n", ":1: 'ply' is not a line of a PCD header"},
           {"FIELDS x y\nPOINTS 0\nDATA ascii\n", "exactly one field named z"},
           {"FIELDS x y z\nSIZE 4 4\nPOINTS 0\nDATA ascii\n", ":2: SIZE has 2 values for 3 fields"},
           {"FIELDS x y z\nSIZE 4 4 2\nPOINTS 0\nDATA ascii\n", "has SIZE 2"},
           {"FIELDS x y z\nWIDTH 2\nHEIGHT 2\nPOINTS 3\nDATA ascii\n",
            ":4: POINTS is 3, but WIDTH 2 x HEIGHT 2"},
           {header("zipped"), "DATA is 'zipped'"},
           {header("ascii") + "0 0 1 2 3\n", ":11: the file ends after 1 of the 2 points"},
           {header("ascii", "1") + "0 0 1 2 3\n0 0 1 2 3\n", ":12: the header promises 1 points"},
           {header("ascii") + "0 0 1 2\n", "has 4 values"},
           {header("ascii") + "0 0 1 2 1e60\n", "x is '1e60', not a number in the range of float"},
           {header("binary", "999999999999999") + by_point(),
            "ends after 2 of the 999999999999999 points"},
           {header("binary", "1") + by_point(), "but there are more"},
           {header("binary_compressed") + "abc", "ends before its compressed block"},
           {header("binary_compressed") + damaged.substr(0, 20),
            "ends after 12 of the compressed block's 33"},
           {header("binary_compressed", "3") + damaged,
            "holds 32 bytes, not the header's 3 points"},
           {header("binary_compressed") + damaged, "the compressed block is damaged"},
           {header("binary_compressed", "200000000") + bytes(1U, 3'200'000'000U) + "x", "damaged"},
       }) {
    EXPECT_TRUE(fails_with(error, [&, content = text] { io::read_cloud(file("c.pcd", content)); }))
        << text;
  }
}

using PointText = Files;

TEST_F(PointText, ReadsAlikeHoweverItWasSaved) {
  for (std::string const text : {
           "1 2 3\n4.5 5 6\n",
           "1, 2, 3, 255\n4.5, 5, 6, 0",
           "1;2;3\r\n4,5;5;6\r\n",
           "Z,X,Y\n3,1,2\n6,4.5,5\n",
           "Scan of 2026-01-01\nPoints,2\n\nname,x [m],y [m],z [m]\nfirst one,1,2,3\n,4.5,5,6\n",
           "x (m) y (m) z (m)\n1 2 3\n4.5 5 6\n",
           "//Y,X,Z\n2,1,3\n5,4.5,6\n",
           "# columns: id x y z\n7 1 2 3\n8 45e-1 5 6\n",
           "east north height\n1 2 3\n4.5 5 6\n",
           "name\tx\ty\tz\na b, c\t1\t2\t3\n\t4.5\t5\t6\n",
       }) {
    EXPECT_EQ(xyz_of<double>(file("c.csv", text)), (std::vector<double>{1, 2, 3, 4.5, 5, 6}))
        << text;
  }
}

TEST_F(PointText, IsRefusedWhereItCouldBeMisread) {
  for (auto const& [text, error] : Refusals{
           {"x,y,intensity\n1,2,3\n", ":1: the header 'x,y,intensity' has no column named z"},
           {"id,east,north,height\n1,2,3,4\n", "no column named x"},
           {"x,y,z,X\n1,2,3,4\n", "columns 1 and 4 both stand for x"},
           {"1 2\n3 4\n", "nor a row of 3 numbers"},
           {"1 2 oops\n1 2 3\n", ":1: '1 2 oops' is not a row"},
           {"1,5\t2,5\t3,5\n", "decimal commas need semicolons"},
           {"x;y;z\n1,5;1.234;3\n", "both points and commas"},
           {"x,y,z\n1,5,2,5,3,5\n", ":2: '1,5,2,5,3,5' has 6 fields, but the header has 3"},
           {"x,y,z\n1,,3\n", ":2: y is empty"},
           {"x,y,z\n1,\"2,3\n", "a quote is still open"},
           {"name,x,y,z\n#1,1,2,3\n", "could be a comment or a row"},
       }) {
    EXPECT_TRUE(fails_with(error, [&, content = text] { io::read_cloud(file("c.csv", content)); }))
        << text;
  }
}

}  // namespace
}  // namespace korral::test
