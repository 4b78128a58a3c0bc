#include "io/graphs.hpp"

namespace korral::test {
namespace {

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
  expect_refused(
      "m.MTX", read_graph,
      {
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
           ":3: the row is 0, outside [1, 2]; this format counts from 1"},
          {banner + "2 2 1\n1 3 1\n", "the column is 3"},
          {banner + "2 2 1\n1 2\n", "has 2 fields, but the header calls for 3"},
          {"%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 2 1.5\n",
           "calls for integers"},
          {banner + "2 2 1\n1 2 abc\n", "the value is 'abc'"},
      });
}

TEST_F(MatrixMarket, ReadsAsASpreadsheetSavesIt) {
  for (std::string const text :
       {"My "
        "matrix\n%%MatrixMarket,matrix,coordinate,real,general\n3,3,2,,\n1,2,0.5,,\n,,,,\n3,1,7,,"
        "\n",
        "%%MatrixMarket matrix coordinate real general;;\n3;3;2\n1;2;0,5\n3;1;7"}) {
    auto const graph = io::read_graph(file("m.mtx", text), with_weights);
    EXPECT_EQ(edge_ids(graph), (Ids{1, 2, 3, 1}));
    EXPECT_EQ(graph.weights, (Reals{0.5, 7}));
  }
}

TEST_F(MatrixMarket, RefusesValuesThatAreNotOneWeight) {
  for (auto const& [text, error] :
       Refusals{{"complex general\n2 2 1\n2 1 1 1\n", ":1: complex values"},
                {"real skew-symmetric\n2 2 1\n2 1 1\n", "and its negative"}}) {
    auto const path = file("m.mtx", "%%MatrixMarket matrix coordinate " + text);
    EXPECT_TRUE(fails_with(error, [&] { io::read_graph(path, with_weights); }));
  }
}

TEST_F(MatrixMarket, CountsEntriesAcrossParts) {
  std::string const entries = long_text([](int) { return "1 2\n"; });
  auto const read = [&](int promised) {
    return io::read_graph(
        file("m.mtx", detail::concat("%%MatrixMarket matrix coordinate pattern general\n2 2 ",
                                     promised, '\n', entries)));
  };
  EXPECT_EQ(read(many_lines).edges.size(), 2U * many_lines);
  EXPECT_TRUE(fails_with(":900002: the header promises 899999", [&] { read(many_lines - 1); }));
  EXPECT_TRUE(fails_with(":900002: the file ends after 900000", [&] { read(many_lines + 1); }));
}

using Dimacs = Files;

TEST_F(Dimacs, ReadsArcsHoweverTheyWereSaved) {
  for (std::string const text :
       {"c roads\np sp 4 2\nc more\na 1 2 5\na 3 1 7\n",
        "\357\273\277Roads of 2006\r\nP SP 4 2\r\n\r\nA\t1\t2\t5\r\n a 3 1 7",
        "c,,,\np,sp,4,2\na,1,2,5\n\"a\",3,1,7\n"}) {
    auto const graph = io::read_graph(file("g.GR", text), with_lengths);
    EXPECT_EQ(edge_ids(graph), (Ids{1, 2, 3, 1})) << text;
    EXPECT_EQ(graph.weights, (Reals{5, 7}));
    EXPECT_EQ(graph.ids.size(), 4);
    EXPECT_TRUE(graph.directed);
  }
  EXPECT_FALSE(io::read_graph(file("g.gr", "p edge 2 1\ne 1 2\n")).directed);
}

TEST_F(Dimacs, IsRefusedWithTheLineAndTheCause) {
  expect_refused("g.gr", read_lengths,
                 {
                     {"a 1 2 5\np sp 2 1\n", ":1: expected the problem line"},
                     {"p max 2 1\n", "the problem is 'max'"},
                     {"p sp 2 2\na 1 2 5\n", ":2: the file ends after 1 of the 2 arcs"},
                     {"p sp 2 0\na 1 2 5\n", ":2: the header promises 0 arcs, but there are more"},
                     {"p sp 2 1\nv 1 2 5\n", ":2: 'v 1 2 5' begins with neither a nor c"},
                     {"p sp 2 1\na 1 2\n", "has 3 fields"},
                     {"p sp 2 1\na 1 3 5\n", "the target is 3, outside [1, 2]"},
                     {"p sp 2 1\na 1 2 -5\n", ":2: the weight is -5"},
                 });
}

