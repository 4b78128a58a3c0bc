// A loop on the host's threads, in stretches.
#pragma once

#include <algorithm>

#include <korral/core/detail/support/host_tasks.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// Calls visit(begin, end) for stretches of [0, count).
inline void for_each_stretch(std::size_t count, std::size_t stretch,
                             std::function<void(std::size_t, std::size_t)> const& visit) {
  run_host_tasks("korral::io::stretches", static_cast<Index>((count + stretch - 1) / stretch),
                 [&](std::size_t s) { visit(s * stretch, std::min(count, (s + 1) * stretch)); });
}

}  // namespace korral::io::detail
