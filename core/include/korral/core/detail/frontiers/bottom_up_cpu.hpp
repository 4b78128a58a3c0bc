// The CPU schedule of bottom_up_step. A thread owns whole words of the bitmap, so it needs no
// atomics, and it prefetches one word ahead.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/frontiers/bottom_up_common.hpp>

namespace korral::detail {

template <class Exec, class Test>
void bottom_up_cpu(std::string const& label, Exec const& exec, Index words, Bitmap before,
                   Bitmap after, Test const& test, Index* added) {
  constexpr Index words_per_chunk = 256;
  backend::for_each_chunk(label, exec, ceil_div(words, words_per_chunk), [=](Index chunk) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): no store can alias a copy
    Test const local = test;
    Index const end = std::min(words, (chunk + 1) * words_per_chunk);
    Index counted = 0;
    for (Index w = chunk * words_per_chunk; w < end; ++w) {
      if (w + 1 < end) {
        for_each_bit(~before.words[w + 1],
                     [&](int bit) { local.prefetch((w + 1) * Bitmap::word_bits + bit); });
      }
      Bitmap::Word word = before.words[w];
      for_each_bit(~word, [&](int bit) {
        BottomUpResult const result = local(w * Bitmap::word_bits + bit);
        word |= result != BottomUpResult::unreached ? Bitmap::bit(bit) : 0;
        counted += result == BottomUpResult::reached ? 1 : 0;
      });
      after.words[w] = word;
    }
    Kokkos::atomic_add(added, counted);
  });
}

}  // namespace korral::detail
