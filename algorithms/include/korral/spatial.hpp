// All of korral::spatial.
#pragma once

#include <korral/core/transfer.hpp>
#include <korral/spatial/clusters.hpp>
#include <korral/spatial/count_neighbors.hpp>
#include <korral/spatial/index.hpp>
#include <korral/spatial/neighbor_lists.hpp>
#include <korral/spatial/neighbor_reduce.hpp>
#include <korral/spatial/normals.hpp>
#include <korral/spatial/outliers.hpp>
#include <korral/spatial/pairs_within.hpp>
#include <korral/spatial/verlet_list.hpp>
