// A pass over the indices that a bitmap lacks, which may add them.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/arithmetic.hpp>
#include <korral/core/detail/bitmap.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

enum class Verdict : std::uint8_t { leave, add, add_uncounted };

/// The team lists the missing indices of its words first, so that its threads all have work however
/// few are missing.
template <class Exec, class Judge>
struct GrowBitmapInTeams {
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
  Judge judge;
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
      Verdict const verdict = judge(first_word * Bitmap::word_bits + local);
      if (verdict != Verdict::leave)
        Kokkos::atomic_or(shared.words + (local >> 5), Bitmap::bit(local));
      counted += verdict == Verdict::add ? 1 : 0;
    }
    int const others = team.exclusive_scan(counted, Plus{}, shared.scan);
    if (has_word) after.words[first_word + team.rank()] = shared.words[team.rank()];
    if (team.rank() == Team::size - 1 && others + counted > 0) {
      Kokkos::atomic_add(added, Index{others + counted});
    }
  }
};

/// Writes to `after` the indices of `before`, and each other i for which judge(i) says so; adds the
/// number of counted ones to `added`. On a CPU, judge.prepare(i) comes a while before judge(i).
template <class Exec, class Judge>
void grow_bitmap(std::string const& label, Exec const& exec, Index words, Bitmap before,
                 Bitmap after, Judge const& judge, Index* added) {
  if constexpr (backend::uses_teams<Exec>) {
    using Kernel = GrowBitmapInTeams<Exec, Judge>;
    backend::for_each_team<typename Kernel::Shared>(label, exec,
                                                    ceil_div(words, Kernel::words_per_team),
                                                    Kernel{words, before, after, judge, added});
  } else {
    constexpr Index words_per_chunk = 256;
    backend::for_each_chunk(label, exec, ceil_div(words, words_per_chunk), [=](Index chunk) {
      Judge const local = judge;
      Index const end = std::min(words, (chunk + 1) * words_per_chunk);
      Index counted = 0;
      for (Index w = chunk * words_per_chunk; w < end; ++w) {
        if (w + 1 < end) {
          for_each_bit(~before.words[w + 1],
                       [&](int bit) { local.prepare((w + 1) * Bitmap::word_bits + bit); });
        }
        Bitmap::Word word = before.words[w];
        for_each_bit(~word, [&](int bit) {
          Verdict const verdict = local(w * Bitmap::word_bits + bit);
          word |= verdict != Verdict::leave ? Bitmap::bit(bit) : 0;
          counted += verdict == Verdict::add ? 1 : 0;
        });
        after.words[w] = word;
      }
      Kokkos::atomic_add(added, counted);
    });
  }
}

}  // namespace korral::detail
