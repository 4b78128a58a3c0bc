#include <korral/io/bodies.hpp>

#include "io/files.hpp"

namespace korral::test {
namespace {

using Values = std::vector<double>;
using Bodies = Files;

TEST_F(Bodies, ColumnsComeInAnyOrder) {
  auto const read =
      io::read_bodies(file("b.csv", "Two stars\nM,v_z,VY,vx,name,z,y,x\n7,6,5,4,Sol,3,2,1\n"));
  EXPECT_EQ(read.bodies.positions, (Values{1, 2, 3}));
  EXPECT_EQ(read.bodies.velocities, (Values{4, 5, 6}));
  EXPECT_EQ(read.bodies.masses, Values{7});
  EXPECT_EQ(read.notes, (std::vector<std::string>{"ignored the columns 'name'",
                                                  "skipped line 1 as a title: 'Two stars'"}));
}

TEST_F(Bodies, WithoutVelocitiesAreAtRest) {
  EXPECT_EQ(io::read_bodies(file("b.txt", "# x y z mass\n1 2 3 0\n")).bodies.velocities,
            (Values{0, 0, 0}));
}

TEST_F(Bodies, GiveChargesAndSofteningsOnlyWhenAsked) {
  for (auto const& path :
       {file("b.csv", "x,y,z,Q,eps,m\n1,2,3,-4,0.5,1\n"),
        file("b.xyz", "1\nProperties=pos:R:3:initial_charges:R:1:softening:R:1\n1 2 3 -4 0.5\n")}) {
    auto const info = io::read_bodies(path, {}, {true, true}).info;
    EXPECT_EQ(info.charges, Values{-4});
    EXPECT_EQ(info.softenings, Values{0.5});
    EXPECT_FALSE(io::read_bodies(path).info.charges);
  }
  EXPECT_EQ(io::read_bodies(file("b.csv", "x,y,z,charge\n1,2,3,4\n"), {}, {true}).bodies.masses,
            Values{1});
  expect_refused("b.txt", [](auto const& path) { io::read_bodies(path, {}, {true, true}); },
                 {{"x y z q eps\n1 2 3 nan 1\n", "charge is nan"},
                  {"x y z q eps\n1 2 3 1 -1\n", "softening is -1"},
                  {"1\nProperties=pos:R:3\n1 2 3\n", "Properties has no charge or q"},
                  {"1\nProperties=pos:R:3:q:R:1:eps:R:1\n1 2 3 1 -1\n", "the softening is -1"}});
}

TEST_F(Bodies, AreRefusedWithTheLineAndTheCause) {
  expect_refused(
      "b.txt", [](auto const& path) { io::read_bodies(path); },
      {
          {"", "need a header that names x, y, z, mass"},
          {"1 2 3 4\n", ":1: the rows need a header"},
          {"x y z vx\n1 2 3 4\n", "has no column named mass"},
          {"x y z m vx vy\n1 2 3 4 5 6\n", ":1: the header names velocities, but not vz"},
          {"x y z m\n1 2 3 4\n1 nan 3 4\n", ":3: y is nan"},
          {"x y z m\n1 2 3 -4\n", ":2: mass is -4"},
          {"x y z m\n1 2 3 4kg\n", "mass is '4kg'"},
      });
}

}  // namespace
}  // namespace korral::test
