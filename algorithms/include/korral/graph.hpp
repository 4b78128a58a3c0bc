// All of korral::graph but korral/graph/kokkos_kernels.hpp, which is slow to compile.
#pragma once

#include <korral/graph/bfs.hpp>
#include <korral/graph/components.hpp>
#include <korral/graph/csr.hpp>
#include <korral/graph/degree_sum.hpp>
#include <korral/graph/from_edges.hpp>
#include <korral/graph/frontier.hpp>
#include <korral/graph/generators.hpp>
#include <korral/graph/neighbor_reduce.hpp>
#include <korral/graph/pagerank.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/relabel.hpp>
#include <korral/graph/shortest_paths.hpp>
#include <korral/graph/triangles.hpp>
#include <korral/graph/validate.hpp>
#include <korral/graph/weighted_pagerank.hpp>
