// Finds each cell's commonest label without a sort, for a column with few values, such as a
// survey's classes. A pass over the cells counts eight of the values at once.
#pragma once

#include <korral/core/transform_reduce.hpp>
#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/field_array.hpp>

namespace korral::points::detail {

/// The labels that occur, if they differ only in their lowest byte.
struct LabelSet {
  std::uint64_t words[4] = {};
  std::uint64_t first = 0;      ///< One of them.
  std::uint64_t differing = 0;  ///< The bits in which any differs from it.

  friend KOKKOS_FORCEINLINE_FUNCTION LabelSet operator+(LabelSet a, LabelSet const& b) {
    for (int w = 0; w < 4; ++w) a.words[w] |= b.words[w];
    a.first |= b.first;
    a.differing |= b.differing;
    return a;
  }
};

/// Eight counts of `Bits` each, packed so that they add at once.
template <int Bits>
struct EightCounts {
  static constexpr int per_word = 64 / Bits;

  std::uint64_t words[8 / per_word] = {};

  EightCounts() = default;

  /// A single vote, or none for a candidate past the eighth.
  KOKKOS_FORCEINLINE_FUNCTION explicit EightCounts(std::uint8_t candidate) {
    for (int w = 0; w < 8 / per_word; ++w)
      words[w] = static_cast<std::uint64_t>(candidate / per_word == w)
                 << candidate % per_word * Bits;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator[](int k) const {
    return words[k / per_word] >> k % per_word * Bits & low_bits(Bits);
  }

  friend KOKKOS_FORCEINLINE_FUNCTION EightCounts operator+(EightCounts a, EightCounts const& b) {
    for (int w = 0; w < 8 / per_word; ++w) a.words[w] += b.words[w];
    return a;
  }
};

struct CountEightLabels {
  CellGroups groups;
  FieldArray in;
  FieldArray out;
  Index column;
  std::uint64_t high_bits;
  std::uint32_t* most_votes;  ///< In each cell, for the labels of the passes so far.
  bool is_first = true;
  std::uint64_t labels = 0;  ///< The lowest bytes of eight, ascending. The last may repeat.

  KOKKOS_FORCEINLINE_FUNCTION std::uint8_t operator()(Index /*c*/, Index k) const {
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::uint64_t const unlike =
        labels ^ ones * ((in.load(groups.order[k], column) ^ in.sign) & 0xffU);
    // The lowest bit that this sets is in the lowest byte that is 0.
    return static_cast<std::uint8_t>(
        Kokkos::Experimental::countr_zero_builtin((unlike - ones) & ~unlike & ones << 7) / 8);
  }

  template <int Bits>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index c, EightCounts<Bits> const& counts) const {
    std::uint64_t best = 0;  // The votes, above a number that is greater for a lower label.
    for (int k = 0; k < 8; ++k) best = Max{}(best, counts[k] << 3 | (7U - k));
    auto const votes = static_cast<std::uint32_t>(best >> 3);
    if (groups.row(c) < 0 || (!is_first && votes <= most_votes[c])) return;
    if (most_votes != nullptr) most_votes[c] = votes;
    out.store(groups.row(c), column,
              (high_bits | (labels >> 8 * (7 - best % 8) & 0xffU)) ^ in.sign);
  }
};

/// Returns false, and writes nothing, if a sort would be faster. Fences `exec`.
template <class Exec>
KORRAL_HOLDS_LAMBDAS bool write_few_labels(Exec const& exec, CellGroups const& groups,
                                           FieldArray const& in, Index column,
                                           FieldArray const& out, Scratch<Exec> scratch) {
  std::string const label = "korral::points::decimate::majority";
  if (in.is_real || groups.kept >> 32 != 0) return false;
  LabelSet const set = korral::transform_reduce(
      label + "::labels", exec, 0, in.rows,
      KOKKOS_LAMBDA(Index i) {
        std::uint64_t const value = in.load(i, column) ^ in.sign;
        LabelSet one;
        for (unsigned w = 0; w < 4; ++w)
          one.words[w] = static_cast<std::uint64_t>(value / 64 % 4 == w) << value % 64;
        one.first = in.load(0, column) ^ in.sign;
        one.differing = one.first ^ value;
        return one;
      },
      scratch);
  std::vector<std::uint64_t> labels;
  for (unsigned byte = 0; byte < 256; ++byte) {
    if ((set.words[byte / 64] >> byte % 64 & 1U) != 0) labels.push_back(byte);
  }
  constexpr std::size_t most_labels = 48;
  if (set.differing >> 8 != 0 || labels.size() > most_labels) return false;

  CountEightLabels count{
      groups,
      in,
      out,
      column,
      set.first & ~std::uint64_t{0xff},
      labels.size() > 8 ? scratch.template take<std::uint32_t>(exec, groups.count) : nullptr};
  for (std::size_t first = 0; first < labels.size(); first += 8, count.is_first = false) {
    count.labels = 0;
    for (std::size_t k = 0; k < 8; ++k)
      count.labels |= labels[std::min(first + k, labels.size() - 1)] << 8 * k;
    if (groups.is_crowded) {
      reduce_cells<EightCounts<32>>(label, exec, groups, count, count, scratch);
    } else {
      reduce_cells<EightCounts<8>>(label, exec, groups, count, count, scratch);
    }
  }
  return true;
}

}  // namespace korral::points::detail
