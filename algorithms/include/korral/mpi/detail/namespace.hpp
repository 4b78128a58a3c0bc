// Lets korral::mpi::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::mpi::detail {

using namespace korral::detail;

}  // namespace korral::mpi::detail
