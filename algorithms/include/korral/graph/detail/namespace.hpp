// Lets korral::graph::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::graph::detail {

using namespace korral::detail;

}  // namespace korral::graph::detail
