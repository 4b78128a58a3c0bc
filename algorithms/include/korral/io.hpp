// All of korral::io. It works on host memory and needs no Kokkos.
#pragma once

#include <korral/io/bodies.hpp>
#include <korral/io/clouds.hpp>
#include <korral/io/graphs.hpp>
#include <korral/io/images.hpp>
#include <korral/io/limits.hpp>
#include <korral/io/output_file.hpp>
#include <korral/io/snapshot_info.hpp>
#include <korral/io/snapshots.hpp>
#include <korral/io/tables.hpp>
#include <korral/io/vertex_names.hpp>
