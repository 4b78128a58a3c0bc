// Graphs as SNAP, KONECT, NetworkX, pandas and Gephi write them.
#include "io/graphs.hpp"

namespace korral::test {
namespace {

using GraphDialects = Files;

TEST_F(GraphDialects, SayWhetherTheyAreDirected) {
  for (auto const& [top, is_directed] :
       {std::pair{"# Directed graph (each pair is saved once): a.txt\n", true},
        {"% asym unweighted\n", true},
        {"# Votes\n# This is a directed network\n", true},
        {"# directed: true\n", true},
        {"# Undirected graph: a.txt\n", false},
        {"% sym unweighted\n", false},
        {"# directed = False\n", false},
        {"# This is not a directed graph\n", false}}) {
    auto const path = file("g.txt", top + std::string("1 2\n"));
    auto const graph = io::read_graph(path);
    EXPECT_EQ(graph.directed, is_directed) << top;
    EXPECT_TRUE(has_note(graph.notes, is_directed ? "as directed" : "as undirected"));
    EXPECT_EQ(io::read_graph(path, {.directed = !is_directed}).directed, !is_directed);
  }
  EXPECT_EQ(io::read_graph(file("g.txt", "# Directed by our two leads\n1 2\n")).notes, Lines{});
  EXPECT_TRUE(io::read_graph(file("g.csv", "Source,Target,Type\n1,2,Directed\n")).directed);
  expect_refused("g.csv", read_graph,
                 {{"Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", ":3: this edge's type"},
                  {"a,b,type\n1,2,7\n", "has no column named source"}});
}

TEST_F(GraphDialects, ABipartiteGraphKeepsItsSidesApart) {
  auto const graph = io::read_graph(file("out.x", "% bip unweighted\n% 3 4 3\n1 2\n2 3\n3 1\n"));
  EXPECT_EQ(edge_ids(graph), (Ids{1, 6, 2, 7, 3, 5}));
  EXPECT_TRUE(has_note(graph.notes, "became 4 + v"));
  EXPECT_EQ(edge_ids(io::read_graph(file("out.x", "% bip\n0 0\n4294967295 1\n"))),
            (Ids{0, 4294967296, 4294967295, 4294967297}));
}

TEST_F(GraphDialects, NetworkXsAttributesHoldTheWeights) {
  auto const weights_of = [&](std::string const& text) {
    return io::read_graph(file("g.edgelist", text), with_lengths).weights;
  };
  EXPECT_EQ(weights_of("1 2 {}\n2 3 {}\n"), Reals{});
  EXPECT_EQ(weights_of("1 2 {'weight': 2.5}\n2 3 {}\n"), (Reals{2.5, 1}));
  EXPECT_EQ(
      weights_of("1,2,{'a': \"x, 'weight': 9\", 'b': {'weight': 8}, 'weight': np.float64(2.5)}\n"),
      Reals{2.5});
  EXPECT_EQ(weights_of("1\t2\t{'length': 3, 'tags': ['a', 'b']}\n"), Reals{3});
  expect_refused("g.edgelist", read_lengths,
                 {{"1 2 {}\n2 3 {'weight': 'far'}\n", ":2: weight is 'far'"},
                  {"1 2 {}\n2 3 {'weight': 2\n", ":2: '2 3 {'weight': 2' has 4 fields"}});
  auto const skipped = io::read_graph(file("g.edgelist", "1 2 {'weight': 2.5}\n"));
  EXPECT_TRUE(skipped.has_weights);
  EXPECT_TRUE(has_note(skipped.notes, "ignored the edges' weights"));
}

TEST_F(GraphDialects, PandasIndexAndNumberedColumns) {
  for (char const* const top : {",0,1\n", "\"\",\"V1\",\"V2\"\n", "Unnamed: 0,a,b\n"})
    EXPECT_EQ(edge_ids(io::read_graph(file("g.csv", top + std::string("0,10,20\n1,20,30\n")))),
              (Ids{10, 20, 20, 30}))
        << top;
  auto const doubtful = io::read_graph(file("g.csv", "0,1\n10,20\n"));
  EXPECT_EQ(edge_ids(doubtful), (Ids{0, 1, 10, 20}));
  EXPECT_TRUE(has_note(doubtful.notes, "pandas' header"));
  EXPECT_EQ(edge_ids(io::read_graph(folder / "g.csv", {.columns = {"source=0", "target=1"}})),
            (Ids{10, 20}));
  EXPECT_TRUE(has_note(io::read_graph(file("g.txt", "4 3\n1 2\n2 3\n3 4\n")).notes,
                       "if it counts the vertices"));
}

TEST_F(GraphDialects, AFormatIsKnownByItsOpening) {
  for (char const* const name : {"g.mgraph", "g.txt"})
    EXPECT_EQ(edge_ids(io::read_graph(file(name, "3 2 010 2\n1 1 2\n1 1 1 3\n1 1 2\n"))),
              (Ids{1, 2, 2, 3}));
  EXPECT_EQ(edge_ids(io::read_graph(file("g.col", "c x\np edge 3 2\ne 1 2\ne 2 3\n"))),
            (Ids{1, 2, 2, 3}));
  expect_refused("g.gml", read_graph, {{"graph [\nnode [\n", ".gml files can't be read"}});
}

}  // namespace
}  // namespace korral::test
