#include <korral/io/graphs.hpp>

#include "io/files.hpp"

namespace korral::test {
namespace {

using Ids = std::vector<std::int64_t>;

Ids edge_ids(io::GraphFile const& graph) {
  Ids ids;
  for (int const vertex : graph.edges) ids.push_back(graph.ids.id_of(vertex));
  return ids;
}

using EdgeLists = Files;

TEST_F(EdgeLists, ReadAlikeHoweverTheyWereSaved) {
  for (std::string const text : {
           "1 2\n20 3\n",
           "1\t2\r\n20\t3",
           "1 2\r20 3\r",
           "\357\273\2771,2\n20,3\n",
           "  1 \t 2  \n\n   \n20 3 # last\n",
           "# Nodes: 4 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n20\t3\n",
           "% sym\n1 2 0.5 99\n20 3 1e3 100\n",
           "Source;Target;Weight\n1;2;0,5\n;;\n20;3;2\n",
           "target,source\n2,1\n3,20\n",
           ",src,dst,label\n0,1,2,\"a, b\"\n1,20,3,c\n",
           "My graph\n\nleft,right\n\"1\",\"2\",\n\"20\",\"3\",\n",
           "sep=;\n1;2\n20;3\n",
           "From Node\tTo Node\n1\t2\n20\t3\n",
           "1.0 2.0\n2.000000000000000000e+01 +3\n",
       }) {
    EXPECT_EQ(edge_ids(io::read_graph(file("g.txt", text))), (Ids{1, 2, 20, 3})) << text;
  }
}

TEST_F(EdgeLists, AreRefusedWithTheLineAndTheCause) {
  for (auto const& [text, error] : Refusals{
           {"1 2\n3\n", "g.txt:2: '3' has 1 field, but the first row has 2"},
           {"1 2\n3 4 5\n", ":2: '3 4 5' has 3 fields"},
           {"1 2\n3 x\n", ":2: target is 'x', not a whole number"},
           {"1 x\n3 4\n", ":1: '1 x' is not a row"},
           {"x 1\n3 4\n", ":1: 'x 1' is not a row"},
           {"7\n3 4\n", ":1: '7' is not a row"},
           {"1 2 3\n3 4 oops\n", ":2: a further column is 'oops'"},
           {"1 -2\n", ":1: target is '-2'"},
           {"1 2.5\n", "'2.5', not a whole number"},
           {"1 99999999999999999999\n", "not a whole number"},
           {"1;1.000\n", "may mark thousands"},
           {"1,1.23457E+14\n", "may have lost digits"},
           {"1,2\n#N/A,3\n", ":2: source is '#N/A'"},
           {"1,2\n,3\n", ":2: source is empty"},
           {"id,a,b\n0,1,2\n", "has no column named source"},
           {"alice bob\nbob carol\n", ":1: found neither a header"},
           {std::string("\xFF\xFE"
                        "1\0",
                        4),
            "UTF-16"},
       }) {
    EXPECT_TRUE(fails_with(error, [&, content = text] { io::read_graph(file("g.txt", content)); }))
        << text;
  }
  EXPECT_TRUE(fails_with("No such file", [&] { io::read_graph(folder / "none.txt"); }));
  EXPECT_TRUE(fails_with("Is a directory", [&] { io::read_graph(folder); }));
  EXPECT_TRUE(fails_with("METIS", [&] { io::read_graph(file("g.graph", "2 1\n2\n1\n")); }));
}

TEST_F(EdgeLists, HaveTheVerticesThatOccur) {
  auto const graph = io::read_graph(file("g.txt", "1000000000000000\t5\n5\t70\n"));
  EXPECT_EQ(graph.edges, (std::vector<int>{2, 0, 0, 1}));
  EXPECT_EQ(graph.ids.size(), 3);
  EXPECT_EQ(graph.ids.vertex_of(70), 1);
  for (std::int64_t const absent : {4LL, 6LL, 1000000000000001LL})
    EXPECT_FALSE(graph.ids.vertex_of(absent));
  EXPECT_FALSE(graph.directed);
  EXPECT_EQ(io::read_graph(file("empty.txt", "# nothing\n")).ids.size(), 0);
}

TEST_F(EdgeLists, OrTheVerticesThatAreGiven) {
  auto const path = file("g.txt", "# ids\n1 2\n2 4\n");
  EXPECT_EQ(io::read_graph(path, {.num_vertices = 9}).ids.size(), 9);
  EXPECT_TRUE(fails_with(":3: the edge (2, 4) names vertex 4, outside [0, 4); the ids look 1-based",
                         [&] { io::read_graph(path, {.num_vertices = 4}); }));
  file("ldbc.v", "9\n1\n2\n");
  EXPECT_EQ(io::read_graph(file("ldbc.e", "1 2 0.5\n")).ids.id_of(2), 9);
  EXPECT_TRUE(fails_with("ldbc.v doesn't list", [&] { io::read_graph(file("ldbc.e", "1 3\n")); }));
}

using MatrixMarket = Files;

TEST_F(MatrixMarket, ReadsEveryFieldAndSymmetry) {
  for (auto const& [field, value] :
       {std::pair{"pattern", ""}, {"real", " 0"}, {"integer", " -3"}, {"Complex", " 1 2.5"}}) {
    for (std::string const symmetry : {"general", "symmetric", "skew-symmetric", "Hermitian"}) {
      auto const graph = io::read_graph(file(
          "m.dat", detail::concat("%%MatrixMarket matrix coordinate ", field, " ", symmetry,
                                  "\r\n% note\r\n\r\n4 4 2\r\n2 1", value, "\r\n3\t3", value)));
      EXPECT_EQ(edge_ids(graph), (Ids{2, 1, 3, 3}));
      EXPECT_EQ(graph.ids.size(), 4);
      EXPECT_EQ(graph.directed, symmetry == "general");
    }
  }
}

TEST_F(MatrixMarket, IsRefusedWithTheLineAndTheCause) {
  std::string const banner = "%%MatrixMarket matrix coordinate real general\n";
  for (auto const& [text, error] : Refusals{
           {"2 2 1\n1 2 1\n", "banner is missing"},
           {"%%MatrixMarket matrix array real general\n2 2\n", ":1: the format is 'array'"},
           {"%%MatrixMarket matrix coordinate text general\n", "the field 'text' is unknown"},
           {banner, "expected the numbers of rows"},
           {banner + "2 3 0\n", ":2: the matrix is 2 x 3"},
           {banner + "9000000000 9000000000 0\n", "past the limit"},
           {banner + "2 2 999999999999\n1 2 1\n", ":3: the file ends after 1 of the 999999999999"},
           {banner + "2 2 1\n1 2 1\n2 1 1\n",
            ":4: the header promises 1 entries, but there are more"},
           {banner + "2 2 1\n0 1 1\n",
            ":3: the row is 0, outside [1, 2]; Matrix Market counts from 1"},
           {banner + "2 2 1\n1 3 1\n", "the column is 3"},
           {banner + "2 2 1\n1 2\n", "has 2 fields, but the banner calls for 3"},
           {banner + "2 2 1\n1 2 abc\n", "the value is 'abc'"},
       }) {
    EXPECT_TRUE(fails_with(error, [&, content = text] { io::read_graph(file("m.MTX", content)); }))
        << text;
  }
}

}  // namespace
}  // namespace korral::test
