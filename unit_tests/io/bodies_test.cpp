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
