// What all text tables share: named columns, Fortran's numbers, and the types of a cloud's fields.
#include <korral/io/bodies.hpp>

#include "io/clouds.hpp"
#include "io/graphs.hpp"

namespace korral::test {
namespace {

using TextTables = Files;

TEST_F(TextTables, TakeTheirColumnsFromTheUser) {
  auto const bodies = file("b.txt", "2 0 0 0 0 0 0\n0.001 1 0 0 0 1 0\n");
  EXPECT_TRUE(fails_with("--columns mass,x,y,z,vx,vy,vz", [&] { io::read_bodies(bodies); }));
  EXPECT_EQ(io::read_body_table(bodies, {"mass", "x", "y", "z", "vx", "vy", "vz"}).bodies.masses,
            (Reals{2, 0.001}));
  EXPECT_EQ(
      edge_ids(io::read_graph(file("g.txt", "noon 1 2\n"), {.columns = {"_", "target", "source"}})),
      (Ids{2, 1}));

  auto const survey = file("p.csv", "x,East,North,H,I\n9,1,2,3,4\n");
  auto const cloud =
      io::read_clouds({survey}, {.columns = {"x=east", "y=North", "z=H", "intensity=I"}});
  EXPECT_EQ(std::get<1>(cloud.xyz), (Reals{1, 2, 3}));
  EXPECT_EQ(describe_fields(cloud), Lines{"intensity float64 mean: 4"});
  EXPECT_EQ(std::get<1>(io::read_clouds({survey}, {.columns = {"_", "y", "x", "z", "_"}}).xyz),
            (Reals{2, 1, 3}));
  for (auto const& [columns, cause] : std::vector<std::pair<Lines, char const*>>{
           {{"x", "y", "z"}, "has 5 fields, but --columns names 3"},
           {{"a", "b", "c", "x", "y"}, "--columns doesn't name z"},
           {{"x", "y=North"}, "but not both"},
           {{"y=North", "z=Height"}, "no header has all the headings"}}) {
    io::ReadCloudOptions const options{.columns = columns};
    EXPECT_TRUE(fails_with(cause, [&] { io::read_clouds({survey}, options); }));
  }
}

TEST_F(TextTables, ALooseCommentIsNeverReadPast) {
  expect_refused("p.txt", read_cloud,
                 {{"# POINT_ID, X, Y, Z, R, G, B, VIEWS[] as (IMAGE, INDEX)\n101 1 2 3 4 5 6\n",
                   "x in place 2, but the rows have 7; name them with --columns"},
                  {"# z y x in metres\n1 2 3\n", "--columns"}});
  EXPECT_EQ(xyz_of<double>(file("p.txt", "# the points x y z\n1 2 3\n")), (Reals{1, 2, 3}));
}

TEST_F(TextTables, FortransExponentsAreReadInEveryFormat) {
  EXPECT_EQ(
      io::read_bodies(file("b.txt", "m x y z\n4.0D+00 2d0 -0.5D-1 0.25-100\n")).bodies.positions,
      (Reals{2, -0.05, 0.25e-100}));
  EXPECT_EQ(xyz_of<float>(file("p.pcd", "FIELDS x y z\nPOINTS 2\nDATA ascii\n0 0 0\n1 2 3.0D+01\n"))
                .back(),
            30);
  EXPECT_EQ(
      io::read_graph(
          file("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 2.5D+00\n"),
          with_weights)
          .weights,
      Reals{2.5});
  EXPECT_EQ(edge_ids(io::read_graph(file("g.txt", "1.0D+00 2.0D+00\n"))), (Ids{1, 2}));
  expect_refused("p.txt", read_cloud,
                 {{"1 2 3\n1 2 2020-101\n", "z is '2020-101'"}, {"1 2 3\n1 2 3D\n", "z is '3D'"}});
}

TEST_F(TextTables, ACountAboveTheRowsMustHold) {
  auto const cloud =
      io::read_cloud(file("p.pts", "1\n1 2 3 -100 10 20 30\n1\n4 5 6 -200 40 50 60\n"));
  EXPECT_TRUE(has_fields(cloud, {"intensity float64 mean: -100 -200", "blue float64 mean: 30 60"}));
  EXPECT_EQ(io::read_body_table(file("b.txt", "1\n1 2 3 4\n"), {"m", "x", "y", "z"}).bodies.size(),
            1);
  expect_refused(
      "p.pts", read_cloud,
      {{"3\n1 2 3\n4 5 6\n", "1 fewer rows than the count"}, {"1\n1 2 3\n4 5 6\n", "1 more rows"}});
}

TEST_F(TextTables, AFieldsTypeFollowsAllItsRows) {
  std::string text = "x,y,z,id,note,time,hash,mixed\n";
  for (int k = 0; k < 250'000; ++k) text += "0,0,0,5.0,,NA,1,0.5\n";
  auto const cloud =
      io::read_cloud(file("p.csv", text + "0,0,0,9007199254740993,tree,1700000000123456789,"
                                          "18446744073709551614,9007199254740993\n"));
  ASSERT_EQ(cloud.fields.size(), 4);
  EXPECT_EQ(cloud.fields[0].value<std::int64_t>(250'000), 9007199254740993);
  EXPECT_EQ(cloud.fields[1].value<std::int64_t>(250'000), 1700000000123456789);
  EXPECT_EQ(cloud.fields[1].value<long double>(0), cloud.fields[1].no_data);
  EXPECT_EQ(cloud.fields[2].value<std::uint64_t>(250'000), 18446744073709551614U);
  EXPECT_TRUE(has_note(cloud.notes, "'note', which holds text"));
  EXPECT_TRUE(has_note(cloud.notes, "rounded the long integers of 'mixed'"));
}

TEST_F(TextTables, AFieldsNameSaysHowItMerges) {
  using points::Merge;
  for (auto const& [name, merge] : {std::pair{"treeID", Merge::majority},
                                    {"ClusterID", Merge::majority},
                                    {"treeid", Merge::majority},
                                    {"TreeId_2", Merge::majority},
                                    {"id_crown", Merge::majority},
                                    {"PredLabel", Merge::majority},
                                    {"GpsTime", Merge::first},
                                    {"scalar_Return Number", Merge::first},
                                    {"centroid", Merge::mean},
                                    {"VALID", Merge::mean},
                                    {"class_probability", Merge::mean}}) {
    EXPECT_EQ(io::read_cloud(file("p.csv", detail::concat("x,y,z,", name, "\n1,2,3,4\n")))
                  .fields.at(0)
                  .merge,
              merge)
        << name;
  }
}

TEST_F(TextTables, PaddingMayBeInAnAsciiPcd) {
  auto const path = file("p.pcd",
                         "FIELDS x y z _ intensity\nSIZE 4 4 4 1 4\nTYPE F F F U F\nCOUNT 1 1 1 4 "
                         "1\nPOINTS 2\nDATA ascii\n"
                         "1 2 3 0 0 128 63 7\n4 5 6 0 0 128 63 8\n");
  EXPECT_EQ(describe_fields(io::read_cloud(path)), Lines{"intensity float32 mean: 7 8"});
}

TEST_F(TextTables, ABinaryFileIsCalledOne) {
  Refusals const files{{"PAR1\025\004", "binary file (Parquet), but only these are read"},
                       {"\223NUMPY\001", "binary file (NumPy's .npy)"},
                       {bytes(1.0, 2.0, 3.0), "it is a binary file, but only these are read"}};
  expect_refused("f", read_cloud, files);
  expect_refused("f", read_graph, files);
  expect_refused("f", [](auto const& path) { io::read_bodies(path); }, files);
}

}  // namespace
}  // namespace korral::test
