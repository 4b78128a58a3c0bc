#include <korral/io/bodies.hpp>
#include <korral/io/snapshots.hpp>

#include "io/binary_files.hpp"
#include "io/files.hpp"

namespace korral::test {
namespace {

using Snapshots = Files;
using particles::Integrator;
using particles::Method;

io::Checkpoint example() {
  return {{{0.1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 1e-300}, {0, 13}},
          {0.25, 7, Integrator::yoshida4, {0.5, 2, Method::tree, 0.75}, 0.125, 3, 100},
          false,
          {1, 2, 3}};
}

void expect_example(io::Checkpoint const& found) {
  auto const all_of = [](io::Checkpoint const& c) {
    return std::tie(c.bodies.positions, c.bodies.velocities, c.bodies.masses, c.run.dt, c.run.steps,
                    c.run.integrator, c.run.forces.softening, c.run.forces.G, c.run.forces.method,
                    c.run.forces.theta, c.run.eta, c.run.steps_before, c.run.start_time,
                    c.single_precision, c.history);
  };
  io::Checkpoint const expected = example();
  EXPECT_TRUE(all_of(found) == all_of(expected));
}

TEST_F(Snapshots, ReadBackInTheirPrecision) {
  io::write_snapshot(folder / "s.hdf5", example().bodies, {.time = 2.5});
  rename(folder / "s.hdf5", folder / "renamed");
  auto const read = io::read_bodies(folder / "renamed");
  EXPECT_EQ(read.bodies.velocities, example().bodies.velocities);
  EXPECT_EQ(read.time, 2.5);
  io::write_snapshot(folder / "s.hdf5", example().bodies, {.single_precision = true});
  EXPECT_EQ(io::read_bodies(folder / "s.hdf5").bodies.positions[0], 0.1F);
  io::write_snapshot(folder / "s.hdf5", {});
  EXPECT_EQ(io::read_bodies(folder / "s.hdf5").bodies.size(), 0);
  EXPECT_TRUE(fails_with("not a checkpoint", [&] { io::read_checkpoint(folder / "s.hdf5"); }));
  EXPECT_TRUE(fails_with("No such file", [&] { io::read_checkpoint(folder / "none"); }));
}

TEST_F(Snapshots, ACheckpointHoldsTheWholeRunAndIsASnapshot) {
  io::write_checkpoint(folder / "c", example());
  expect_example(io::read_checkpoint(folder / "c"));
  EXPECT_EQ(io::read_bodies(folder / "c").time, 100.75);
}

TEST_F(Snapshots, ACheckpointOfFormatVersion1Opens) {
  expect_example(io::read_checkpoint(KORRAL_STORED_FILES "/checkpoint_v1.hdf5"));
}

io::Checkpoint example_with_identities() {
  io::Checkpoint saved = example();
  saved.info = {.ids = {77, 18446744073709551615U},
                .types = {0, 4},
                .units = io::Units{3.085678e24, 1.989e43, 1e5, 2},
                .attributes = {{"/Parameters", "Title", "Two bodies"}},
                .gas = {{"Density", {0.125}}}};
  return saved;
}

void expect_identities(io::Checkpoint const& found) {
  expect_example(found);
  io::SnapshotInfo const& info = found.info;
  EXPECT_EQ(info.ids, example_with_identities().info.ids);
  EXPECT_EQ(info.types, (std::vector<std::uint8_t>{0, 4}));
  EXPECT_EQ(info.units.value_or(io::Units{}).length_in_cm, 3.085678e24);
  EXPECT_EQ(info.units.value_or(io::Units{}).G(), 2);
  EXPECT_EQ(info.gas.at(0).values, std::vector{0.125});
  auto const title = std::ranges::find(info.attributes, "Title", &io::SnapshotAttribute::name);
  ASSERT_NE(title, info.attributes.end());
  EXPECT_EQ(std::get<std::string>(title->value), "Two bodies");
}

TEST_F(Snapshots, ACheckpointOfFormatVersion2KeepsIdsTypesAndUnits) {
  io::Checkpoint saved = example_with_identities();
  io::write_checkpoint(folder / "c", saved);
  expect_identities(io::read_checkpoint(folder / "c"));
  expect_identities(io::read_checkpoint(KORRAL_STORED_FILES "/checkpoint_v2.hdf5"));
  saved.info.types = {4, 0};
  EXPECT_TRUE(
      fails_with("only if their types ascend", [&] { io::write_checkpoint(folder / "c", saved); }));
  io::write_snapshot(folder / "s.hdf5", saved.bodies, {.info = saved.info});
  EXPECT_EQ(io::read_bodies(folder / "s.hdf5").bodies.masses, (std::vector<double>{13, 0}));
  saved.info.ids.pop_back();
  EXPECT_TRUE(fails_with("2 bodies have 1 ids", [&] {
    io::write_snapshot(folder / "s.hdf5", saved.bodies, {.info = saved.info});
  }));
}

TEST_F(Snapshots, ACheckpointOfFormatVersion3KeepsTheBoxThePairForceAndSpecies) {
  io::Checkpoint saved = example_with_identities();
  saved.info.box = {20, 0, 30};
  saved.info.pair = {2.5, 1.25, 0.5};
  saved.info.species_names = {"Ar", "OW"};
  saved.info.species = {1, 0};
  io::write_checkpoint(folder / "c", saved);
  for (auto const& found : {io::read_checkpoint(folder / "c"),
                            io::read_checkpoint(KORRAL_STORED_FILES "/checkpoint_v3.hdf5")}) {
    expect_identities(found);
    auto const pair = found.info.pair.value_or(particles::LennardJonesOptions{});
    EXPECT_EQ((std::array{pair.cutoff, pair.sigma, pair.epsilon}), (std::array{2.5, 1.25, 0.5}));
    EXPECT_EQ(found.info.box, saved.info.box);
    EXPECT_EQ(found.info.species_names, saved.info.species_names);
    EXPECT_EQ(found.info.species, saved.info.species);
  }
}

TEST_F(Snapshots, ACheckpointOfFormatVersion4KeepsChargesSofteningsAndBlockSteps) {
  io::Checkpoint saved = io::read_checkpoint(KORRAL_STORED_FILES "/checkpoint_v3.hdf5");
  saved.info.charges = {1.5, -2};
  saved.info.softenings = {0, 0.25};
  saved.run.block_steps = true;
  std::ranges::copy(std::array{6, 7, 8}, saved.run.forces.box);
  io::write_checkpoint(folder / "c", saved);
  for (auto const& found : {io::read_checkpoint(folder / "c"),
                            io::read_checkpoint(KORRAL_STORED_FILES "/checkpoint_v4.hdf5")}) {
    expect_identities(found);
    EXPECT_EQ(found.info.charges, saved.info.charges);
    EXPECT_EQ(found.info.softenings, saved.info.softenings);
    EXPECT_TRUE(found.run.block_steps);
    EXPECT_EQ(std::to_array(found.run.forces.box), (std::array{6.0, 7.0, 8.0}));
  }
}

TEST_F(Snapshots, GiveEachTypesSofteningFromTheParametersWhenAsked) {
  auto const read = [&](std::vector<std::pair<char const*, double>> const& parameters,
                        bool asks = true) {
    io::SnapshotOptions options{.info = {.types = {1, 2}}};
    for (auto const& [name, value] : parameters)
      options.info.attributes.push_back({"/Parameters", name, std::vector{value}});
    io::write_snapshot(folder / "s.hdf5", {std::vector<double>(6), std::vector<double>(6), {1, 1}},
                       options);
    return io::read_bodies(folder / "s.hdf5", {}, {.softenings = asks}).info.softenings;
  };
  std::vector const both{0.5, 0.25};
  EXPECT_EQ(read({{"SofteningHalo", 0.5}, {"SofteningDisk", 0.25}}), both);
  EXPECT_EQ(read({{"SofteningClassOfPartType1", 1},
                  {"SofteningComovingClass1", 0.5},
                  {"SofteningTypeOfPartType2", 0},
                  {"SofteningComovingType0", 0.25}}),
            both);
  EXPECT_FALSE(read({{"SofteningHalo", 0.5}}, false));
  EXPECT_TRUE(
      fails_with("it has no /PartType2/Softenings", [&] { read({{"SofteningHalo", 0.5}}); }));
  EXPECT_TRUE(fails_with("body 1 has the softening -1", [&] { read({{"SofteningHalo", -1}}); }));
}

TEST_F(Snapshots, GadgetsBinaryFormatsAreRead) {
  for (bool const has_labels : {false, true}) {
    for (std::string const& content : {gadget_binary<float, std::uint32_t>(has_labels, false),
                                       gadget_binary<double, std::uint64_t>(has_labels, true)}) {
      auto const read = io::read_bodies(file("snap", content));
      EXPECT_EQ(read.bodies.positions, (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9}));
      EXPECT_EQ(read.bodies.velocities.back(), 18);
      EXPECT_EQ(read.bodies.masses, (std::vector<double>{7, 0.5, 0.5}));
      EXPECT_EQ(read.info.ids, (std::vector<std::uint64_t>{77, 76, 75}));
      EXPECT_EQ(read.info.types, (std::vector<std::uint8_t>{0, 2, 2}));
      EXPECT_EQ(read.time, 2.5);
    }
  }
  std::string const good = gadget_binary<float, std::uint32_t>(false, false);
  expect_refused("snap", [](auto const& path) { io::read_bodies(path); },
                 {{good.substr(0, 290), "the file ends within a block"},
                  {good.substr(0, 308), "ends before its block VEL"},
                  {with(good, 4, bytes(2'000'000'000)),
                   "the block POS has 36 bytes, but the header calls for 6000000006 values"},
                  {with(good, 304, bytes(35)), "the block POS doesn't end as it began"},
                  {with(good, 280, bytes(std::nanf(""))), "body 2 has nan in the block POS"},
                  {with(good, 128, bytes(70'000)), "70000 files are past the limit"}});
}

TEST_F(Snapshots, AnyOneOfSeveralFilesGivesThemAll) {
  auto const second = file("snap.1", gadget_binary<float, std::uint32_t>(false, false, 2, 101));
  EXPECT_TRUE(fails_with("snap.0 is missing", [&] { io::read_bodies(second); }));
  std::string const first = gadget_binary<float, std::uint32_t>(false, false, 2);
  file("snap.0", first);
  auto const read = io::read_bodies(second);
  EXPECT_EQ(read.info.ids, (std::vector<std::uint64_t>{77, 177, 76, 75, 176, 175}));
  EXPECT_EQ(read.bodies.positions[3], 101);
  EXPECT_EQ(read.files.size(), 2);
  file("snap.0", with(first, 76, bytes(3.5)));
  EXPECT_TRUE(fails_with("snap.0: its time", [&] { io::read_bodies(second); }));
}

TEST_F(Snapshots, ADamagedOrShortCheckpointIsRefused) {
  io::write_checkpoint(folder / "c", example());
  std::string const whole = content_of(folder / "c");
  EXPECT_TRUE(fails_with(
      "truncated", [&] { io::read_checkpoint(file("c", whole.substr(0, whole.size() / 2))); }));
  // A mass, and the opening angle.
  for (double const value : {13.0, 0.75}) {
    std::string damaged = whole;
    damaged.at(whole.find(std::string(reinterpret_cast<char const*>(&value), sizeof(value)))) ^= 1;
    EXPECT_TRUE(fails_with("can't read", [&] { io::read_checkpoint(file("c", damaged)); }));
  }
}

}  // namespace
}  // namespace korral::test
