// Lets korral::points::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::points::detail {

using namespace korral::detail;

}  // namespace korral::points::detail
