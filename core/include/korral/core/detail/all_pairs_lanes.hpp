// The CPU schedule of all_pairs. Each SIMD lane holds a target and each source is broadcast to all
// of them, so a target's sum runs in source order whatever the vector width or thread count.
#pragma once

#include <utility>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/arithmetic.hpp>
#include <korral/core/detail/pair_problem.hpp>
#include <korral/core/lanes.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

/// The array {value_of(0), ..., value_of(N - 1)}.
template <std::size_t N, class ValueOf>
auto make_array(ValueOf const& value_of) {
  return [&]<std::size_t... C>(std::index_sequence<C...>) {
    return Kokkos::Array<decltype(value_of(0)), N>{value_of(C)...};
  }(std::make_index_sequence<N>{});
}

template <class Problem>
class AllPairsInLanes {
  using Real = typename Problem::Real;
  using Source = typename Problem::Source;
  static constexpr std::size_t target_size = Problem::Target::size();
  static constexpr std::size_t source_size = Source::size();
  static constexpr std::size_t sum_size = Problem::Sum::size();

  // A pair function that takes only plain numbers still works, one lane at a time.
  using Wide = backend::Lanes<Real>;
  using Lanes =
      std::conditional_t<std::is_invocable_v<decltype(Problem::pair) const&,
                                             Kokkos::Array<Wide, target_size> const&,
                                             Kokkos::Array<Wide, source_size> const&>,
                         Wide, Real>;
  using Targets = Kokkos::Array<Lanes, target_size>;
  using Sums = Kokkos::Array<Lanes, sum_size>;
  static constexpr int width = backend::lane_count<Lanes>();

 public:
  /// Two vectors of targets give the processor independent chains of instructions.
  static constexpr int block = 2 * width;

  AllPairsInLanes(Problem const& problem, Source const* sources, Index first_target)
      : problem_(problem),
        sources_(sources),
        first_(first_target),
        low_(load_targets(first_target)),
        high_(load_targets(first_target + width)) {}

  template <class Store>
  void run(Store const& store) {
    Index const count = problem_.sources;
    Index const diagonal = problem_.skip_diagonal ? std::min(first_, count) : count;
    Index const past_diagonal = std::min(diagonal + block, count);
    add_sources<false>(0, diagonal);
    add_sources<true>(diagonal, past_diagonal);
    add_sources<false>(past_diagonal, count);
    for (int k = 0; k < block && first_ + k < problem_.targets; ++k) {
      Sums const& sums = k < width ? low_total_ : high_total_;
      store(first_ + k, make_array<sum_size>(
                            [&](std::size_t c) { return backend::lane_of(sums[c], k % width); }));
    }
  }

 private:
  static Sums zeros() {
    return make_array<sum_size>([](std::size_t) { return Lanes(Real(0)); });
  }

  Targets load_targets(Index first) const {
    typename Problem::Target loaded[width];
    for (int k = 0; k < width; ++k) {
      loaded[k] = problem_.target(std::min(first + k, problem_.targets - 1));
    }
    return make_array<target_size>([&](std::size_t c) {
      return backend::make_lanes<Lanes>([&](int k) { return loaded[k][c]; });
    });
  }

  static Sums without_lane(Sums const& terms, Index lane) {
    auto const keep =
        backend::make_lanes<Lanes>([&](int k) { return Real(k == lane ? 0 : 1); }) > Lanes(Real(0));
    return make_array<sum_size>(
        [&](std::size_t c) { return korral::select(keep, terms[c], Lanes(Real(0))); });
  }

  template <bool OnDiagonal>
  [[gnu::flatten]] void add_sources(Index begin, Index end) {
    constexpr Index tile = 256;  // Summing tile by tile keeps a long sum accurate.
    for (Index first = begin; first < end; first += tile) {
      Sums low = zeros();
      Sums high = zeros();
      for (Index j = first; j < std::min(first + tile, end); ++j) {
        auto const source =
            make_array<source_size>([&](std::size_t c) { return Lanes(sources_[j][c]); });
        if constexpr (OnDiagonal) {
          add_to(low, without_lane(problem_.pair(low_, source), j - first_));
          add_to(high, without_lane(problem_.pair(high_, source), j - first_ - width));
        } else {
          add_to(low, problem_.pair(low_, source));
          add_to(high, problem_.pair(high_, source));
        }
      }
      add_to(low_total_, low);
      add_to(high_total_, high);
    }
  }

  Problem const& problem_;
  Source const* sources_;
  Index first_;
  Targets low_;
  Targets high_;
  Sums low_total_ = zeros();
  Sums high_total_ = zeros();
};

template <class Exec, class Problem, class Store>
void all_pairs_in_lanes(std::string const& label, Exec const& exec, Problem const& problem,
                        Store const& store, Scratch<Exec> scratch) {
  using Block = AllPairsInLanes<Problem>;
  auto* const sources = scratch.template take<typename Problem::Source>(exec, problem.sources);
  backend::for_each_index(label + "::pack", exec, problem.sources,
                          [=](Index j) { sources[j] = problem.source(j); });
  backend::for_each_chunk(label, exec, ceil_div(problem.targets, Block::block),
                          [=](Index b) { Block(problem, sources, b * Block::block).run(store); });
}

}  // namespace korral::detail