using Metis = Files;

TEST_F(Metis, ReadsEachFormatAndEmptyLinesAsVertices) {
  for (auto const& [text, weights] : std::vector<std::pair<std::string, Reals>>{
           {"% note\n4 2\n3 4\n\n% note\n1\n1\n\n\n", {}},
           {"A mesh\r4,2\r3,4\r,\r1,\r1,", {}},
           {"4 2 001\n3 5 4 7\n\n1 5\n1 7\n", {5, 7}},
           {"4 2 10\n9 3 4\n9\n\n9 1\n9 1\n", {}},
           {"4 2 111 2\n1 8 9 3 5 4 7\n1 8 9\n1 8 9 1 5\n1 8 9 1 7\n", {5, 7}}}) {
    auto const graph = io::read_graph(file("g.graph", text), with_lengths);
    EXPECT_EQ(edge_ids(graph), (Ids{1, 3, 1, 4})) << text;
    EXPECT_EQ(graph.weights, weights);
    EXPECT_EQ(graph.ids.size(), 4);
  }
  EXPECT_EQ(edge_ids(io::read_graph(file("g.graph", "2 1\n2\n1\n"), {.directed = true})),
            (Ids{1, 2, 2, 1}));
}

TEST_F(Metis, NumbersItsRowsAcrossParts) {
  auto const graph = io::read_graph(file("g.graph", "900000 450000\n" + long_text([](int k) {
                                                      return std::to_string((k ^ 1) + 1) +
                                                             (k % 1000 == 0 ? "\n% note\n" : "\n");
                                                    })));
  ASSERT_EQ(std::ssize(graph.edges), many_lines);
  for (int k = 0; k < many_lines; ++k) ASSERT_EQ(graph.edges[k], k);
}

TEST_F(Metis, IsRefusedWithTheLineAndTheCause) {
  expect_refused(
      "g.graph", read_lengths,
      {
          {"3\n", ":1: expected the header"},
          {"2 1 2\n", "the format is 2"},
          {"3 1\n2\n1\n", ":3: the file ends after 2 of the 3 vertices"},
          {"2 1\n2\n\n1\n", ":4: the header promises 2 vertices, but there are more lines"},
          {"2 2\n2\n1\n", ":1: the header promises 2 edges, but there are 1"},
          {"3 1\n2\n3\n\n", "vertex 1 lists 2, but 2 doesn't list 1"},
          {"2 1 1\n2 5\n1 6\n", "doesn't list 1 with that weight"},
          {"2 1 1\n2 5\n1\n", ":3: '1' has 1 fields"},
          {"2 1\n2\n0\n", ":3: the neighbour is 0"},
          {"2 1\n2 x\n1\n", ":2: the neighbour is 'x'"},
      });
}

using GraphWriter = Files;

TEST_F(GraphWriter, WritesEachFormatAndSaysWhatIsLost) {
  io::GraphFile const graph{io::VertexIds({5, 7, 90}), {0, 2}, {0.1}, false, {}};
  auto const written = [&](char const* name, std::size_t notes) {
    EXPECT_EQ(io::write_graph(folder / name, graph).size(), notes) << name;
    return content_of(folder / name);
  };
  EXPECT_EQ(written("g.mtx", 1),
            "%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 1 0.1\n");
  EXPECT_EQ(written("g.csv", 1), "source,target,weight\n5,90,0.1\n");
  EXPECT_EQ(written("g.wel", 1), "5 90 0.1\n");
  EXPECT_EQ(written("g.e", 0), "5 90 0.1\n");
  EXPECT_EQ(content_of(folder / "g.v"), "5\n7\n90\n");
  EXPECT_TRUE(fails_with("names vertex 3", [&] {
    io::write_graph(folder / "g.el", {graph.ids, {0, 3}, {}, false, {}});
  }));
}

}  // namespace
}  // namespace korral::test
