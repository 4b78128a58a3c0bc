// Writing LAS and LAZ, tiles and classes. cli/test_surveys.py checks the files with laspy.
#include "io/clouds.hpp"

namespace korral::test {
namespace {

using points::host_field;
using points::HostCloud;

class Surveys : public Files {
 protected:
  /// Random bytes for each point, in a file that is built by hand.
  static std::string random_survey(Byte format, int count) {
    constexpr std::array<std::size_t, 11> lengths{20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67};
    std::string const record = extra_bytes_record(
        with(descriptor(4, 8, "height"), 112, bytes(0.01)) + descriptor(7, 0, "id"));
    std::string point(lengths.at(format) + 13, '\0');
    std::string all = with(las(4, format, point, record), 247, bytes(std::int64_t{count}));
    all.resize(all.size() - point.size());
    std::mt19937 random(format);
    for (int i = 0; i < count; ++i) {
      for (char& byte : point) byte = static_cast<char>(random());
      all += point;
    }
    return all;
  }

  static HostCloud tile(double x, std::string const& system, double offset = 0) {
    HostCloud cloud{
        std::vector{x, 1.0, 2.0, x + 0.5, 1.0, 2.0},
        {host_field<Byte>("classification", {2, 6}), host_field<Byte>("withheld", {0, x > 5})}};
    cloud.las = std::make_shared<points::LasHeader>(points::LasHeader{
        .offset = {offset, 0, 0}, .records = {{"LASF_Projection", 2112, "", system, true}}});
    return cloud;
  }

