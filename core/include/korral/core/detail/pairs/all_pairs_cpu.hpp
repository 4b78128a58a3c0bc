// The CPU schedule of all_pairs. Each SIMD lane holds a target and each source is broadcast to all
// of them. Where the pair function can serve both sides at once, mutual_pairs_cpu.hpp does most of
// the work, and this sums what it leaves.
#pragma once

#include <korral/core/detail/pairs/mutual_pairs_cpu.hpp>

namespace korral::detail {

template <class Problem>
class AllPairsCpu {
  using Vectors = SimdArrays<Problem>;
  using Sums = typename Vectors::Sums;
  using Source = typename Problem::Source;
  static constexpr int width = Vectors::width;
  static constexpr int per_thread = Vectors::per_thread;

 public:
  static constexpr int size = per_thread * width;

  AllPairsCpu(Problem const& problem, Source const* sources, Index first_target)
      : problem_(problem),
        sources_(sources),
        first_(first_target),
        targets_(make_array<per_thread>([&](Index v) {
          return Vectors::gather([&](int k) {
            return problem.target(std::min(first_target + v * width + k, problem.targets - 1));
          });
        })) {}

  void add_sources(Index begin, Index end) {
    Index const diagonal = problem_.skip_diagonal ? std::clamp(first_, begin, end) : end;
    Index const past_diagonal = std::clamp(first_ + size, diagonal, end);
    add_range<false>(begin, diagonal);
    add_range<true>(diagonal, past_diagonal);
    add_range<false>(past_diagonal, end);
  }

  template <class Store>
  void finish(Store const& store) const {
    for (int k = 0; k < size && first_ + k < problem_.targets; ++k) {
      store(first_ + k, Vectors::lane(totals_[k / width], k % width));
    }
  }

 private:
  template <bool OnDiagonal>
  [[gnu::flatten]] void add_range(Index begin, Index end) {
    constexpr Index tile = 256;  // Summing tile by tile keeps a long sum accurate.
    for (Index first = begin; first < end; first += tile) {
      auto sums = Vectors::template zeros<per_thread>();
      for (Index j = first; j < std::min(first + tile, end); ++j) {
        auto const source = Vectors::broadcast(sources_[j]);
        auto const terms = make_array<per_thread>([&](Index v) {
          Sums const all = problem_.pair(targets_[v], source);
          return OnDiagonal ? Vectors::without_lane(all, j - first_ - v * width) : all;
        });
        for (int v = 0; v < per_thread; ++v) add_to(sums[v], terms[v]);
      }
      for (int v = 0; v < per_thread; ++v) add_to(totals_[v], sums[v]);
    }
  }

  Problem const& problem_;
  Source const* sources_;
  Index first_;
  Kokkos::Array<typename Vectors::Targets, per_thread> targets_;
  Kokkos::Array<Sums, per_thread> totals_ = Vectors::template zeros<per_thread>();
};

template <class Exec, class Problem, class Store>
void all_pairs_cpu(std::string const& label, Exec const& exec, Problem const& problem,
                   Store const& store, Scratch<Exec> scratch) {
  using Block = AllPairsCpu<Problem>;
  auto* const sources = scratch.template take<typename Problem::Source>(exec, problem.sources);
  backend::for_each_index(label + "::pack", exec, problem.sources,
                          [=](Index j) { sources[j] = problem.source(j); });
  MutualPairsCpu<Problem> mutual{problem, sources};
  if constexpr (SimdArrays<Problem>::is_mutual) mutual.run(label + "::mutual", exec, scratch);

  backend::for_each_chunk(label, exec, ceil_div(problem.targets, Block::size), [=](Index b) {
    Index const first = b * Block::size;
    Block block(problem, sources, first);
    if (first >= mutual.covered()) {
      block.add_sources(0, problem.sources);
      block.finish(store);
      return;
    }
    Index const own_tile = first / mutual.tile * mutual.tile;
    block.add_sources(own_tile, own_tile + mutual.tile);
    block.add_sources(mutual.covered(), problem.sources);
    block.finish([&](Index i, typename Problem::Sum sum) {
      add_to(sum, mutual.sum_of(i));
      store(i, sum);
    });
  });
}

}  // namespace korral::detail
