#include "io/clouds.hpp"

namespace korral::test {
namespace {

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

TEST_F(PointText, TakesTinyNumbersAsZeroAndRefusesHugeOnes) {
  std::string const zeros(400, '0');
  auto const with_z = [&](std::string const& z) { return file("c.csv", "x,y,z\n1,2," + z); };
  for (std::string const& tiny :
       Lines{"1e-400", "-0." + zeros + "1", "0." + zeros + "1E+5", "1e-1" + zeros})
    EXPECT_EQ(xyz_of<double>(with_z(tiny)), (std::vector<double>{1, 2, 0})) << tiny;
  for (std::string const& huge :
       Lines{"1e400", "1" + zeros, "-1" + zeros + "e-5", "0.001e1" + zeros})
    EXPECT_TRUE(fails_with("not a number in the range", [&] { io::read_cloud(with_z(huge)); }))
        << huge;
}

TEST_F(PointText, KeepsEachColumnOfNumbers) {
  auto const cloud = io::read_cloud(file("c.csv",
                                         "name;x;y;z;Intensity;class;time;rgb\n"
                                         "a;1;2;3;0,5;2;1700000000000000001;4294901760\n"
                                         "b;1;2;3;;3;1700000000000000003;255\n"));
  EXPECT_EQ(describe_fields(cloud),
            (Lines{"Intensity float64 mean: 0.5 nan", "class float64 majority: 2 3",
                   "time int64 mean: 1700000000000000001 1700000000000000003",
                   "rgb uint32 color: 4294901760 255"}));
  EXPECT_EQ(cloud.notes, (Lines{"ignored column 1, 'name', which holds text",
                                "some points have no 'Intensity', and stay out of its means"}));
  EXPECT_EQ(describe_fields(io::read_cloud(file("c.xyzn", "1 2 3 0 0 1 9\n"))),
            (Lines{"nx ny nz float64 normal: 0 0 1", "column_7 float64 mean: 9"}));
}

TEST_F(PointText, IsRefusedWhereItCouldBeMisread) {
  expect_refused(
      "c.csv", read_cloud,
      {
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
      });
}

}  // namespace
}  // namespace korral::test
