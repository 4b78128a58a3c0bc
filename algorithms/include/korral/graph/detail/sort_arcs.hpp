// Builds CSR rows by one radix sort of all the arcs. On a GPU that is several times as fast as
// placing them with atomics, but it takes 16 bytes of scratch for each.
#pragma once

#include <korral/core/transform.hpp>
#include <korral/graph/detail/arc_candidates.hpp>
#include <korral/graph/detail/order_rows.hpp>

namespace korral::graph::detail {

template <class Weight>
constexpr double scratch_to_sort_an_arc() {
  return 17 + (has_values<Weight> ? 2 * sizeof(Weight) : 0);
}

/// Each key is a source and a target of `bits` each. What is left out sorts to the end.
template <class Exec, class Vertex, class Weight>
KORRAL_HOLDS_LAMBDAS void sort_candidates(Exec const& exec,
                                          ArcCandidates<Vertex, Weight> const& candidates, int bits,
                                          DoubleBuffer<std::uint64_t>& keys,
                                          DoubleBuffer<Weight>& weights, Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::sort";
  using Limits = std::numeric_limits<Weight>;
  Weight const heaviest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  Index const count = candidates.size();
  copy_items(label + "::pack", exec, count,
             transformed(
                 counting(Index{0}),
                 KOKKOS_LAMBDA(Index i) {
                   Index const source = candidates(i);
                   return source < 0 ? low_bits(2 * bits)
                                     : static_cast<std::uint64_t>(source) << bits |
                                           static_cast<std::uint64_t>(candidates.target(i));
                 }),
             keys.current);
  auto const weight_of = KOKKOS_LAMBDA(Index i) {
    return candidates(i) < 0 ? heaviest : candidates.weight(i);
  };
  if constexpr (has_values<Weight>) {
    copy_items(label + "::pack", exec, count, transformed(counting(Index{0}), weight_of),
               weights.current);
    radix_sort(label, exec, count, {0, 8 * sizeof(Weight)}, scratch, weights, keys);
    radix_sort(label, exec, count, {0, 2 * bits}, scratch, keys, weights);
  } else {
    radix_sort(label, exec, count, {0, 2 * bits}, scratch, keys);
  }
}

/// `rows` has room for the candidates that aren't left out, and there are some.
template <class Exec, class Vertex, class Offset, class Weight, class Memory>
KORRAL_HOLDS_LAMBDAS void sort_arcs(Exec const& exec,
                                    ArcCandidates<Vertex, Weight> const& candidates,
                                    RowArrays<Vertex, Offset, Weight, Memory>& rows,
                                    bool keep_repeats, Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::unpack";
  Index const vertices = rows.vertices();
  Index const arcs = rows.arcs();
  int const bits = bits_for(vertices - 1);
  auto keys = take_double_buffer<std::uint64_t>(exec, candidates.size(), scratch);
  auto sorted_weights =
      take_double_buffer<Weight>(exec, has_values<Weight> ? candidates.size() : 0, scratch);
  sort_candidates(exec, candidates, bits, keys, sorted_weights, scratch);

  Offset* const offsets = rows.offsets.data();
  Vertex* const neighbors = rows.neighbors.data();
  Weight* const weights = rows.weights.data();
  korral::parallel_for(
      label, exec, 0, vertices, KOKKOS_LAMBDA(Index v) { offsets[v] = static_cast<Offset>(arcs); });
  select_indices(
      label, exec, arcs,
      KOKKOS_LAMBDA(Index k) {
        bool const repeats = keys.current[k] == keys.current[k - (k > 0 ? 1 : 0)];
        return k == 0 || keep_repeats || !repeats;
      },
      KOKKOS_LAMBDA(Index k, Index arc) {
        std::uint64_t const source = keys.current[k] >> bits;
        bool const begins_row = keys.current[k - (k > 0 ? 1 : 0)] >> bits != source || k == 0;
        neighbors[arc] = static_cast<Vertex>(keys.current[k] & low_bits(bits));
        copy_value(weights, arc, sorted_weights.current, k);
        if (begins_row) offsets[source] = static_cast<Offset>(arc);
      },
      offsets + vertices, scratch);
  // An empty row begins where the next does.
  scan_indices<Offset>(
      label, exec, vertices + 1, KOKKOS_LAMBDA(Index k) { return offsets[vertices - k]; }, Min{},
      KOKKOS_LAMBDA(Index k, Offset, Offset least) { offsets[vertices - k] = least; }, scratch);
  rows.shorten(exec, static_cast<Index>(read_back(label, exec, offsets + vertices)));
}

}  // namespace korral::graph::detail