  std::filesystem::path written(char const* name, HostCloud const& cloud) const {
    io::write_cloud(folder / name, cloud);
    return folder / name;
  }
};

TEST_F(Surveys, EveryByteOfEveryPointFormatSurvives) {
  for (Byte format = 0; format <= 10; ++format) {
    // Enough for three of LAZ's chunks.
    std::string const original = random_survey(format, format == 1 || format == 6 ? 100'001 : 300);
    HostCloud cloud = io::read_cloud(file("in.las", original));
    if (io::supports_laz()) cloud = io::read_cloud(written("out.laz", cloud));
    EXPECT_EQ(io::write_cloud(folder / "out.las", cloud), Lines{});
    std::string const copy = content_of(folder / "out.las");
    EXPECT_TRUE(copy.substr(375) == original.substr(375)) << int{format};
    EXPECT_EQ(copy.substr(131, 48), original.substr(131, 48));
  }
}

TEST_F(Surveys, ALazFileThatIsShortOrMiscountedIsRefused) {
  if (!io::supports_laz()) {
    EXPECT_TRUE(fails_with("needs the library LASzip", [&] { written("a.laz", tile(0, "A")); }));
    GTEST_SKIP() << "this build has no LASzip";
  }
  for (Byte const format : {1, 6}) {
    std::string const whole =
        content_of(written("a.laz", io::read_cloud(file("in.las", random_survey(format, 50)))));
    auto const counting = [&](std::int64_t count) {
      return with(with(whole, 107, bytes(0)), 247, bytes(count));
    };
    expect_refused("b.laz", read_cloud,
                   {{whole.substr(0, whole.size() - 100), "the file ends within"},
                    {counting(49), "header promises"},
                    {counting(0), "but there are more"},
                    {counting(60'000), "header promises"},
                    {counting(4'000'000'000), "past the limit of 2000 times"},
                    {counting(5'000'000'000), "past LAZ's limit"},
                    {with(whole, 105, bytes(Short{99})), "doesn't describe point format"}});
  }
}

TEST_F(Surveys, AnyCloudGetsAFormatAndAScale) {
  HostCloud const cloud{
      std::vector{500000.125, 5400000.5, 3.0, 0.0, std::nan(""), 0.0, 500010.0, 5400001.001, 4.0},
      {host_field<float>("intensity", {0.5, 0, 1}),
       host_field<double>("Classification", {2, 2, 40}),
       host_field<std::uint32_t>("rgb", {0xff8000, 0, 1}, points::Merge::color)}};
  auto const notes = io::write_cloud(folder / "a.las", cloud);
  for (char const* const note : {"chose the scale 0.001", "aren't finite, which LAS can't hold: 1",
                                 "as the extra field 'intensity_2'"})
    EXPECT_TRUE(has_note(notes, note));
  auto const read = io::read_cloud(folder / "a.las");
  EXPECT_NEAR(std::get<1>(read.xyz).at(4), 5400001.001, 1e-8);
  EXPECT_TRUE(has_fields(read, {"classification uint8 majority: 2 40", "red uint16 mean: 65535 0",
                                "blue uint16 mean: 0 257", "return_number uint8 first: 1 1",
                                "intensity_2 float32 mean: 0.5 1"}));
  EXPECT_NEAR(xyz_of<double>(written("a.las", {std::vector{0.0123456F, 0.F, 0.F}}))[0], 0.0123456,
              1e-9);
  EXPECT_EQ(io::read_cloud(written("a.las", {})).size(), 0);

  HostCloud far = tile(1e7, "A");
  EXPECT_TRUE(has_note(io::write_cloud(folder / "a.las", far), "moved the offset"));
  std::get<1>(far.xyz)[0] = 0;
  EXPECT_TRUE(fails_with("span more than 2^32 steps", [&] { written("a.las", far); }));
}

TEST_F(Surveys, TilesAreOneCloudIfTheyAgree) {
  std::vector const tiles{written("a.las", tile(0, "A")),
                          written("b.las", tile(10, std::string("A\0", 2), 7))};
  auto const all = io::read_clouds(tiles);
  EXPECT_EQ(std::get<1>(all.xyz), (std::vector<double>{0, 1, 2, 0.5, 1, 2, 10, 1, 2, 10.5, 1, 2}));
  EXPECT_EQ(all.las->records.at(0).data, "A");
  EXPECT_TRUE(has_note(all.notes, "offsets differ"));
  io::CloudReader reader(tiles, {});
  EXPECT_EQ(reader.read(3).size(), 3);
  EXPECT_EQ(reader.fraction_read(), 0.75);

  HostCloud richer = tile(20, "A");
  richer.fields.push_back(host_field<float>("height", {1, 2}));
  HostCloud later = tile(20, "A");
  later.las = std::make_shared<points::LasHeader>(
      points::LasHeader{.records = later.las->records, .global_encoding = 1});
  for (auto const& [other, cause] :
       {std::pair{tile(20, "B"), "c.las: its coordinate system differs"},
        {richer, "it has 'height' (1 x float32) where that has none"},
        {later, "its GPS time counts from another start"}}) {
    auto const path = written("c.las", other);
    EXPECT_TRUE(fails_with(cause, [&] { io::CloudReader({tiles[0], tiles[1], path}, {}); }));
  }
  EXPECT_TRUE(fails_with("given twice", [&] { io::read_clouds({tiles[0], tiles[0]}); }));
}

TEST_F(Surveys, PointsAreKeptByClassAndUnlessWithheld) {
  std::vector const tiles{written("a.las", tile(0, "A")), written("b.las", tile(10, "A"))};
  auto const roofs = io::read_clouds(tiles, {.classes = {6, 9}, .drop_withheld = true});
  EXPECT_EQ(std::get<1>(roofs.xyz), (std::vector<double>{0.5, 1, 2}));
  EXPECT_TRUE(has_fields(roofs, {"classification uint8 majority: 6"}));
  EXPECT_EQ(roofs.notes,
            (Lines{"dropped the withheld points: 1", "dropped the points of other classes: 2"}));
  EXPECT_TRUE(std::isnan(
      std::get<1>(io::read_clouds(tiles, {.classes = {6}, .keep_places = true}).xyz).at(6)));
  EXPECT_TRUE(fails_with("--classes needs a field",
                         [&] { io::read_clouds({file("p.xyz", "1 2 3\n")}, {.classes = {2}}); }));
}

TEST_F(Surveys, ColoursHaveEightBitsInPlyAndPcd) {
  auto const colored = [](auto red, auto green, auto blue) {
    return HostCloud{std::vector<float>(3),
                     {host_field("Red", std::vector{red}), host_field("Green", std::vector{green}),
                      host_field("Blue", std::vector{blue})}};
  };
  for (HostCloud const& cloud : {colored(Short{65535}, Short{32768}, Short{16384}),
                                 colored(Short{255}, Short{128}, Short{64}),
                                 colored(1.F, 0.5F, 0.25F), colored(255.0, 127.6, 64.0)}) {
    EXPECT_TRUE(has_note(io::write_cloud(folder / "a.ply", cloud), "in 8 bits"));
    EXPECT_EQ(describe_fields(io::read_cloud(folder / "a.ply")),
              (Lines{"red uint8 mean: 255", "green uint8 mean: 128", "blue uint8 mean: 64"}));
    EXPECT_EQ(describe_fields(io::read_cloud(written("a.pcd", cloud))),
              Lines{"rgb float32 color: 4294934592"});
  }
  EXPECT_TRUE(
      has_note(io::write_cloud(folder / "a.ply", colored(-1.F, 0.F, 0.F)), "isn't a colour"));
}

}  // namespace
}  // namespace korral::test
