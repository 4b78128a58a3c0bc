// All of korral::mpi.
#pragma once

#include <korral/mpi/clusters.hpp>
#include <korral/mpi/domains.hpp>
#include <korral/mpi/graph.hpp>
#include <korral/mpi/particles.hpp>
#include <korral/mpi/points.hpp>
#include <korral/mpi/shortest_paths.hpp>
