// Lets korral::spatial::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::spatial::detail {

using namespace korral::detail;

}  // namespace korral::spatial::detail
