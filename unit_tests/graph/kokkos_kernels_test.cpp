#include <korral/graph/bfs.hpp>
#include <korral/graph/kokkos_kernels.hpp>

#include "graph/graphs.hpp"

namespace korral::test {
namespace {

using Matrix = graph::CrsMatrixOf<graph::Csr<>, double>;

Matrix two_entries(int columns) {
  return {"matrix",
          3,
          columns,
          2,
          device<double>({0.0, 5.0}),
          device<std::int64_t>({0, 1, 2, 2}),
          device<int>({1, 2})};
}

TEST(KokkosKernels, AGraphWrapsAMatrixAndOutlivesIt) {
  graph::Csr<> wrapped;
  {
    Matrix const matrix = two_entries(3);
    wrapped = graph::from_crs_matrix(matrix);
    EXPECT_EQ(wrapped.offsets().data(), matrix.graph.row_map.data());
    EXPECT_EQ(wrapped.neighbors().data(), matrix.graph.entries.data());
  }
  EXPECT_FALSE(wrapped.has_in_edges());
  auto const depths = poisoned<int>(3);
  graph::bfs(Exec{}, wrapped, 0, depths);
  EXPECT_EQ(host(depths), (std::vector<int>{0, 1, 2}));
}

TEST(KokkosKernels, AMatrixWrapsAGraphAndOutlivesIt) {
  Matrix matrix;
  {
    auto const graph = wrap(host_graph(4, {{0, 1}, {1, 2}}, true));
    matrix = graph::to_crs_matrix(graph, device<double>({1, 2, 3, 4}));
    EXPECT_EQ(matrix.graph.row_map.data(), graph.offsets().data());
    EXPECT_EQ(matrix.graph.entries.data(), graph.neighbors().data());
  }
  EXPECT_EQ(matrix.graph.entries.use_count(), 1);
  EXPECT_EQ(matrix.numRows(), 4);
  EXPECT_EQ(matrix.numCols(), 4);
  EXPECT_EQ(host(matrix.graph.entries), (std::vector<int>{1, 0, 2, 1}));
}

TEST(KokkosKernels, SharesConstArraysToo) {
  Array<int>::const_type const neighbors = device<int>({1, 0});
  graph::Csr const pair(device<int>({0, 1, 2}), neighbors);
  EXPECT_EQ(graph::to_crs_graph(pair).entries.data(), neighbors.data());
}

TEST(KokkosKernels, RefusesShapesThatDoNotFit) {
  EXPECT_TRUE(fails_with("the matrix is 3 x 4", [] { graph::from_crs_matrix(two_entries(4)); }));
  EXPECT_TRUE(fails_with("values has 1 entries, but needs 2", [] {
    graph::to_crs_matrix(graph::from_crs_matrix(two_entries(3)), device<double>({1}));
  }));
}

}  // namespace
}  // namespace korral::test
