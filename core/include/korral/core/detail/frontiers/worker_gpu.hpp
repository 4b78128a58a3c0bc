// The GPU schedule of the top-down step. A team takes a tile of the frontier, or one piece of a
// long row, computes a prefix sum of the degrees, and deals the arcs out to its threads. The
// vertices that it finds wait in shared memory, and join the next frontier with one atomic for
// thousands.
// Merrill, Garland and Grimshaw, "Scalable GPU graph traversal", 2012.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/frontiers/work_list.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

template <class Exec, class Id>
class GpuWorker {
  using Team = backend::Team<Exec>;
  static constexpr int size = Team::size;
  static constexpr int turns = 4;  // The items that a thread visits between barriers.
  static constexpr int round = turns * size;
  static constexpr int capacity = 2 * round;

 public:
  struct Shared {
    Id found[capacity];  ///< The frontier's from the front, and the deferred from the back.
    Id owners[size];
    Index shifts[size];  ///< From an item's place in the tile to its number.
    int ends[size];
    int listed;
    int deferred_count;
    Id* frontier_slots;
    Id* deferred_slots;
    typename Team::template ScanStorage<int> lengths;
    typename Team::template ScanStorage<Index> items;
  };

  KOKKOS_FUNCTION GpuWorker(Team const& team, Shared& shared, int teams)
      : team_(team), shared_(shared), teams_(teams) {}

  KOKKOS_FUNCTION bool is_leader() const { return team_.index() == 0 && team_.rank() == 0; }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index count, Body const& body) const {
    for (Index i = team_.index() * size + team_.rank(); i < count; i += teams_ * size) body(i);
  }

  template <class Choose, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void filter(Index count, Choose const& route, Out const& out) const {
    int const tile = count > Index{teams_} * size ? round : size;
    if (team_.index() * tile >= count) return;
    empty();
    team_.barrier();
    for (Index first = team_.index() * tile; first < count; first += teams_ * tile) {
      for (Index i = first + team_.rank(); i < Kokkos::min(first + tile, count); i += size) {
        Id found{};
        Destination const to = route(i, found);
        keep(to, found);
      }
      flush_above(capacity - round, out);
    }
    flush_above(0, out);
  }

  template <class List, class Visitor, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void expand(List const& list, WorkCount const& count,
                                          Visitor const& visitor, Out const& out) const {
    // A small list is spread thinly, at an item for each thread, since only its latency counts.
    auto const items = static_cast<float>(count.items + 1);
    float const share = Kokkos::clamp(items / static_cast<float>(teams_), 1.F * size, 16.F * size);
    auto const width = static_cast<int>(
        Kokkos::clamp(share * static_cast<float>(count.segments) / items, 1.F, 1.F * size));
    int const rank = team_.rank();
    if ((team_.index() - count.pieces) * width >= count.segments) return;
    empty();
    for (Index unit = team_.index(); (unit - count.pieces) * width < count.segments;
         unit += teams_) {
      Index const entry = (unit - count.pieces) * width + rank;
      Id owner{};
      Index begin = 0;
      Index length = 0;
      if (unit < count.pieces) {
        if (rank == 0) {
          Piece<Id> const piece = list.pieces[unit];
          owner = piece.segment;
          begin = list.begin(piece);
          length = list.end(piece) - begin;
        }
      } else if (rank < width && entry < count.segments) {
        owner = list.entries[entry];
        begin = list.begin(owner);
        length = list.end(owner) - begin;
        if (length > list.piece_items) length = 0;
      }
      stage(owner, begin, static_cast<int>(length));
      visit_staged(unit < count.pieces ? 1 : width, visitor, out);
    }
    flush_above(0, out);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void stage(Id owner, Index begin, int length) const {
    int const rank = team_.rank();
    int const scanned = team_.exclusive_scan(length, Plus{}, shared_.lengths);
    int const before = rank == 0 ? 0 : scanned;
    shared_.owners[rank] = owner;
    shared_.shifts[rank] = begin - before;
    shared_.ends[rank] = before + length;
    team_.barrier();
  }

  template <class Visitor, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void visit_staged(int width, Visitor const& visitor,
                                                Out const& out) const {
    int const total = shared_.ends[size - 1];
    for (int first = 0; first < total; first += round) {
      for (int place = first + team_.rank(); place < Kokkos::min(first + round, total);
           place += size) {
        int const s =
            partition_point(0, width - 1, [&](int k) { return shared_.ends[k] <= place; });
        Id const owner = shared_.owners[s];
        Index const item = shared_.shifts[s] + place;
        if (!visitor.test(owner, item)) continue;
        Id found{};
        Destination const to = visitor.visit(owner, item, found);
        keep(to, found);
      }
      flush_above(capacity - round, out);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void empty() const {
    if (team_.rank() == 0) shared_.listed = shared_.deferred_count = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(Destination to, Id found) const {
    if (to == Destination::frontier) {
      shared_.found[Kokkos::atomic_fetch_add(&shared_.listed, 1)] = found;
    } else if (to == Destination::deferred) {
      shared_.found[capacity - 1 - Kokkos::atomic_fetch_add(&shared_.deferred_count, 1)] = found;
    }
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void flush_above(int limit, Out const& out) const {
    int const rank = team_.rank();
    team_.barrier();
    int const listed = shared_.listed;
    int const deferred_count = shared_.deferred_count;
    team_.barrier();
    if (listed + deferred_count <= limit) return;

    // The last threads have the fewest segments to measure, so they wait for the atomics.
    if (rank == size - 1 && listed > 0)
      shared_.frontier_slots = out.list.appender().reserve(listed);
    if (rank == size / 2 && deferred_count > 0)
      shared_.deferred_slots = out.deferred.reserve(deferred_count);
    Index items = 0;
    for (int k = rank; k < listed; k += size) items += out.list.split_if_long(shared_.found[k]);
    Index const others = team_.exclusive_scan(items, Plus{}, shared_.items);
    if (rank == size - 1) Kokkos::atomic_add(&out.list.count->items, others + items);
    for (int k = rank; k < listed; k += size) shared_.frontier_slots[k] = shared_.found[k];
    for (int k = rank; k < deferred_count; k += size) {
      shared_.deferred_slots[k] = shared_.found[capacity - 1 - k];
    }
    empty();
    team_.barrier();
  }

  Team const& team_;
  Shared& shared_;
  int teams_;
};

template <class Id, class Exec, class Body>
struct WorkerKernelGpu {
  using Worker = GpuWorker<Exec, Id>;

  Body body;
  int teams;

  KOKKOS_FUNCTION void operator()(backend::Team<Exec> const& team,
                                  typename Worker::Shared& shared) const {
    body(Worker(team, shared, teams));
  }
};

}  // namespace korral::detail
