#include <korral/io.hpp>

#include <hdf5.h>
#include <zlib.h>

#include "io/clouds.hpp"

namespace korral::test {
namespace {

std::string repeated(std::string const& text, Index times) {
  std::string all = text;
  while (std::ssize(all) < times * std::ssize(text)) all += all;
  all.resize(times * text.size());
  return all;
}

using Limits = Files;

TEST_F(Limits, OnALine) {
  std::string const longest = "1 2 3" + std::string(io::limits::line_bytes - 5, ' ');
  std::string const start = repeated("4 5 6\n", 200);
  EXPECT_EQ(io::read_cloud(file("a.xyz", start + longest + "\n7 8 9")).size(), 202);
  for (char const* const ending : {" ", " \n7 8 9\n"}) {
    auto const path = file("b.txt", start + longest + ending);
    std::string const cause = "byte 1200: a line is longer than the limit of 16777216 bytes";
    EXPECT_TRUE(fails_with(cause, [&] { io::read_cloud(path); }));
    EXPECT_TRUE(fails_with(cause, [&] { io::read_graph(path); }));
  }
  EXPECT_EQ(io::read_graph(file("hub.graph", "2 1\n2" + std::string(longest.size(), ' ') + "\n1\n"))
                .edges.size(),
            2);
}

TEST_F(Limits, OnAnEndlessInput) {
  EXPECT_TRUE(fails_with("it is a binary file", [] { io::read_bodies("/dev/zero"); }));
}

TEST_F(Limits, OnAHeader) {
  std::string const end = "\nFIELDS x y z\nPOINTS 1\nDATA ascii\n";
  auto const pcd = [&](Index bytes) {
    return file("a.pcd", std::string(bytes - end.size(), '#') + end + "1 2 3\n");
  };
  EXPECT_EQ(xyz_of<float>(pcd(io::limits::header_bytes)), (std::vector<float>{1, 2, 3}));
  EXPECT_TRUE(fails_with("limit of 1048576 bytes",
                         [&] { io::read_cloud(pcd(io::limits::header_bytes + 1)); }));
  EXPECT_TRUE(fails_with("limit of 1048576 bytes", [&] {
    io::read_cloud(file("a.ply", "ply\n" + repeated("comment words\n", 100'000)));
  }));
  EXPECT_TRUE(fails_with("comments before any row are past the limit of 67108864", [&] {
    io::read_graph(file("a.el", repeated(std::string(1023, '#') + '\n', 65'537) + "1 2\n"));
  }));
}

TEST_F(Limits, OnFields) {
  EXPECT_EQ(io::read_cloud(file("a.xyz", repeated("1 ", io::limits::fields))).fields.size(),
            io::limits::fields - 3);
  std::string const ply =
      "ply\nformat ascii 1.0\nelement vertex 0\nproperty float x\nproperty float y\nproperty float "
      "z\n";
  for (auto const& [content, cause] :
       Refusals{{repeated("1 ", 4097), "4097 columns are past the limit of 4096"},
                {ply + repeated("property int a\n", 4094) + "end_header\n",
                 "4097 fields are past the limit of 4096"},
                {"# .PCD\nFIELDS x y z a\nCOUNT 1 1 1 65534\nPOINTS 0\nDATA ascii\n",
                 "65537 values for each point are past the limit of 65536"},
                {std::string("x,y,z,x\0\n1,2,3,4\n", 17), "columns 1 and 4 both stand for x"}}) {
    auto const path = file("cloud", content);
    EXPECT_TRUE(fails_with(cause, [&] { io::read_cloud(path); }));
  }
}

TEST_F(Limits, OnTheExpansionOfGzip) {
  // Members of a gzip file follow each other.
  gzFile member = gzopen((folder / "member").c_str(), "wb");
  gzwrite(member, std::string(1 << 20, '\0').data(), 1 << 20);
  gzclose(member);
  auto const count_points = [&](Index mebibytes) {
    Index count = 0;
    io::CloudReader reader(
        file("zeros.bin.gz", repeated(content_of(folder / "member"), mebibytes)));
    while (!reader.at_end()) count += reader.read(1 << 16).size();
    return count;
  };
  EXPECT_EQ(count_points(4), 1 << 18);
  EXPECT_TRUE(fails_with("past the limit of 200 times", [&] { count_points(10'000); }));
}

TEST_F(Limits, OnWhatHdf5ClaimsButDoesNotHold) {
  auto const path = folder / "run.hdf5";
  auto const claim_history = [&](hsize_t rows) {
    io::write_checkpoint(path, {{{1, 2, 3}, {0, 0, 0}, {1}}, {.dt = 1}, false, {}});
    hid_t const file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    H5Ldelete(file, "Korral/History", H5P_DEFAULT);
    hsize_t const one = 1;
    hid_t const space = H5Screate_simple(1, &one, &rows);
    hid_t const creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 1, &one);
    hid_t const dataset = H5Dcreate2(file, "Korral/History", H5T_IEEE_F64LE, space, H5P_DEFAULT,
                                     creation, H5P_DEFAULT);
    H5Dwrite(dataset, H5T_NATIVE_HSIZE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &one);
    H5Dset_extent(dataset, &rows);
    for (hid_t const id : {dataset, creation, space, file}) H5Idec_ref(id);
    return io::read_checkpoint(path).history;
  };
  EXPECT_EQ(claim_history(1), std::vector<double>{1});
  EXPECT_TRUE(fails_with("only 1 of the 2 chunks", [&] { claim_history(2); }));
  EXPECT_TRUE(
      fails_with("only 1 of the 1099511627776 chunks", [&] { claim_history(hsize_t{1} << 40); }));
}

}  // namespace
}  // namespace korral::test
