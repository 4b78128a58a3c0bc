// All of korral::core.
#pragma once

#include <korral/core/all_pairs.hpp>
#include <korral/core/check_order_independence.hpp>
#include <korral/core/coordinates.hpp>
#include <korral/core/device.hpp>
#include <korral/core/error.hpp>
#include <korral/core/functional.hpp>
#include <korral/core/histogram.hpp>
#include <korral/core/index.hpp>
#include <korral/core/lanes.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/order.hpp>
#include <korral/core/reduce.hpp>
#include <korral/core/reduce_by_key.hpp>
#include <korral/core/scan.hpp>
#include <korral/core/search.hpp>
#include <korral/core/select.hpp>
#include <korral/core/sequences.hpp>
#include <korral/core/sequential_fold.hpp>
#include <korral/core/sort.hpp>
#include <korral/core/transfer.hpp>
#include <korral/core/transform.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/core/tuple.hpp>
#include <korral/core/vector3.hpp>
#include <korral/core/workspace.hpp>
