// The GPU schedule of bottom_up_step. A team first compacts its unvisited vertices into shared
// memory, so that its threads all have work however few are left.
#pragma once

#include <cstdint>
#include <string>

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/frontiers/bottom_up_common.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

template <class Exec, class Test>
struct BottomUpGpu {
  using Team = backend::Team<Exec>;
  static constexpr int words_per_team = Team::size / 2;

  struct Shared {
    Bitmap::Word words[words_per_team];
    std::uint16_t missing[words_per_team * Bitmap::word_bits];
    typename Team::template ScanStorage<int> scan;
    int missing_count;
  };

  Index words;
  Bitmap before;
  Bitmap after;
  Test test;
  Index* added;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const first_word = team.index() * words_per_team;
    bool const has_word = team.rank() < words_per_team && first_word + team.rank() < words;
    Bitmap::Word const missing = has_word ? ~before.words[first_word + team.rank()] : 0;
    if (has_word) shared.words[team.rank()] = ~missing;
    int slot =
        team.exclusive_scan(Kokkos::Experimental::popcount_builtin(missing), Plus{}, shared.scan);
    if (team.rank() == 0) slot = 0;
    for_each_bit(missing, [&](int bit) {
      shared.missing[slot++] = static_cast<std::uint16_t>(team.rank() * Bitmap::word_bits + bit);
    });
    if (team.rank() == Team::size - 1) shared.missing_count = slot;
    team.barrier();

    int counted = 0;
    for (int k = team.rank(); k < shared.missing_count; k += Team::size) {
      int const local = shared.missing[k];
      BottomUpResult const result = test(first_word * Bitmap::word_bits + local);
      if (result != BottomUpResult::unreached)
        Kokkos::atomic_or(shared.words + (local >> 5), Bitmap::bit(local));
      counted += result == BottomUpResult::reached ? 1 : 0;
    }
    int const others = team.exclusive_scan(counted, Plus{}, shared.scan);
    if (has_word) after.words[first_word + team.rank()] = shared.words[team.rank()];
    if (team.rank() == Team::size - 1 && others + counted > 0) {
      Kokkos::atomic_add(added, Index{others + counted});
    }
  }
};

template <class Exec, class Test>
void bottom_up_gpu(std::string const& label, Exec const& exec, Index words, Bitmap before,
                   Bitmap after, Test const& test, Index* added) {
  using Kernel = BottomUpGpu<Exec, Test>;
  backend::for_each_team<typename Kernel::Shared>(label, exec,
                                                  ceil_div(words, Kernel::words_per_team),
                                                  Kernel{words, before, after, test, added});
}

}  // namespace korral::detail
