#include "spmv.hpp"

#include <KokkosSparse_spmv.hpp>

#include <korral/graph/kokkos_kernels.hpp>

namespace korral::peers {

std::function<void()> spmv_degree_sum(graph::Csr<> const& graph, float* sums) {
  using Exec = DefaultExecutionSpace;
  using Vector = Kokkos::View<float*, Exec::memory_space>;
  Exec const exec;
  Vector const ones("ones", graph.num_arcs());
  Kokkos::deep_copy(exec, ones, 1.0F);
  Vector const degrees("degrees", graph.num_vertices());
  auto const& offsets = graph.offsets();
  korral::parallel_for(
      "spmv::degrees", exec, 0, graph.num_vertices(),
      KOKKOS_LAMBDA(Index v) { degrees(v) = static_cast<float>(offsets(v + 1) - offsets(v)); });
  auto const matrix = graph::to_crs_matrix(graph, ones);
  using Handle =
      KokkosSparse::SPMVHandle<Exec, std::remove_const_t<decltype(matrix)>, Vector, Vector>;
  return [=, handle = std::make_shared<Handle>(), result = Vector(sums, graph.num_vertices())] {
    Kokkos::deep_copy(exec, result, degrees);
    KokkosSparse::spmv(exec, handle.get(), "N", 1.0F, matrix, degrees, 1.0F, result);
  };
}

}  // namespace korral::peers
