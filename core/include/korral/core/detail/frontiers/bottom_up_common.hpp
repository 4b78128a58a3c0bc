// What a bottom-up step's test says of a vertex.
#pragma once

#include <cstdint>

#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/detail/support/bitmap.hpp>

namespace korral::detail {

enum class BottomUpResult : std::uint8_t { unreached, reached, isolated };

}  // namespace korral::detail
