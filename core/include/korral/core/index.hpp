// The integer type of Korral's indices.
#pragma once

#include <cstdint>

namespace korral {

/// The type of every loop index, size and count.
using Index = std::int64_t;

}  // namespace korral
