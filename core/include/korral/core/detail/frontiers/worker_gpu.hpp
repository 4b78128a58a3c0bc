// The GPU schedule of the top-down step. A team takes a tile of the frontier, or one piece of a
// long row, computes a prefix sum of the degrees, and deals the arcs out to its threads. The
// vertices that it finds wait in shared memory, and join the next frontier with one atomic for
// thousands. In a small frontier of short rows, each row simply gets a few threads.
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
    unsigned listed_items;
    Id* frontier_slots;
    Id* deferred_slots;
    typename Team::template ScanStorage<int> lengths;
  };

  KOKKOS_FUNCTION GpuWorker(Team const& team, Shared& shared, int teams)
      : team_(team), shared_(shared), teams_(teams) {}

  KOKKOS_FUNCTION bool is_leader() const { return team_.index() == 0 && team_.rank() == 0; }
  KOKKOS_FUNCTION bool sees_whole_levels() const { return teams_ == 1; }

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
    int const rank = team_.rank();
    int shift = lane_bits_for(count.segments, teams_);
    bool const is_thin = count.pieces == 0 && count.segments <= Index{teams_} * size &&
                         count.items <= count.segments << (shift + 1);
    if (!is_thin) shift = 0;
    int const width = is_thin ? size >> shift : rows_per_tile(count);
    if ((team_.index() - count.pieces) * width >= count.segments) return;
    empty();
    for (Index unit = team_.index(); (unit - count.pieces) * width < count.segments;
         unit += teams_) {
      Index const entry = (unit - count.pieces) * width + (rank >> shift);
      Row row;
      if (unit < count.pieces) {
        if (rank == 0) {
          Piece<Id> const piece = list.pieces[unit];
          row = {piece.segment, list.begin(piece),
                 static_cast<int>(list.end(piece) - list.begin(piece))};
        }
      } else if (rank >> shift < width && entry < count.segments) {
        row = row_of(list, list.entries[entry]);
        if (row.length > list.piece_items) row.length = 0;
      }
      if (is_thin && !team_.any(row.length > turns << shift)) {
        visit_thinly(list, row, shift, visitor);
        break;
      }
      stage(row.owner, row.begin, lane(shift) == 0 ? row.length : 0);
      visit_staged(unit < count.pieces ? 1 : width << shift, visitor, out);
    }
    flush_above(0, out);
  }

 private:
  struct Row {
    Id owner{};
    Index begin = 0;
    int length = 0;  ///< Or more, if it is longer than a piece.
  };

  template <class List>
  KOKKOS_FORCEINLINE_FUNCTION static Row row_of(List const& list, Id owner) {
    Index const begin = list.begin(owner);
    return {owner, begin,
            static_cast<int>(Kokkos::min(list.end(owner) - begin, list.piece_items + 1))};
  }

  /// Each of so many rows can have 2 to the power of this threads.
  KOKKOS_FORCEINLINE_FUNCTION static int lane_bits_for(Index rows, int teams) {
    int shift = size >= 256 ? 5 : 1;
    while (shift > 0 && rows > teams * size >> shift) --shift;
    return shift;
  }

  KOKKOS_FORCEINLINE_FUNCTION int lane(int shift) const {
    return team_.rank() & ((1 << shift) - 1);
  }

  /// A small list is spread thinly, at an item for each thread, since only its latency counts.
  KOKKOS_FORCEINLINE_FUNCTION int rows_per_tile(WorkCount const& count) const {
    auto const items = static_cast<float>(count.items + 1);
    float const share = Kokkos::clamp(items / static_cast<float>(teams_), 1.F * size, 16.F * size);
    return static_cast<int>(
        Kokkos::clamp(share * static_cast<float>(count.segments) / items, 1.F, 1.F * size));
  }

  template <class List, class Visitor>
  KOKKOS_FORCEINLINE_FUNCTION void visit_thinly([[maybe_unused]] List const& list, Row row,
                                                int shift, Visitor visitor) const {
    for ([[maybe_unused]] int hops = 0, followed = 0;; ++hops) {
      for (int k = lane(shift); k < row.length; k += 1 << shift) {
        Id found{};
        Destination to = Destination::none;
        if constexpr (requires { &Visitor::visit_urgently; }) {
          to = visitor.visit_urgently(row.owner, row.begin + k, found);
        } else if (visitor.test(row.owner, row.begin + k)) {
          to = visitor.visit(row.owner, row.begin + k, found);
        }
        keep(to, found);
      }
      if constexpr (TakesHops<Visitor>) {
        if (int const listed = hops < visitor.most_hops ? take_found(list, row, shift) : 0;
            listed > 0) {
          followed += listed;
          if constexpr (!TakesAnyOrder<Visitor>) visitor.next_level();
          continue;
        }
        if (team_.rank() == 0 && hops > 0) visitor.count_hops(hops, followed);
        if constexpr (TakesAnyOrder<Visitor>) admit_found(visitor);
      }
      return;
    }
  }

  /// Makes rows of the vertices that the team has found, if it can visit all in one round. Returns
  /// how many it took.
  template <class List>
  KOKKOS_FORCEINLINE_FUNCTION int take_found(List const& list, Row& row, int& shift) const {
    team_.barrier();
    int const listed = shared_.listed;
    if (listed == 0 || listed > size || shared_.deferred_count > capacity - round) return 0;
    shift = lane_bits_for(listed, 1);
    int const entry = team_.rank() >> shift;
    row = entry < listed ? row_of(list, shared_.found[entry]) : Row{};
    if (team_.any(row.length > turns << shift)) return 0;
    if (team_.rank() == 0) shared_.listed = 0;
    team_.barrier();
    return listed;
  }

  template <class Visitor>
  KOKKOS_FORCEINLINE_FUNCTION void admit_found(Visitor const& visitor) const {
    team_.barrier();
    int const listed = shared_.listed;
    if (listed == 0) return;
    Id held[turns];
    KORRAL_UNROLL(turns)
    for (int k = 0; k < turns; ++k)
      held[k] = shared_.found[Kokkos::min(k * size + team_.rank(), listed - 1)];
    team_.barrier();
    if (team_.rank() == 0) shared_.listed = 0;
    team_.barrier();
    KORRAL_UNROLL(turns)
    for (int k = 0; k < turns; ++k) {
      if (k * size + team_.rank() < listed) keep(enqueue_if(visitor.admits(held[k])), held[k]);
    }
  }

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
        if constexpr (TakesAnyOrder<Visitor>) {
          if (to == Destination::frontier && !visitor.admits(found)) continue;
        }
        keep(to, found);
      }
      flush_above(capacity - round, out);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void empty() const {
    if (team_.rank() != 0) return;
    shared_.listed = shared_.deferred_count = 0;
    shared_.listed_items = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(Destination to, Id found) const {
    if (to == Destination::frontier) {
      shared_.found[Team::fetch_add(&shared_.listed, 1)] = found;
    } else if (to == Destination::deferred) {
      shared_.found[capacity - 1 - Team::fetch_add(&shared_.deferred_count, 1)] = found;
    }
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void flush_above(int limit, Out const& out) const {
    int const rank = team_.rank();
    team_.barrier();
    int const listed = shared_.listed;
    int const deferred_count = shared_.deferred_count;
    if (listed + deferred_count <= limit) return team_.barrier();

    // The last threads have the fewest segments to measure, so they wait for the atomics.
    if (rank == size - 1 && listed > 0)
      shared_.frontier_slots = out.list.entries + add(out.list.count->segments, listed);
    if (rank == size / 2 && deferred_count > 0)
      shared_.deferred_slots = out.deferred.values + add(*out.deferred.size, deferred_count);
    unsigned items = 0;  // Of rows that are no longer than a piece, so they fit.
    for (int k = rank; k < listed; k += size) {
      Index const length = out.list.split_if_long(shared_.found[k]);
      if (length > out.list.piece_items) {
        Kokkos::atomic_add(&out.list.count->items, length);
      } else {
        items += static_cast<unsigned>(length);
      }
    }
    if (items > 0) Team::fetch_add(&shared_.listed_items, items);
    team_.barrier();
    if (rank == 0 && listed > 0) add(out.list.count->items, shared_.listed_items);
    for (int k = rank; k < listed; k += size) shared_.frontier_slots[k] = shared_.found[k];
    for (int k = rank; k < deferred_count; k += size) {
      shared_.deferred_slots[k] = shared_.found[capacity - 1 - k];
    }
    empty();
    team_.barrier();
  }

  /// A team that works alone needs no atomic.
  KOKKOS_FORCEINLINE_FUNCTION Index add(Index& counter, Index amount) const {
    return teams_ == 1 ? (counter += amount) - amount : Kokkos::atomic_fetch_add(&counter, amount);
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
