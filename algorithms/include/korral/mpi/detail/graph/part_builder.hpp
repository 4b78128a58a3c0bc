// Assembles one rank's CSR rows, ghosts and halo from the arcs that it receives.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/mpi/detail/graph/deliver_arcs.hpp>

namespace korral::mpi::detail {

using graph::detail::clear_offsets;
using graph::detail::RowArrays;

template <class Exec>
class PartBuilder {
 public:
  using Memory = typename Exec::memory_space;
  using Rows = RowArrays<std::int32_t, std::int64_t, NoValue, Memory>;

  PartBuilder(Exec const& exec, Communicator const& ranks, GraphPart<Memory>& part)
      : exec_(exec), ranks_(ranks), part_(part) {}

  // These are public because a GPU compiler allows kernels only in public functions.

  Rows empty_rows() const {
    Rows rows{
        allocate<decltype(Rows::offsets)>(label("offsets"), exec_, part_.owned() + 1), {}, {}};
    clear_offsets(label("clear"), exec_, part_.owned(), rows.offsets.data());
    return rows;
  }

  /// A row's end holds its length, then its beginning, and is pushed on as the row is filled.
  KORRAL_HOLDS_LAMBDAS void count(Rows const& rows, SentArc const* arcs, Index size) const {
    Index const first = part_.starts[part_.rank];
    counting_sort(
        label("count"), exec_, size, rows.offsets.data() + 1,
        KOKKOS_LAMBDA(Index k) { return arcs[k].from - first; }, PlaceNothing{});
  }

  KORRAL_HOLDS_LAMBDAS void add_ghosts(SentArc const* arcs, Index size, Scratch<Exec> scratch) {
    LocalNumbers const local = part_.numbers();
    auto const known = static_cast<Index>(part_.ghosts.size());
    auto const none = static_cast<std::uint64_t>(part_.starts.back());
    auto keys = take_double_buffer<std::uint64_t>(exec_, known + size, scratch);
    backend::for_each_index(
        label("ghosts"), exec_, known + size, KOKKOS_LAMBDA(Index k) {
          Index const v = k < known ? local.ghosts[k] : arcs[k - known].to;
          bool const is_owned = v >= local.first_vertex && v < local.first_vertex + local.owned;
          keys.current[k] = is_owned ? none : static_cast<std::uint64_t>(v);
        });
    radix_sort(label("ghosts"), exec_, known + size, {0, bits_for(none)}, scratch, keys);
    auto* const distinct = reinterpret_cast<Index*>(keys.spare);
    Index const found = select_indices(
        label("ghosts"), exec_, known + size,
        KOKKOS_LAMBDA(Index k) {
          return keys.current[k] != none && (k == 0 || keys.current[k] != keys.current[k - 1]);
        },
        KOKKOS_LAMBDA(Index k, Index g) { distinct[g] = static_cast<Index>(keys.current[k]); },
        scratch);
    part_.ghosts = {};
    part_.ghosts = allocate<decltype(part_.ghosts)>(label("ghosts"), exec_, found);
    copy_values(exec_, part_.ghosts.data(), distinct, found);
  }

  /// Pads each owner's ghosts with its last, and tells the owners.
  KORRAL_HOLDS_LAMBDAS void set_up_halo(Scratch<Exec> scratch) {
    auto const distinct = part_.ghosts;
    auto const tight = count_below(exec_, distinct.data(), static_cast<Index>(distinct.size()),
                                   part_.starts, scratch);
    std::vector<Index> padded{0};
    for (int r = 0; r < ranks_.size(); ++r)
      padded.push_back(padded[r] +
                       ceil_div(tight[r + 1] - tight[r], ghost_alignment) * ghost_alignment);
    if (part_.first_ghost() + padded.back() > std::numeric_limits<std::int32_t>::max()) {
      fail("korral::mpi::from_edges", "a rank would have ", part_.owned(), " vertices and ",
           padded.back(), " ghosts, but takes fewer than 2^31 in all; use more ranks");
    }
    auto const ghosts = allocate<decltype(part_.ghosts)>(label("ghosts"), exec_, padded.back());
    OwnerOf const owner_of{upload(exec_, padded, scratch), ranks_.size()};
    Index const* const firsts = upload(exec_, tight, scratch);
    backend::for_each_index(
        label("ghosts"), exec_, padded.back(), KOKKOS_LAMBDA(Index g) {
          int const r = owner_of(g);
          ghosts(g) = distinct(Kokkos::min(firsts[r] + g - owner_of.starts[r], firsts[r + 1] - 1));
        });
    part_.ghosts = ghosts;
    part_.routing = Routing(ranks_, padded).reversed();
    Index const* const starts = upload(exec_, part_.starts, scratch);
    std::int32_t const* const halo_sends = send_items<std::int32_t>(
        exec_, ranks_, part_.routing.reversed(),
        KOKKOS_LAMBDA(Index g) {
          return static_cast<std::int32_t>(ghosts(g) - starts[owner_of(g)]);
        },
        scratch);
    part_.halo_sends =
        allocate<decltype(part_.halo_sends)>(label("wanted"), exec_, part_.routing.sent());
    copy_values(exec_, part_.halo_sends.data(), halo_sends, part_.routing.sent());
  }

