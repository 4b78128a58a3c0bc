// The GPU schedule of sum_by_key. A team keeps its table in shared memory, and adds with atomics.
#pragma once

#include <korral/core/detail/hash_reduction/sum_by_key_common.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/support/bitmap.hpp>

namespace korral::detail {

inline constexpr int dense_team_slots = 1024;

/// Each sum is two words, since shared memory has a native atomic only for 32 bits.
template <int Slots>
struct TeamTotals {
  std::uint32_t words[7][Slots];

  template <class Team>
  KOKKOS_FUNCTION void clear(Team const& team, int slots) {
    for (int slot = team.rank(); slot < slots; slot += Team::size) {
      for (auto& row : words) row[slot] = 0;
    }
    team.barrier();
  }

  /// Adds the items first, first + step, ... whose slot_of(item) is in [0, slots). A thread sums a
  /// run with one slot by itself, so that a crowded slot isn't fought over.
  template <class Problem, class Load, class SlotOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_items(Problem const& problem, Load const& load, Index first,
                                             Index end, Index step, int slots,
                                             SlotOf const& slot_of) {
    KeyTotal run;
    int open = 0;
    for (Index i = first; i < end; i += step) {
      auto const item = load(i);
      int const slot = slot_of(item);
      if (slot < 0 || slot >= slots) continue;
      if (slot != open) {
        add(open, run);
        run = {};
        open = slot;
      }
      run = run + KeyTotal{problem.value(item), 1};
    }
    add(open, run);
  }

  KOKKOS_FUNCTION KeyTotal operator[](int slot) const {
    return {{sum(0, slot), sum(2, slot), sum(4, slot)}, words[6][slot]};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add(int slot, KeyTotal const& total) {
    if (total.count == 0) return;
    add(0, slot, total.sum.x);
    add(2, slot, total.sum.y);
    add(4, slot, total.sum.z);
    Kokkos::atomic_fetch_add(&words[6][slot], static_cast<std::uint32_t>(total.count));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(int row, int slot, std::int64_t value) {
    auto const low = static_cast<std::uint32_t>(value);
    std::uint32_t const carry = Kokkos::atomic_fetch_add(&words[row][slot], low) > ~low ? 1 : 0;
    Kokkos::atomic_fetch_add(&words[row + 1][slot],
                             static_cast<std::uint32_t>(value >> 32) + carry);
  }

  KOKKOS_FUNCTION std::int64_t sum(int row, int slot) const {
    return static_cast<std::int64_t>(std::uint64_t{words[row + 1][slot]} << 32 | words[row][slot]);
  }
};

template <class Exec, class Problem>
struct SumDenseGpu {
  using Team = backend::Team<Exec>;
  using Shared = TeamTotals<dense_team_slots>;

  Problem problem;
  Index teams;
  KeyTotal* totals;

  KOKKOS_FUNCTION void operator()(Index key) const { totals[key] = {}; }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    auto const keys = static_cast<int>(problem.keys);
    shared.clear(team, keys);
    shared.add_items(
        problem, [&](Index i) { return problem.item(i); }, team.index() * Team::size + team.rank(),
        problem.count, teams * Team::size, keys,
        [&](auto const& item) { return static_cast<int>(problem.key(item)); });
    team.barrier();
    for (int key = team.rank(); key < keys; key += Team::size) {
      KeyTotal const total = shared[key];
      if (total.count == 0) continue;
      Kokkos::atomic_add(&totals[key].sum.x, total.sum.x);
      Kokkos::atomic_add(&totals[key].sum.y, total.sum.y);
      Kokkos::atomic_add(&totals[key].sum.z, total.sum.z);
      Kokkos::atomic_add(&totals[key].count, total.count);
    }
  }
};

template <class Exec, class Problem, class Outputs>
Index sum_dense_gpu(std::string const& label, Exec const& exec, Problem const& problem,
                    Outputs const& outputs, Scratch<Exec> scratch) {
  using Kernel = SumDenseGpu<Exec, Problem>;
  Index const teams = std::min(2 * backend::resident_teams(exec), ceil_div(problem.count, 2048));
  Kernel const kernel{problem, teams, scratch.template take<KeyTotal>(exec, problem.keys)};
  backend::for_each_index(label + "::clear", exec, problem.keys, kernel);
  backend::for_each_team<typename Kernel::Shared>(label + "::sum", exec, teams, kernel);
  return gather_table(label, exec, problem, kernel.totals, outputs, scratch);
}

/// A team takes a bucket, and reads it again each time that its keys fill the table.
template <class Exec, class Problem>
struct SumBucketsGpu {
  using Team = backend::Team<Exec>;
  using Item = typename Problem::Item;
  static constexpr int most_low_bits = 16;
  static constexpr int slots = 512;

  struct Shared {
    Bitmap::Word bits[(1 << most_low_bits) / Bitmap::word_bits];
    std::uint16_t before[(1 << most_low_bits) / Bitmap::word_bits];
    TeamTotals<slots> totals;
    typename Team::template ScanStorage<int> scan;
    int used;
  };

