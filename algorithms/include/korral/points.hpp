// All of korral::points.
#pragma once

#include <korral/core/transfer.hpp>
#include <korral/points/accumulator.hpp>
#include <korral/points/decimate.hpp>
#include <korral/points/generators.hpp>
