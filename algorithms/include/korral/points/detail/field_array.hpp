// A field as the kernels see it. Its type is chosen at run time, so one kernel serves them all.
#pragma once

#include <cstring>

#include <korral/core/detail/sorting/radix_sort_common.hpp>
#include <korral/points/detail/namespace.hpp>
#include <korral/points/field_types.hpp>

namespace korral::points::detail {

/// A number's own bits, in the low end of a word.
using RawNumber = std::uint64_t;

struct FieldArray {
  unsigned char* data;
  Index rows;
  Index width;
  Index row_stride;  ///< In bytes, as is the next.
  Index column_stride;
  int bytes;
  bool is_real;
  RawNumber sign;  ///< A signed type's sign bit, or 0.
  Merge merge;
  bool has_no_data = false;
  RawNumber no_data = 0;

  /// A packed colour, as four columns.
  FieldArray channels() const { return {data, rows, 4, row_stride, 1, 1, false, 0, merge}; }

  FieldArray from_row(Index row) const {
    FieldArray rest = *this;
    rest.data += row * row_stride;
    rest.rows -= row;
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION RawNumber load(Index row, Index column) const {
    if (bytes == 4) return get<std::uint32_t>(row, column);
    if (bytes == 8) return get<std::uint64_t>(row, column);
    return bytes == 1 ? get<std::uint8_t>(row, column) : get<std::uint16_t>(row, column);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, Index column, RawNumber raw) const {
    if (bytes == 4) put<std::uint32_t>(row, column, raw);
    if (bytes == 8) put<std::uint64_t>(row, column, raw);
    if (bytes == 1) put<std::uint8_t>(row, column, raw);
    if (bytes == 2) put<std::uint16_t>(row, column, raw);
  }

  /// These two are for a field of reals.
  KOKKOS_FORCEINLINE_FUNCTION double to_real(RawNumber raw) const {
    return bytes == 8 ? Kokkos::bit_cast<double>(raw)
                      : Kokkos::bit_cast<float>(static_cast<std::uint32_t>(raw));
  }
  KOKKOS_FORCEINLINE_FUNCTION RawNumber from_real(double value) const {
    return bytes == 8 ? Kokkos::bit_cast<RawNumber>(value)
                      : Kokkos::bit_cast<std::uint32_t>(static_cast<float>(value));
  }

  /// For a field that has `no_data`.
  KOKKOS_FORCEINLINE_FUNCTION bool is_known(RawNumber raw) const {
    return is_real ? !Kokkos::isnan(to_real(raw)) && to_real(raw) != to_real(no_data)
                   : raw != no_data;
  }

  /// An unsigned integer that orders as the number does.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t ordered(RawNumber raw) const {
    if (!is_real) return raw ^ sign;
    return bytes == 8 ? ordered_bits(Kokkos::bit_cast<double>(raw))
                      : ordered_bits(Kokkos::bit_cast<float>(static_cast<std::uint32_t>(raw)));
  }

 private:
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION void* at(Index row, Index column) const {
    void* const place = data + row * row_stride + column * column_stride;
    return __builtin_assume_aligned(place, sizeof(Word));
  }

  /// Through memcpy, since the memory may hold reals.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Word get(Index row, Index column) const {
    Word word;
    memcpy(&word, at<Word>(row, column), sizeof(Word));
    return word;
  }

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION void put(Index row, Index column, RawNumber raw) const {
    auto const word = static_cast<Word>(raw);
    memcpy(at<Word>(row, column), &word, sizeof(Word));
  }
};

}  // namespace korral::points::detail
