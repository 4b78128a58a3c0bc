// Histograms. `counts` has an entry for each bin, and is overwritten. A sample that is NaN or falls
// in no bin is left out. Neither form fences.
#pragma once

#include <cmath>

#include <korral/core/transform.hpp>
#include <korral/core/workspace.hpp>

namespace korral {

/// Bins of equal width that cover [lower, upper).
struct EvenBins {
  double lower;
  double upper;
};

namespace detail {

/// Each team or thread counts its share in a table of its own, and adds that to the totals at the
/// end. With many bins few samples meet, so they go straight to the totals.
template <class Exec, class Bins>
struct CountBins {
  static constexpr Index private_bins = 4096;
  struct Shared {
    std::uint32_t counts[private_bins];
  };

  Bins samples;
  Index bins;
  Index shares;
  Index* totals;

  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void count(Index share, Index lane, Index lanes,
                                         Add const& add) const {
    Index const end = part_begin(samples.size(), shares, share + 1);
    KORRAL_UNROLL(4)
    for (Index i = part_begin(samples.size(), shares, share) + lane; i < end; i += lanes) {
      auto const bin =
          static_cast<Index>(samples[i]);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
      if (bin < 0 || bin >= bins) continue;
      if (bins <= private_bins) {
        add(bin);
      } else {
        Kokkos::atomic_add(totals + bin, Index{1});
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush(Shared const& table, Index lane, Index lanes) const {
    for (Index bin = lane; bins <= private_bins && bin < bins; bin += lanes) {
      if (table.counts[bin] != 0) Kokkos::atomic_add(totals + bin, Index{table.counts[bin]});
    }
  }

  KOKKOS_FUNCTION void operator()(backend::Team<Exec> const& team, Shared& table) const {
    constexpr Index lanes = backend::Traits<Exec>::team_size;
    for (Index bin = team.rank(); bin < private_bins && bin < bins; bin += lanes)
      table.counts[bin] = 0;
    team.barrier();
    count(team.index(), team.rank(), lanes,
          [&](Index bin) { Kokkos::atomic_add(table.counts + bin, 1U); });
    team.barrier();
    flush(table, team.rank(), lanes);
  }

  KOKKOS_FUNCTION void operator()(Index share) const {
    Shared table{};
    count(share, 0, 1, [&](Index bin) { ++table.counts[bin]; });
    flush(table, 0, 1);
  }
};

template <class Samples>
struct AreBinNumbers {
  static constexpr bool value = std::is_integral_v<ValueOf<Samples>>;
  static_assert(
      value,
      "korral::histogram: samples that aren't integers need bins, such as korral::EvenBins{0, 1}");
};

struct FindEvenBin {
  EvenBins range;
  Index bins;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Index operator()(T const& sample) const {
    auto const x = static_cast<double>(sample);
    if (!(x >= range.lower && x < range.upper)) return -1;
    // Multiplying first keeps whole-numbered edges exact.
    double const place =
        (x - range.lower) * static_cast<double>(bins) / (range.upper - range.lower);
    return Kokkos::min(static_cast<Index>(place), bins - 1);
  }
};

}  // namespace detail

/// counts[b] is the number of samples that equal the integer b.
template <class Exec, class Samples, class Counts>
void histogram(Exec const& exec, Samples const& samples, Counts const& counts,
               OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Samples>,
                                detail::OutputSequence<Exec, Counts>,
                                detail::AreBinNumbers<Samples>>) {
    std::string const name = "korral::core::histogram";
    auto const in = detail::leading_input<Exec>(name, samples);
    auto const out = detail::output<Exec>(name, detail::leading_input<Exec>(name, counts));
    auto* const buffer = workspace.template take<Index>(exec, out.size());
    auto const totals = detail::as_sequence(Kokkos::View<Index*, typename Exec::memory_space>(
        buffer, static_cast<std::size_t>(out.size())));
    detail::copy_items(name + "::clear", exec, out.size(), constant(Index{0}), totals);

    using Kernel = detail::CountBins<Exec, detail::SequenceOf<Samples>>;
    Index const fewest_shares = (in.size() >> 31) + 1;  // So that no private count overflows.
    if constexpr (backend::uses_teams<Exec>) {
      Index const shares =
          std::max(fewest_shares, std::min(in.size() / 4096, backend::resident_teams(exec)));
      backend::for_each_team<typename Kernel::Shared>(name + "::count", exec, shares,
                                                      Kernel{in, out.size(), shares, buffer});
    } else {
      Index const shares = std::max(fewest_shares, backend::worker_count(exec, in.size()));
      backend::for_each_chunk(name + "::count", exec, shares,
                              Kernel{in, out.size(), shares, buffer});
    }
    detail::copy_items(name + "::store", exec, out.size(), totals, out);
  }
}

/// counts[b] is the number of samples in the b-th of as many even bins as `counts` has entries.
template <class Exec, class Samples, class Counts>
void histogram(Exec const& exec, Samples const& samples, Counts const& counts,
               EvenBins const& range, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Samples>,
                                detail::OutputSequence<Exec, Counts>>) {
    Index const bins = detail::as_sequence(counts).size();
    if (!(range.lower < range.upper) ||
        !std::isfinite((range.upper - range.lower) * static_cast<double>(bins))) {
      detail::fail("korral::core::histogram", "[", range.lower, ", ", range.upper,
                   ") is not a finite range");
    }
    korral::histogram(exec, transformed(samples, detail::FindEvenBin{range, bins}), counts,
                      workspace);
  }
}

KORRAL_IMPL_USAGE(histogram, "histogram(exec, samples, counts[, EvenBins{lower, upper}])");

}  // namespace korral
