// Lets generators, readers and writers work on one MPI rank's part, without depending on MPI.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <string_view>
#include <vector>

#include <korral/core/index.hpp>

namespace korral {

/// One process's part of an input or output that several processes make together, with callbacks
/// that reach the others. The default is the whole. All parts must make the same calls, and their
/// pieces follow each other in order.
struct Share {
  using UseBytes = std::function<void(std::string_view)>;

  Index part = 0;
  Index parts = 1;
  /// Returns each part's value.
  std::function<std::vector<Index>(Index)> gather = [](Index value) { return std::vector{value}; };
  /// Part 0 gets each part's bytes in turn.
  std::function<void(std::string_view, UseBytes const&)> collect =
      [](std::string_view bytes, UseBytes const& use) { use(bytes); };

  /// This part of `total` items that are cut evenly.
  Index begin(Index total) const { return total / parts * part + std::min(part, total % parts); }
  Index size(Index total) const { return total / parts + (part < total % parts ? 1 : 0); }

  Index sum(Index value) const { return sum_of_first(parts, value); }
  Index sum_before(Index value) const { return sum_of_first(part, value); }
  bool any(bool value) const { return sum(value ? 1 : 0) > 0; }

 private:
  Index sum_of_first(Index count, Index value) const {
    auto const all = gather(value);
    return std::reduce(all.begin(), all.begin() + count);
  }
};

}  // namespace korral
