// Lets korral::io::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::io::detail {

using namespace korral::detail;

}  // namespace korral::io::detail