  /// Returns the number of arcs.
  KORRAL_HOLDS_LAMBDAS Index allocate_arcs(Rows& rows, Scratch<Exec> scratch) const {
    std::int64_t* const ends = rows.offsets.data() + 1;
    Index const arcs = korral::transform_reduce(label("count"), exec_, 0, part_.owned(),
                                                ReadArray<std::int64_t>{ends}, scratch);
    scan_indices<std::int64_t>(
        label("offsets"), exec_, part_.owned(), ReadArray<std::int64_t>{ends}, Plus{},
        KOKKOS_LAMBDA(Index v, std::int64_t before, std::int64_t) { ends[v] = before; }, scratch);
    rows.neighbors = allocate<decltype(Rows::neighbors)>(label("neighbors"), exec_, arcs);
    return arcs;
  }

  /// Where the ghosts of each stretch of 2^shift vertices begin, so that a search takes few steps.
  struct GhostIndex {
    int shift;
    std::int32_t const* firsts;
  };

  KORRAL_HOLDS_LAMBDAS GhostIndex index_ghosts(Scratch<Exec>& scratch) const {
    auto const size = static_cast<std::int32_t>(part_.ghosts.size());
    Index const* const ghosts = part_.ghosts.data();
    int const shift = bits_for(part_.starts.back() / (size / 4 + 1));
    Index const stretches = (part_.starts.back() >> shift) + 2;
    auto* const firsts = scratch.template take<std::int32_t>(exec_, stretches);
    backend::for_each_index(
        label("index"), exec_, stretches, KOKKOS_LAMBDA(Index s) {
          firsts[s] = partition_point(0, size, [&](int g) { return ghosts[g] >> shift < s; });
        });
    return {shift, firsts};
  }

  struct Place {
    SentArc const* arcs;
    LocalNumbers local;
    GhostIndex index;
    std::int32_t* neighbors;

    void prefetch(Index place) const { backend::prefetch(neighbors + place); }

    KOKKOS_FUNCTION void operator()(Index k, Index place) const {
      Index const v = arcs[k].to;
      Index number = v - local.first_vertex;
      if (number < 0 || number >= local.owned) {
        std::int32_t const* const stretch = index.firsts + (v >> index.shift);
        number = local.first_ghost + partition_point(stretch[0], stretch[1],
                                                     [&](int g) { return local.ghosts[g] < v; });
      }
      neighbors[place] = static_cast<std::int32_t>(number);
    }
  };

  KORRAL_HOLDS_LAMBDAS void place(Rows const& rows, GhostIndex const& index, SentArc const* arcs,
                                  Index size) const {
    Index const first = part_.starts[part_.rank];
    counting_sort(
        label("place"), exec_, size, rows.offsets.data() + 1,
        KOKKOS_LAMBDA(Index k) { return arcs[k].from - first; },
        Place{arcs, part_.numbers(), index, rows.neighbors.data()});
  }

 private:
  static std::string label(char const* phase) {
    return std::string("korral::mpi::from_edges::") + phase;
  }

  Exec const& exec_;
  Communicator const& ranks_;
  GraphPart<Memory>& part_;
};

}  // namespace korral::mpi::detail
