#include "fuzz/readers.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include <korral/core/error.hpp>
#include <korral/io/clouds.hpp>

#include "fuzz/checks.hpp"
#include "io/binary_files.hpp"

namespace korral::test {
namespace {

using Seeds = std::vector<std::string>;

Seeds pcd_seeds() {
  std::string const header =
      "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb _ label\nSIZE 4 4 4 4 1 2\nTYPE F F F F U I\n"
      "COUNT 1 1 1 1 2 2\nWIDTH 1\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 1\nDATA ";
  std::string const point = bytes(1.F, 2.F, 3.F, 0xff8000);
  return {
      header + "ascii\n1 -2.5 nan 4278190080 7 8\n",
      header + "binary\n" + point + bytes(Short{0}, 7),
      header + "binary_compressed\n" + bytes(21, 20, Byte{19}) + point + bytes(7),
      "COLUMNS x y z normal_x normal_y normal_z\nPOINTS 2\nDATA ascii\n1 2 3 0 0 1\n4 5 6 1 0 0\n"};
}

Seeds ply_seeds() {
  std::string const elements =
      " 1.0\ncomment c\nelement camera 1\nproperty short k\nelement vertex 1\nproperty float x\n"
      "property float y\nproperty double z\nproperty uchar red\nproperty list uchar int seen\n"
      "element face 1\nproperty list int short corners\nend_header\n";
  std::string const rows = bytes(Short{1}, 1.F, 2.F, 3.0, Byte{9}, Byte{1}, 5, 0);
  return {"ply\nformat ascii" + elements + "1\n1 2 3 9 1 5\n3 0 0 0\n",
          "ply\nformat binary_little_endian" + elements + rows,
          "ply\nformat binary_big_endian" + elements + rows};
}

Seeds las_seeds() {
  std::string const extra_bytes =
      extra_bytes_record(with(descriptor(3, 25, "height"), 112, bytes(0.5)));
  std::string const extended = las(4, 6, place() + std::string(16, '\2'));
  std::string const system = with(with(std::string(60, '\0'), 2, "LASF_Projection"), 18,
                                  bytes(Short{2112}, std::int64_t{3})) +
                             "WKT";
  return {las(2, 0, format_0()), las(3, 5, format_0() + std::string(43, '\1')),
          las(4, 6, place() + std::string(18, '\2'), extra_bytes),
          with(extended, 235, bytes(std::ssize(extended), 1)) + system};
}

Seeds laz_seeds() {
  auto const path = std::filesystem::temp_directory_path() /
                    detail::concat("korral-seed-", std::random_device{}(), ".laz");
  Seeds seeds;
  for (int const format : {3, 10}) {
    points::HostCloud cloud{std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8, 9},
                            {points::host_field<Short>("height", {1, 20, 300})}};
    cloud.las = std::make_shared<points::LasHeader>(points::LasHeader{.point_format = format});
    io::write_cloud(path, cloud);
    seeds.emplace_back(
        std::istreambuf_iterator<char>(std::ifstream(path, std::ios::binary).rdbuf()),
        std::istreambuf_iterator<char>());
  }
  remove(path);
  return seeds;
}

Seeds snapshot_seeds() {
  auto const edit = [](Byte target, Byte rank, Byte rows, Byte columns, Byte chunk, double value) {
    return bytes(target, Byte{0}, rank, rows, columns, Byte{1}, chunk, Byte{0}, value);
  };
  return {edit(1, 1, 6, 0, 0, 0.25) + edit(16, 2, 2, 3, 1, -1),
          edit(0, 1, 6, 0, 0, 3) + edit(16, 2, 3, 3, 2, 1) + edit(17, 2, 3, 3, 0, 1) +
              edit(18, 1, 3, 0, 0, 1) + edit(26, 1, 3, 0, 0, 9)};
}

}  // namespace

