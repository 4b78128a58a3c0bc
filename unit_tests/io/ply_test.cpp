#include <algorithm>

#include "io/clouds.hpp"

namespace korral::test {
namespace {

template <class... Values>
std::string packed(bool big_endian, Values... values) {
  std::string all;
  for (std::string const& value : {bytes(values)...})
    all += big_endian ? std::string(value.rbegin(), value.rend()) : value;
  return all;
}

/// An element before the vertices, a list among their properties, and faces after them.
std::string mesh_header(std::string const& format, std::string const& vertices = "2") {
  return "ply\nformat " + format +
         " 1.0\ncomment end_header\nelement camera 1\nproperty short f\n" + "element vertex " +
         vertices +
         "\nproperty float z\nproperty list uchar short links\nproperty float32 y\n"
         "property float x\nproperty ushort label\n"
         "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
}

std::string binary_mesh(bool big, std::string const& vertices = "2") {
  using Byte = std::uint8_t;
  using Short = std::int16_t;
  return mesh_header(big ? "binary_big_endian" : "binary_little_endian", vertices) +
         packed(big, Short{10}, 3.F, Byte{1}, Short{9}, 2.F, 1.F, Short{258}, 6.F, Byte{0}, 5.F,
                4.5F, Short{7}, Byte{3}, 0, 1, 0);
}

std::string ascii_mesh(std::string const& vertices = "2") {
  return mesh_header("ascii", vertices) + "10\n3 1 9 2 1 258\r\n6 0 5 4.5 7\n3 0 1 0\n";
}

using Ply = Files;

TEST_F(Ply, ReadsEachEncodingAndSkipsOtherElements) {
  for (std::string const& text : {ascii_mesh(), binary_mesh(false), binary_mesh(true)}) {
    auto const cloud = io::read_cloud(file("any_name", text));
    EXPECT_EQ(std::get<0>(cloud.xyz), (std::vector<float>{1, 2, 3, 4.5, 5, 6}));
    EXPECT_EQ(describe_fields(cloud), Lines{"label uint16 majority: 258 7"});
    EXPECT_EQ(cloud.notes.size(), 3U);
  }
}

TEST_F(Ply, DropsTheZerosAfterAName) {
  std::string text = ascii_mesh();
  text.insert(text.find("label") + 5, 2, '\0');
  EXPECT_EQ(describe_fields(io::read_cloud(file("c.ply", text))),
            Lines{"label uint16 majority: 258 7"});
}

TEST_F(Ply, IsRefusedWithThePlaceAndTheCause) {
  std::string const whole = binary_mesh(false);
  std::string const start = "ply\nformat ascii 1.0\nelement vertex 1\n";
  expect_refused("c.ply", read_cloud,
                 {
                     {"solid\n", "a PLY file starts with 'ply'"},
                     {start, "ends without end_header"},
                     {"ply\nformat binary 1.0\n", ":2: the format is 'binary'"},
                     {start + "property half x\n", ":4: 'half' is not a type"},
                     {start + "property float x\nend_header\n", "one property named y"},
                     {"ply\nformat ascii 1.0\nend_header\n", "one element named vertex"},
                     {ascii_mesh("3"), "is too short for the element 'vertex'"},
                     {ascii_mesh("1"), "is too short for the element 'face'"},
                     {binary_mesh(true, "99999999999999"), "of the 99999999999999 points"},
                     {whole.substr(0, whole.size() - 1), "the 1 of the element 'face'"},
                 });
}

}  // namespace
}  // namespace korral::test
