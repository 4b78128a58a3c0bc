#include "io/graphs.hpp"

namespace korral::test {
namespace {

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
  expect_refused("g.txt", read_graph,
                 {
                     {"1 2\n3\n", "g.txt:2: '3' has 1 field, but the first row has 2"},
                     {"1 2\n3 4 5\n", ":2: '3 4 5' has 3 fields"},
                     {"1 2\n3 x\n", ":2: target is 'x', not a whole number"},
                     {"1 x\n3 4\n", ":1: '1 x' is not a row"},
                     {"x 1\n3 4\n", ":1: 'x 1' is not a row"},
                     {"7\n3 4\n", ":1: '7' is not a row"},
                     {"1 2 3\n3 4 oops\n", ":2: weight is 'oops'"},
                     {"1 2 3 4\n3 4 5 oops\n", ":2: a further column is 'oops'"},
                     {"# Nodes: 3 Edges: 2\n1 2\n", ":2: the file ends after 1 of the 2 edges"},
                     {"1 -2\n", ":1: target is '-2'"},
                     {"1 2.5\n", "'2.5', not a whole number"},
                     {"1 99999999999999999999\n", "not a whole number"},
                     {"1;1.000\n", "may mark thousands"},
                     {"1,1.23457E+14\n", "may have lost digits"},
                     {"1,2\n#N/A,3\n", ":2: source is '#N/A'"},
                     {"1,2\n,3\n", ":2: source is empty"},
                     {"id,a,b\n0,1,2\n", "has no column named source"},
                     {"alice bob\n", ":1: found neither a header"},
                     {std::string("\xFF\xFE"
                                  "1\0",
                                  4),
                      "UTF-16"},
                 });
  EXPECT_TRUE(fails_with("No such file", [&] { io::read_graph(folder / "none.txt"); }));
  EXPECT_TRUE(fails_with("Is a directory", [&] { io::read_graph(folder); }));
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

TEST_F(EdgeLists, GiveTheirWeightsOnRequest) {
  for (std::string const text :
       {"1 2 0.5\n2 3 7\n", "1 2 0.5 99\n2 3 7 100", "Weight,Source,Target\n.5,1,2\n7,2,3\n",
        "1;2;0,5\n2;3;7\n", "a\tb\tweight\n1\t2\t5e-1\n2\t3\t+7\n"}) {
    EXPECT_EQ(io::read_graph(file("g.txt", text), with_lengths).weights, (Reals{0.5, 7})) << text;
    EXPECT_TRUE(io::read_graph(file("g.txt", text)).weights.empty());
  }
  EXPECT_EQ(io::read_graph(file("g.txt", "1 2 -1\n"), with_weights).weights, Reals{-1});
  EXPECT_TRUE(
      io::read_graph(file("g.txt", "id,from,to,kind\n0,1,2,road\n"), with_lengths).weights.empty());
  expect_refused("g.txt", read_lengths,
                 {{"1 2 1\n2 3 -1\n", ":2: the weight is -1, but can't be negative"},
                  {"1 2 1\n2 3 nan\n", ":2: the weight is nan, but can't be NaN"},
                  {"from,to,km\n1,2,3\n", ":1: the column 'km' may hold the weights"}});
}

TEST_F(EdgeLists, OfManyBlocksKeepTheirOrderAndTheirLineNumbers) {
  // Ids that are dense, that have gaps, and that outgrow 32 bits part of the way through.
  for (auto const& [step, ending] :
       {std::pair<std::int64_t, char const*>{1, "\n"}, {3, "\r\n"}, {9001, "\r"}}) {
    std::string const text = long_text([&, s = step, e = ending](int k) {
      return std::to_string(k * s) + ' ' + std::to_string(k % 1000 * s) + e;
    });
    Ids expected;
    for (int k = 0; k < many_lines; ++k)
      expected.insert(expected.end(), {k * step, k % 1000 * step});
    auto const graph = io::read_graph(file("g.txt", text));
    EXPECT_TRUE(edge_ids(graph) == expected);
    EXPECT_EQ(graph.ids.size(), many_lines);
    EXPECT_TRUE(
        fails_with(":900001: target is 'x'", [&] { io::read_graph(file("g.txt", text + "1 x")); }));
  }
}

TEST_F(EdgeLists, KeepToOneDecimalMarkAcrossParts) {
  std::string const text =
      "1;2;0,5\n" + long_text([](int k) { return k == 60'000 ? "1;2;1.500\n" : "1;2;3\n"; });
  EXPECT_TRUE(
      fails_with(":60002: weight is '1.500'", [&] { io::read_graph(file("g.csv", text)); }));
}

TEST_F(EdgeLists, MayOpenWithMoreThanABlockOfComments) {
  std::string const text = long_text([](int) { return "# a remark\n"; }) + "to,from\n2,1\n";
  EXPECT_EQ(edge_ids(io::read_graph(file("g.csv", text))), (Ids{1, 2}));
}

}  // namespace
}  // namespace korral::test