bool FuzzedReader::try_input(std::filesystem::path const& folder, std::string_view bytes) const {
  try {
    check(folder / (std::string("input") + extension), bytes);
    return true;
  } catch (Error const& error) {
    std::string_view const message = error.what();
    if (!message.starts_with(folder.string()) ||
        std::ranges::any_of(message, [](unsigned char c) { return c < ' '; })) {
      throw std::logic_error(detail::concat("an error is one line that names the file: ", message));
    }
    return false;
  }
}

std::vector<FuzzedReader> const& fuzzed_readers() {
  static std::vector<FuzzedReader> const readers{
      {"edge_list",
       ".e",
       {"# Nodes: 3 Edges: 2\n0 1\n1\t2\n",
        "\xEF\xBB\xBFRoads\r\nweight;\"to\";from\r\n1,5;7;9000000000\r\n",
        "5,7,0.5\n7,9,1e3\n\f5\n7\n9\n11\n", "% bip positive\n% 2 2 2\n1 2 1.0D+00\n2 1 2\n"},
       check_graph},
      {"named_edges",
       ".e",
       {"source,target,weight\nash,\"cedar, \"\"red\"\"\",2\n'=1,ash,0.5\n",
        "# Directed graph\nash birch {'weight': 2.5, 'a': [1, 'b']}\nbirch fir {}\n",
        ",0,1\n0,a,b\n1,b,c\n\fa\nb\nc\nd\n", "From\tTo\tType\nNew York\tOslo\tDirected\n"},
       check_graph},
      {"matrix_market",
       ".mtx",
       {"%%MatrixMarket matrix coordinate real general\n% c\n3 3 2\n1 2 0.5\n3 1 2e1\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\r\n2,2,1\r\n2,1\r\n"},
       check_graph},
      {"dimacs",
       ".gr",
       {"c roads\np sp 3 2\na 1 2 4\nc more\na 2 3 1\n", "p edge 2 1\ne 1 2"},
       check_graph},
      {"metis",
       ".graph",
       {"% c\n4 2\n2\n1 4\n\n2\n", "2 1 111 2\n1 5 6 2 3\n1 7 8 1 3\n"},
       check_graph},
      {"pcd", ".pcd", pcd_seeds(), check_cloud},
      {"ply", ".ply", ply_seeds(), check_cloud},
      {"las", ".las", las_seeds(), check_cloud},
      {"laz", ".laz", io::supports_laz() ? laz_seeds() : Seeds{}, check_cloud},
      {"kitti", ".bin", {bytes(1.F, 2.F, 3.F, 0.5F, -1.F, -2.F, -3.F, 0.F)}, check_cloud},
      {"point_text",
       ".csv",
       {"1 2 3 4\n5 6 nan 8\n",
        "//X [m];Y;Z;rgb;\"a \"\"b\";time\n1,5;2;3;255;word;1700000000000000000\n",
        "Scan\nx,y,z,nx,ny,nz,'=1\n1,2,3,0,0,1,\n", "2\n1 2 3 NA\n4 5 6.0D+00 9007199254740992\n"},
       check_cloud},
      {"bodies",
       ".csv",
       {"x,y,z,mass\n1,2,3,4\n", "# m x y z vx vy vz\n1 0 0 0 1e-3 0 0\n2 1 1 1 0 0 0\n",
        "1\nLattice=\"2 0 0 0 2 0 0 0 2\" pbc=[T,T,F] "
        "Properties=species:S:1:pos:R:3:momenta:R:3:id:I:1 pair=lj cutoff=1\nAr 1 2 3 4 5 6 7\n",
        "1\nProperties=pos:R:3:q:R:1:eps:R:1 coulomb=T own_softenings=T\n1 2 3 -1 0.5\n"},
       check_bodies},
      {"gadget_binary",
       ".0",
       {gadget_binary<float, std::uint32_t>(false, false),
        gadget_binary<double, std::uint64_t>(true, true)},
       check_bodies},
      {"snapshot", ".hdf5", snapshot_seeds(), check_snapshot}};
  return readers;
}

}  // namespace korral::test
