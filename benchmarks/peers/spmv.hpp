// Kokkos Kernels' sparse matrix-vector product, as a peer of the degree sum.
#pragma once

#include <functional>

#include <korral/graph/csr.hpp>

namespace korral::peers {

/// Degree sums of a graph without loops as Kokkos Kernels' y = A d + d in float, with A all ones.
/// The matrix and the degrees d are made beforehand, and aren't timed.
std::function<void()> spmv_degree_sum(graph::Csr<> const& graph, float* sums);

}  // namespace korral::peers
