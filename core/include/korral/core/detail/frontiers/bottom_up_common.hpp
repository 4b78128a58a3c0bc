// What a bottom-up step's test says of a vertex.
#pragma once

#include <cstdint>

#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/detail/support/bitmap.hpp>

namespace korral::detail {

enum class Verdict : std::uint8_t { leave, add, add_uncounted };

}  // namespace korral::detail
