// Tells a binary file from text, so that an error can say what it is and not show its bytes.
#pragma once

#include <string_view>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// How much of a file's start they look at.
inline constexpr int telling_bytes = 1024;

/// Both throw for a file that opens with `start`, and list the `formats` that are read. The first
/// knows only other formats' signatures, and the second control characters too.
void refuse_other_formats(std::string_view name, std::string_view start, std::string_view formats);
void require_text(std::string_view name, std::string_view start, std::string_view formats);

}  // namespace korral::io::detail
