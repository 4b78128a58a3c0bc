// Edge lists whose ids are text.
#include <map>

#include "io/graphs.hpp"

namespace korral::test {
namespace {

using NamedVertices = Files;

Lines edge_names(io::GraphFile const& graph) {
  Lines names;
  for (int const vertex : graph.edges) names.emplace_back(graph.names.name_of(vertex));
  return names;
}

TEST_F(NamedVertices, AreFoundWhereMostIdsAreWords) {
  for (auto const& [text, names] : std::vector<std::pair<std::string, Lines>>{
           {"source,target\nash,birch\nbirch,\"cedar, red\"\n",
            {"ash", "birch", "birch", "cedar, red"}},
           {"My own trees\nash birch\nbirch 7\n7 8\nelm fir\nfir ash\n",
            {"ash", "birch", "birch", "7", "7", "8", "elm", "fir", "fir", "ash"}},
           {"New York\tSan Jose\r\nSan Jose\tSão Paulo\r\n",
            {"New York", "San Jose", "San Jose", "São Paulo"}},
           {"ann;1\nbob;2\nann;2\n", {"ann", "1", "bob", "2", "ann", "2"}},
           {"s u\nu v\nv s\n", {"s", "u", "u", "v", "v", "s"}},
           {"u v\nv w\n", {"u", "v", "v", "w"}},
           {"u v\na b\n", {"a", "b"}},
           {"buyer,shop,weight\na,b,2\nb,c,3\n", {"a", "b", "b", "c"}},
           {",0,1\n0,a,b\n1,b,c\n", {"a", "b", "b", "c"}},
           {"0,1\na,b\nb,c\n", {"a", "b", "b", "c"}},
           {"# from to\na b {}\nb c {'weight': 2}\n", {"a", "b", "b", "c"}},
           {"to,from\n\"say \"\"hi\"\"\",'=1+1\nNA,{x}\nb,c",
            {"=1+1", "say \"hi\"", "{x}", "NA", "c", "b"}}}) {
    EXPECT_EQ(edge_names(io::read_graph(file("g.txt", text))), names) << text;
  }
  EXPECT_TRUE(has_note(io::read_graph(file("g.csv", "who,whom\na,b\nb,c\n")).notes,
                       "if it is a header, give --columns"));
  EXPECT_EQ(
      edge_names(io::read_graph(folder / "g.csv", {.columns = {"source=whom", "target=who"}})),
      (Lines{"b", "a", "c", "b"}));
}

TEST_F(NamedVertices, AStrayWordIsAnErrorUnlessNamesAreAskedFor) {
  expect_refused(
      "g.txt", read_graph,
      {{"1 2\n2 x\n3 4\n", ":2: target is 'x', not a whole number from 0 to 2^63 - 1; --names"},
       {"x 2\n2 3\n3 4\n", ":1: 'x 2' is not a row"},
       {"source,target\n1,2\n2,NA\n3,NA\n", ":3: target is 'NA'"},
       {"1 2\n2 4d2\n", ":2: target is '4d2'"},
       {"a,b\nb,c\n#c,d\n", ":3: '#c,d' could be a comment or a row"},
       {"#c,d\na,b\nb,c\n", ":1: '#c,d' could be a comment or a row"},
       {"source,target\na,b\nb,\n", ":3: a vertex's name is empty"},
       {"a b\nb c\nc d\001\n", ":3: the name 'd\\x01' has a control character"},
       {"Target,Label\na,b\nc,d\n", "has no column named source"},
       {"a knows b\nb knows c\n", ":1: weight is 'b'"}});
  EXPECT_EQ(edge_names(io::read_graph(file("g.txt", "# ids, old\n007,7\n#7,x\n"), {.names = true})),
            (Lines{"007", "7", "#7", "x"}));
  EXPECT_TRUE(
      has_note(io::read_graph(file("g.txt", "007 7\n")).notes, "--names keeps their zeros"));
  EXPECT_TRUE(fails_with("their number can't be given", [&] {
    io::read_graph(file("g.txt", "a b\nb c\n"), {.num_vertices = 3});
  }));
}

TEST_F(NamedVertices, AreNumberedInByteOrderAcrossBlocks) {
  std::mt19937 random(1);
  Lines const stems{
      "", "a", "Z", "é", "https://example.org/people/", "https://example.org/places/1"};
  Lines ends;
  std::map<std::string, int> vertices;
  std::string text;
  for (int k = 0; k < 300'000; ++k) {
    ends.push_back(stems[random() % stems.size()] + std::to_string(random() % 20'000));
    vertices[ends.back()] = 0;
    text += ends.back() + (k % 2 == 0 ? '\t' : '\n');
  }
  auto const graph = io::read_graph(file("g.tsv", text));
  ASSERT_EQ(graph.names.size(), vertices.size());
  int next = 0;
  for (auto const& entry : vertices) ASSERT_EQ(graph.names.name_of(next++), entry.first);
  EXPECT_TRUE(edge_names(graph) == ends);
  EXPECT_EQ(graph.names.vertex_of(ends[5]), graph.edges[5]);
  EXPECT_FALSE(graph.names.vertex_of("absent"));
}

TEST_F(NamedVertices, StayTextInWhatIsWritten) {
  io::GraphFile graph{{0, 10}, {}, {}, false, {}};
  for (char const* const name :
       {"\"q\"", "#tag", "%p", "'=own", "//x", "=1+1", "a\tb", "a b, c;@d", "lone", "{}"})
    graph.names.append(name);
  graph.edges = {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 9};
  for (char const* const name : {"g.csv", "g.tsv", "g.txt", "g.el", "g.e"}) {
    io::write_graph(folder / name, graph);
    EXPECT_EQ(edge_names(io::read_graph(folder / name)), edge_names(graph)) << name;
  }
  EXPECT_EQ(io::read_graph(folder / "g.e").names.size(), 10);
  EXPECT_NE(content_of(folder / "g.csv").find("\n'=1+1,"), std::string::npos);
  EXPECT_TRUE(has_note(io::write_graph(folder / "g.mtx", graph), "has no names"));
  EXPECT_TRUE(fails_with("doesn't come after", [&] { graph.names.append("a"); }));
}

}  // namespace
}  // namespace korral::test