  Problem problem;
  int words;
  Index most_reads;  ///< A bucket that needs more would keep all the other teams waiting.
  Index const* starts;
  DoubleBuffer<Item> items;
  Index* sizes;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const begin = starts[team.index()];
    Index const end = starts[team.index() + 1];
    int const used =
        begin == end || end - begin > most_reads ? 0 : number_keys(team, shared, begin, end);
    bool const gives_up = (end - begin) * (used / slots + 1) > most_reads;
    if (team.rank() == 0) sizes[team.index()] = gives_up ? -1 : used;
    for (int first = 0; first < used && !gives_up; first += slots) {
      int const count = Kokkos::min(int{slots}, used - first);
      shared.totals.clear(team, count);
      shared.totals.add_items(problem, ReadArray<Item>{items.current}, begin + team.rank(), end,
                              Team::size, count, [&](Item const& item) {
                                std::uint32_t const key = problem.key(item);
                                return shared.before[word_of(key)] - first +
                                       Kokkos::Experimental::popcount_builtin(
                                           shared.bits[word_of(key)] & (Bitmap::bit(key) - 1));
                              });
      team.barrier();
      for (int slot = team.rank(); slot < count; slot += Team::size) {
        items.spare[begin + first + slot] = problem.result(shared.totals[slot]);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int word_of(std::uint32_t key) const {
    return static_cast<int>(key >> 5) & (words - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION int number_keys(Team const& team, Shared& shared, Index begin,
                                              Index end) const {
    for (int w = team.rank(); w < words; w += Team::size) shared.bits[w] = 0;
    team.barrier();
    KORRAL_UNROLL(4)
    for (Index i = begin + team.rank(); i < end; i += Team::size) {
      std::uint32_t const key = problem.key(items.current[i]);
      Kokkos::atomic_or(&shared.bits[word_of(key)], Bitmap::bit(key));
    }
    team.barrier();
    int const run = (words + Team::size - 1) / Team::size;
    int const first = team.rank() * run;
    int const last = Kokkos::min(first + run, words);
    int own = 0;
    for (int w = first; w < last; ++w)
      own += Kokkos::Experimental::popcount_builtin(shared.bits[w]);
    int used = team.exclusive_scan(own, Plus{}, shared.scan);
    if (team.rank() == 0) used = 0;
    for (int w = first; w < last; ++w) {
      shared.before[w] = static_cast<std::uint16_t>(used);
      used += Kokkos::Experimental::popcount_builtin(shared.bits[w]);
    }
    if (team.rank() == Team::size - 1) shared.used = used;
    team.barrier();
    return shared.used;
  }
};

template <class Exec, class Problem, class Outputs>
KORRAL_HOLDS_LAMBDAS std::optional<Index> sum_buckets_gpu(std::string const& label,
                                                          Exec const& exec, Problem const& problem,
                                                          Outputs const& outputs,
                                                          Scratch<Exec> scratch) {
  using Kernel = SumBucketsGpu<Exec, Problem>;
  using Item = typename Problem::Item;
  constexpr Index most_buckets = 0xffff;  // One more holds the items that are left out.
  constexpr Index items_worth_a_team = 2 * backend::Traits<Exec>::team_size;
  Index const wanted = std::clamp<Index>(problem.count / items_worth_a_team, 1, most_buckets);
  int const low_bits = std::clamp(bits_for((problem.keys - 1) / wanted), 5, Kernel::most_low_bits);
  Index const buckets = ceil_div(problem.keys, Index{1} << low_bits);
  if (buckets > std::min(most_buckets, 16 * wanted)) return {};

  auto items = take_double_buffer<Item>(exec, problem.count, scratch);
  auto ids = take_double_buffer<std::uint16_t>(exec, problem.count, scratch);
  auto* const starts = scratch.template take<Index>(exec, buckets + 1);
  auto* const sizes = scratch.template take<Index>(exec, buckets + 1);
  backend::for_each_index(
      label + "::keys", exec, problem.count, KOKKOS_LAMBDA(Index i) {
        Item const item = problem.item(i);
        Index const key = problem.key(item);
        ids.current[i] = static_cast<std::uint16_t>(key < problem.keys ? key >> low_bits : buckets);
        items.current[i] = item;
      });
  BitField const id_bits{0, bits_for(buckets)};
  if constexpr (backend::Traits<Exec>::has_vendor_library) {
    backend::VendorSortJob<std::uint16_t, Item> const job{
        problem.count, id_bits.begin, id_bits.end, ids.current,
        ids.spare,     items.current, items.spare};
    if (backend::vendor_radix_sort(label + "::split", exec, job, scratch)) {
      ids.flip();
      items.flip();
    }
  } else {
    radix_sort(label + "::split", exec, problem.count, id_bits, scratch, ids, items);
  }
  backend::for_each_index(
      label + "::starts", exec, buckets + 1, KOKKOS_LAMBDA(Index b) {
        starts[b] =
            partition_point(Index{0}, problem.count, [&](Index i) { return ids.current[i] < b; });
      });
  Index const most_reads = std::max<Index>(problem.count / 128, 1 << 14);
  backend::for_each_team<typename Kernel::Shared>(
      label + "::sum", exec, buckets,
      Kernel{problem, (1 << low_bits) / Bitmap::word_bits, most_reads, starts, items, sizes});
  return gather_buckets(label, exec, buckets, starts, sizes, ReadArray<Item>{items.spare}, outputs,
                        scratch);
}

}  // namespace korral::detail
