#include <korral/io/bodies.hpp>
#include <korral/io/snapshots.hpp>

#include "io/files.hpp"

namespace korral::test {
namespace {

using ExtendedXyz = Files;

TEST_F(ExtendedXyz, ReadsBackAllThatItHolds) {
  particles::HostBodies const bodies{
      {0.1, 2, 3, 4, 5, 6}, {7, 8, 1 / 3.0, 10, 11, 1e-300}, {0, 13}};
  io::SnapshotOptions options{.time = 2.5};
  options.info.ids = {77, 18446744073709551615U};
  options.info.box = {20, 0, 1 / 3.0};
  options.info.pair = {2.5, 1.25, 0.5};
  options.info.species_names = {"OW", "Ar"};
  options.info.species = {0, 1};
  io::write_extended_xyz(folder / "s.xyz", bodies, options);
  auto const read = io::read_bodies(folder / "s.xyz");
  EXPECT_EQ(std::tie(read.bodies.positions, read.bodies.velocities, read.bodies.masses, read.time),
            std::tie(bodies.positions, bodies.velocities, bodies.masses, options.time));
  EXPECT_EQ(std::tie(read.info.ids, read.info.box, read.info.species_names, read.info.species),
            std::tie(options.info.ids, options.info.box, options.info.species_names,
                     options.info.species));
  EXPECT_EQ(read.info.pair.value_or(particles::LennardJonesOptions{}).sigma, 1.25);
  EXPECT_EQ(read.notes, Lines{});
  options.info.species_names[0] = "two words";
  EXPECT_TRUE(fails_with("one short word",
                         [&] { io::write_extended_xyz(folder / "s.xyz", bodies, options); }));
}

TEST_F(ExtendedXyz, TakesEachSpellingOfItsKeys) {
  for (
      std::string const keys :
      {R"(Lattice="4 0 0 0 5 0 0 0 6" Properties=species:S:1:pos:R:3:forces:R:1:momenta:R:3 pbc="T T F")",
       R"(note="a \"pbc=F\" b" flag PBC = [True, 1, false] properties="Z:I:1:pos:R:3:q:R:1:momenta:R:3" lattice=[[4,0,0],[3e-16,5,0],[1,1,6]])",
       R"(pbc='T T F' Lattice={4 0 0 0 5 0 0 0 0} Properties=element:S:1:position:R:3:c:S:1:momenta:R:3)"}) {
    std::string const helium = keys.find("Z:I") == keys.npos ? "He" : "2";
    auto const read =
        io::read_bodies(file("a.xyz", detail::concat("\xEF\xBB\xBF 1\r\n", keys, "\r\n", helium,
                                                     "\t1 2 3 9 4.002602 0 0\r\n\r\n")));
    EXPECT_EQ(read.bodies.positions, (std::vector<double>{1, 2, 3})) << keys;
    EXPECT_EQ(read.bodies.velocities, (std::vector<double>{1, 0, 0}));
    EXPECT_EQ(read.info.box, (std::array<double, 3>{4, 5, 0}));
    EXPECT_TRUE(has_note(read.notes, "that of He is 4.0026"));
    EXPECT_TRUE(has_note(read.notes, "left out"));
  }
}

TEST_F(ExtendedXyz, GivesTheLastFrameAlsoOfPlainXyz) {
  auto const read = io::read_bodies(file("a.xyz", "1\nfirst\nC 0 0 0\n2\n\nA 1 2 3\nAr 4 5 6\n"));
  EXPECT_EQ(read.bodies.masses, (std::vector<double>{1, 39.948}));
  EXPECT_EQ(read.info.species_names, (Lines{"A", "Ar"}));
  EXPECT_TRUE(has_note(read.notes, "the last of its 2 frames"));
}

TEST_F(ExtendedXyz, RefusesWhatItWouldMisread) {
  expect_refused("a.extxyz", [](auto const& path) { io::read_bodies(path); },
                 {{"1\nLattice=\"4 0 0 2 4 0 0 0 4\"\nH 0 0 0\n",
                   "a.extxyz:2: vector 2 of Lattice doesn't lie along y"},
                  {"1\nLattice=\"4 4 4\"\nH 0 0 0\n", "Lattice has 3 values, but needs 9"},
                  {"1\npbc=\"T T T\"\nH 0 0 0\n", "there is no Lattice"},
                  {"1\nProperties=species:S:1:pos:R:2\nH 0 0\n", "has 2 columns, but needs 3"},
                  {"1\nProperties=species:S:1\nH\n", "no pos"},
                  {"2\n\nH 0 0 0\n", "it ends after 1 of the frame's 2 atoms"},
                  {"1\n\nH 0 0 0\nH 1 1 1\n", "more rows than it says"},
                  {"1\n\nH 0 0 0 5\n", "a.extxyz:3: atom 1 has 5 columns"},
                  {"1\n\nH 0 nan 0\n", "must be finite"}});
}

}  // namespace
}  // namespace korral::test
