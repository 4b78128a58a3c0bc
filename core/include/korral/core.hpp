// All of korral::core.
#pragma once

#include <korral/core/all_pairs.hpp>
#include <korral/core/coordinates.hpp>
#include <korral/core/error.hpp>
#include <korral/core/functional.hpp>
#include <korral/core/lanes.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/transfer.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/core/vector3.hpp>
#include <korral/core/workspace.hpp>
