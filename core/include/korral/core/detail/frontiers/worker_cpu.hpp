// The CPU schedule of the top-down step. A thread first tests a block of arcs, then prefetches for
// those that passed, and only then visits them, since an atomic waits for every store before it.
#pragma once

#include <algorithm>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/frontiers/work_list.hpp>
#include <korral/core/detail/support/flag_block.hpp>

namespace korral::detail {

template <class Id>
class CpuWorker {
 public:
  CpuWorker(Index chunk, Index chunks) : chunk_(chunk), chunks_(chunks) {}

  bool is_leader() const { return chunk_ == 0; }
  static bool sees_whole_levels() { return false; }

  template <class Body>
  void for_each(Index count, Body const& body) const {
    for (Index i = first_of(count), end = end_of(count); i < end; ++i) body(i);
  }

  template <class Choose, class Out>
  void filter(Index count, Choose const route, Out const& out) const {
    Batch batch(out, [](Id) { return true; });
    for (Index first = first_of(count), end = end_of(count); first < end; first += block) {
      batch.take(std::min(block, end - first),
                 [&](Index k, Id& found) { return route(first + k, found); });
    }
    batch.flush();
  }

  template <class List, class Visitor, class Out>
  void expand(List const list, WorkCount const& count, Visitor const visitor,
              Out const& out) const {
    auto const admits = [&]([[maybe_unused]] Id found) {
      if constexpr (TakesAnyOrder<Visitor>) {
        return visitor.admits(found);
      } else {
        return true;
      }
    };
    Batch batch(out, admits);
    Id owners[block];
    Index items[block];
    FlagBlock<block> wanted;
    Index tested = 0;
    auto const take_wanted = [&] {
      Index places[block];
      Index kept = 0;
      for (Index k = 0; k < tested; ++k) wanted.flags[k] = visitor.test(owners[k], items[k]);
      wanted.for_each_set(std::exchange(tested, 0), [&](Index k) {
        places[kept++] = k;
        visitor.prefetch_visit(owners[k], items[k]);
      });
      batch.take(kept, [&](Index k, Id& found) {
        return visitor.visit(owners[places[k]], items[places[k]], found);
      });
    };
    auto const walk = [&](Id owner, Index item, Index end) {
      while (item < end) {
        Index k = tested;
        for (Index const stop = std::min(end, item + block - k); item < stop; ++item, ++k) {
          owners[k] = owner;
          items[k] = item;
          if constexpr (requires { visitor.prefetch_test(item); }) visitor.prefetch_test(item);
        }
        tested = k;
        if (tested == block) take_wanted();
      }
    };

    // A long row is left to its pieces.
    auto const walk_rows = [&](Id const* entries, Index first, Index end, bool has_pieces) {
      constexpr Index ahead = 6;
      for (Index e = first; e < end; ++e) {
        backend::prefetch(list.offsets + entries[std::min(e + 2 * ahead, end - 1)]);
        Id const soon = entries[std::min(e + ahead, end - 1)];
        visitor.prefetch(soon, list.begin(soon));
        Id const s = entries[e];
        if (list.end(s) - list.begin(s) <= list.piece_items) {
          walk(s, list.begin(s), list.end(s));
        } else if (!has_pieces && admits(s)) {
          out.list.push(s);
        }
      }
    };

    walk_rows(list.entries, first_of(count.segments), end_of(count.segments), true);
    for (Index p = first_of(count.pieces), end = end_of(count.pieces); p < end; ++p) {
      walk(list.pieces[p].segment, list.begin(list.pieces[p]), list.end(list.pieces[p]));
    }
    take_wanted();
    if constexpr (TakesAnyOrder<Visitor>) {
      constexpr Index few = 1024;
      Id found[few];
      int hops = 0;
      Index followed = 0;
      for (Index size = 0; hops < visitor.most_hops && (size = batch.take_back(found, few)) > 0;
           ++hops) {
        walk_rows(found, 0, size, false);
        take_wanted();
        followed += size;
      }
      if (hops > 0) visitor.count_hops(hops, followed);
    }
    batch.flush();
  }

 private:
  static constexpr Index block = 256;

  template <class Out, class Admits>
  class Batch {
   public:
    Batch(Out const& out, Admits const& admits) : out_(out), admits_(admits) {}

    /// Keeps what route(k, found) finds, for up to a block of k.
    template <class Choose>
    void take(Index count, Choose const& route) {
      Id found[block];
      for (Index k = 0; k < count; ++k) {
        found[k] = {};
        Destination const to = route(k, found[k]);
        to_list_.flags[k] = to == Destination::frontier;
        to_deferred_.flags[k] = to == Destination::deferred;
      }
      Index listed = listed_;
      Index deferred_count = deferred_count_;
      to_list_.for_each_set(count, [&](Index k) { for_list_[listed++] = found[k]; });
      to_deferred_.for_each_set(count,
                                [&](Index k) { for_deferred_[deferred_count++] = found[k]; });
      listed_ = listed;
      deferred_count_ = deferred_count;
      if (std::max(listed, deferred_count) > capacity - block) flush();
    }

    /// Hands over the vertices that wait for the frontier, unless they are more than `most`.
    Index take_back(Id* found, Index most) {
      if (listed_ > most) return 0;
      std::copy_n(for_list_, listed_, found);
      return std::exchange(listed_, 0);
    }

    void flush() {
      listed_ = std::remove_if(for_list_, for_list_ + listed_, [&](Id s) { return !admits_(s); }) -
                for_list_;
      if (listed_ > 0) {
        Index items = 0;
        for (Index k = 0; k < listed_; ++k) items += out_.list.split_if_long(for_list_[k]);
        Kokkos::atomic_add(&out_.list.count->items, items);
        std::copy_n(for_list_, listed_, out_.list.appender().reserve(listed_));
      }
      if (deferred_count_ > 0)
        std::copy_n(for_deferred_, deferred_count_, out_.deferred.reserve(deferred_count_));
      listed_ = deferred_count_ = 0;
    }

   private:
    static constexpr Index capacity = 4096;

    Out const& out_;
    Admits admits_;
    Index listed_ = 0;
    Index deferred_count_ = 0;
    FlagBlock<block> to_list_;
    FlagBlock<block> to_deferred_;
    Id for_list_[capacity];
    Id for_deferred_[capacity];
  };

  Index first_of(Index count) const { return chunks_ == 1 ? 0 : count * chunk_ / chunks_; }
  Index end_of(Index count) const { return chunks_ == 1 ? count : count * (chunk_ + 1) / chunks_; }

  Index chunk_;
  Index chunks_;
};

/// Into how many chunks a CPU cuts this much work: one for each thread that it keeps busy, or
/// several.
template <class Exec>
Index cpu_chunk_count(Exec const& exec, Index items) {
  constexpr Index items_in_a_chunk = 1 << 14;
  constexpr Index light_items_in_one = 12;  // Each is a scattered access.
  Index const threads = backend::worker_count(exec, light_items_in_one * items);
  return threads == 1 ? 1 : threads * std::clamp<Index>(items / threads / items_in_a_chunk, 1, 64);
}

/// For a `body` that refers to its caller's local variables.
template <class Exec, class Body>
void for_each_chunk_and_wait(std::string const& label, Exec const& exec, Index count,
                             Body const& body) {
  static_assert(backend::Traits<Exec>::launches_synchronously,
                "korral: graph traversals on a CPU need launches that wait for their kernels; for "
                "HPX, build Kokkos with Kokkos_ENABLE_IMPL_HPX_ASYNC_DISPATCH=OFF");
  backend::for_each_chunk(label, exec, count, body);
}

}  // namespace korral::detail
