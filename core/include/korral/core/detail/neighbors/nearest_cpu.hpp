// The CPU schedule of find_nearest. Candidates are appended to a buffer, which is sorted and cut
// back to k when it has grown. The sort counts, in SIMD vectors, how many candidates are nearer
// than each. Unlike a heap, it has no branch for the processor to mispredict.
#pragma once

#include <algorithm>
#include <bit>

#include <korral/core/detail/neighbors/nearest_common.hpp>
#include <korral/core/detail/neighbors/search_cpu.hpp>

namespace korral::detail {

template <class T, class Exec>
struct NearestInBuffer {
  static constexpr bool seeks_nearest = true;
  static constexpr int capacity = 2 * most_nearest + 2 * fanout;
  static constexpr int block = 32;  ///< How many are ranked at once.
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  struct State {
    Candidate<T> last;  ///< The k-th, when the buffer was last cut.
    int count;
    int limit;
    T distances[capacity];
    std::int32_t indices[capacity];
  };

  NearestTable<T, Exec> table;
  Metric<T> metric;
  PointStoreFor<T, Exec> points;

  void start(State& state, Query<T> const& /*query*/) const {
    state.last = Candidate<T>::none();
    state.count = 0;
    state.limit = table.k;
  }

  T reach(State const& state) const { return state.last.distance_squared; }

  bool enters(State const& state, Query<T> const& /*query*/, NodePlace /*place*/,
              TreeNode<T> const& node, T gap) const {
    return may_improve_on(state.last, node, gap);
  }

  void visit_hits(State& state, Query<T> const& query, Hits hits) const {
    int count = state.count;
    for (; hits.bits != 0; ++count) {
      IndexedPoint<T> const point = points[hits.first + pop_lowest(hits.bits)];
      state.distances[count] = metric.distance_squared(query.position, point.position);
      state.indices[count] = point.index;
    }
    state.count = count;
    if (count < state.limit) return;
    Candidate<T> sorted[capacity];
    sort(state, sorted);
    for (int s = 0; s < table.k; ++s) {
      state.distances[s] = sorted[s].distance_squared;
      state.indices[s] = sorted[s].index;
    }
    state.last = sorted[table.k - 1];
    state.count = table.k;
    state.limit = table.k + (table.k + 1) / 2;
  }

  void finish(State& state, Query<T> const& query) const {
    Candidate<T> sorted[capacity];
    sort(state, sorted);
    auto const row = table.row(query.slot);
    for (int s = 0; s < table.k; ++s) row[s] = s < state.count ? sorted[s] : Candidate<T>::none();
  }

  [[gnu::noinline]] static void sort(State& state, Candidate<T>* sorted) {
    int const count = state.count;
    std::fill_n(state.distances + count, block, Candidate<T>::none().distance_squared);
    std::fill_n(state.indices + count, block, no_neighbor);
    // Distances order as their bits do, and the 1 that a lower index adds decides only a tie.
    auto const is_before = [&](int a, int b) {
      return std::bit_cast<Bits>(state.distances[a]) <
             std::bit_cast<Bits>(state.distances[b]) + (state.indices[a] < state.indices[b]);
    };
    for (int first = 0; first < count; first += block) {
      Bits ranks[block];
      for (int c = 0; c < block; ++c) ranks[c] = is_before(0, first + c);
      for (int s = 1; s < count; ++s) {
        for (int c = 0; c < block; ++c) ranks[c] += is_before(s, first + c);
      }
      for (int c = first; c < std::min(first + block, count); ++c)
        sorted[ranks[c - first]] = {state.indices[c], state.distances[c]};
    }
  }
};

}  // namespace korral::detail
