#include <numeric>

#include "io/clouds.hpp"

namespace korral::test {
namespace {

using io::CloudEncoding;
using points::host_field;
using points::HostCloud;
using points::Merge;

std::vector<std::pair<char const*, CloudEncoding>> binary_and_ascii_forms() {
  return {{"c.pcd", CloudEncoding::binary},
          {"c.PCD", CloudEncoding::ascii},
          {"c.pcd", CloudEncoding::binary_compressed},
          {"c.ply", CloudEncoding::binary},
          {"c.ply", CloudEncoding::ascii},
          {"c.ply", CloudEncoding::binary_big_endian}};
}

template <class T>
points::HostField extremes() {
  return host_field(points::name_of(points::scalar_of<T>),
                    std::vector{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()});
}

HostCloud two_points(std::vector<points::HostField> fields) {
  return {std::vector<float>{0.1F, -2, 3e38F, 1e-45F, 5, 6}, std::move(fields)};
}

class CloudWriter : public Files {
 protected:
  io::CloudFile round_trip(char const* name, HostCloud const& cloud, CloudEncoding encoding = {}) {
    notes = io::write_cloud(folder / name, cloud, {encoding});
    return io::read_cloud(folder / name);
  }

  Lines notes;
};

TEST_F(CloudWriter, KeepsEveryTypeInEveryForm) {
  for (auto const& [name, encoding] : binary_and_ascii_forms()) {
    HostCloud cloud =
        two_points({extremes<std::int8_t>(), extremes<std::uint8_t>(), extremes<std::int16_t>(),
                    extremes<std::uint16_t>(), extremes<std::int32_t>(), extremes<std::uint32_t>(),
                    extremes<float>(), extremes<double>()});
    if (std::string(name) != "c.ply") {
      cloud.fields.insert(cloud.fields.end(),
                          {extremes<std::int64_t>(), extremes<std::uint64_t>(),
                           host_field<float>("h", {1, 2, 3, 4}, Merge::mean, 2),
                           host_field<std::uint32_t>("rgba", {0xffc00001, 2}, Merge::color)});
      cloud.viewpoint = {0.1, 2, 3, 0, 1, 0, 0};
    }
    auto const back = round_trip(name, cloud, encoding);
    EXPECT_EQ(back.xyz, cloud.xyz) << name;
    EXPECT_EQ(describe_fields(back), describe_fields(cloud)) << name;
    EXPECT_EQ(back.viewpoint, cloud.viewpoint);
    EXPECT_EQ(round_trip(name, {std::vector<double>()}, encoding).size(), 0);
  }
}

TEST_F(CloudWriter, NamesColoursAndNormalsAsEachFormatsReadersExpect) {
  HostCloud pcd =
      two_points({host_field<std::uint32_t>("rgba", {0xff010203, 0x04050607}, Merge::color),
                  host_field<float>("", {1, 0, 0, 0, 0, 1}, Merge::normal, 3)});
  pcd.fields[1].names = {"normal_x", "normal_y", "normal_z"};
  auto const ply = round_trip("c.ply", pcd);
  EXPECT_EQ(describe_fields(ply),
            (Lines{"red uint8 mean: 1 5", "green uint8 mean: 2 6", "blue uint8 mean: 3 7",
                   "alpha uint8 mean: 255 4", "nx ny nz float32 normal: 1 0 0 0 0 1"}));
  EXPECT_EQ(describe_fields(round_trip("c.pcd", ply)), describe_fields(pcd));
}

TEST_F(CloudWriter, SaysWhatItChangesOrRefuses) {
  auto const odd = two_points({host_field<std::int64_t>("a, \"b\"", {-1, 1})});
  EXPECT_EQ(describe_fields(round_trip("c.ply", odd)), Lines{"a,__b_ int32 mean: -1 1"});
  EXPECT_EQ(notes.size(), 2U);
  EXPECT_EQ(round_trip("c.csv", odd).fields.at(0).names, odd.fields[0].names);

  auto const old = file("old.ply", "old");
  auto const refuses = [&](char const* error, HostCloud const& cloud, CloudEncoding encoding = {}) {
    return fails_with(error, [&] { io::write_cloud(old, cloud, {encoding}); });
  };
  EXPECT_TRUE(refuses("holds the 64-bit integers", two_points({extremes<std::int64_t>()})));
  EXPECT_TRUE(refuses("2 points need 8", two_points({host_field<float>("short", {1})})));
  EXPECT_TRUE(refuses("not compressed", odd, CloudEncoding::binary_compressed));
  EXPECT_TRUE(refuses("y doesn't fit in float32",
                      {std::vector<double>{0, 1e60, 0}, {}, points::Scalar::float32}));
  EXPECT_EQ(content_of(old), "old");
}

TEST_F(CloudWriter, ALargeCloudReadsBackInChunks) {
  constexpr Index count = 300'000;
  std::vector<double> values(3 * count);
  std::iota(values.begin(), values.end(), 0.5);
  HostCloud const cloud{values, {host_field("i", std::vector(&values[0], &values[count]))}};
  auto forms = binary_and_ascii_forms();
  forms.emplace_back("c.csv", CloudEncoding::ascii);
  for (auto const& [name, encoding] : forms) {
    io::write_cloud(folder / name, cloud, {encoding});
    io::CloudReader reader(folder / name);
    std::vector<double> xyz;
    std::vector<char> field;
    while (!reader.at_end()) {
      auto const chunk = reader.read(70'001);
      ASSERT_TRUE(chunk.size() == 70'001 || reader.at_end());
      std::ranges::copy(std::get<1>(chunk.xyz), std::back_inserter(xyz));
      std::ranges::copy(chunk.fields.at(0).bytes, std::back_inserter(field));
    }
    EXPECT_TRUE(xyz == values && field == cloud.fields[0].bytes) << name;
    EXPECT_EQ(reader.fraction_read(), 1) << name;
  }
}

using FieldNames = Files;

TEST_F(FieldNames, StayTextInATableAndReadBack) {
  std::vector<std::string> const names{"=1+1", "@sum",   "-a",  "+b", "'=c",
                                       "d;=e", "\"=f\"", "g-h", "i,j"};
  HostCloud cloud{std::vector<double>{1, 2, 3}};
  for (auto const& name : names) cloud.fields.push_back(host_field(name, std::vector{-1.0}));
  cloud.fields.push_back(host_field("two\nlines\x1b", std::vector{-1.0}));
  io::write_cloud(folder / "c.csv", cloud);
  EXPECT_EQ(content_of(folder / "c.csv"),
            R"(x,y,z,'=1+1,'@sum,'-a,'+b,''=c,"d;'=e","'""=f""",g-h,"i,j",two_lines_)"
            "\n1,2,3,-1,-1,-1,-1,-1,-1,-1,-1,-1,-1\n");
  auto const fields = io::read_cloud(folder / "c.csv").fields;
  for (std::size_t f = 0; f < names.size(); ++f) EXPECT_EQ(fields.at(f).names[0], names[f]);
}

}  // namespace
}  // namespace korral::test
