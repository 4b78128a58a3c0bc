// Lets korral::particles::detail use core's internals without naming their namespace.
#pragma once

#include <korral/core/error.hpp>

namespace korral::particles::detail {

using namespace korral::detail;

}  // namespace korral::particles::detail
