// An octree over bodies that are sorted along a Hilbert curve, built from the root a level at a
// time. A cell splits at the first octal digit in which its keys differ, so none has a single
// child. Where a crowded cell's keys are all equal, as when a far outlier has stretched the grid,
// its bodies get new keys within their own box. Bédorf, Gaburov and Portegies Zwart, "A sparse
// octree gravitational N-body code that runs entirely on the GPU processor", 2012.
#pragma once

#include <vector>

#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/tree_walks/tree_walk_common.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/spatial/detail/box.hpp>

namespace korral::spatial::detail {

/// Only bodies at one position make a larger leaf.
inline constexpr std::uint32_t leaf_size = 32;
inline constexpr int key_levels = 21;

/// Points in the order of the curve: order[k] is the k-th.
struct CurveOrder {
  DoubleBuffer<std::uint64_t> keys;
  DoubleBuffer<std::uint32_t> order;
};

/// The curve fills `box`, which is in the kernels' memory, or without one the box round the points.
template <class Exec, class Position, class T>
KORRAL_HOLDS_LAMBDAS CurveOrder sort_along_curve(std::string const& label, Exec const& exec,
                                                 Index count, Position const& position,
                                                 Box<T> const* box, Scratch<Exec>& scratch) {
  CurveOrder const buffer{take_double_buffer<std::uint64_t>(exec, count, scratch),
                          take_double_buffer<std::uint32_t>(exec, count, scratch)};
  if (box == nullptr) {
    auto* const bounds = scratch.template take<Box<T>>(exec, 1);
    reduce_indices(
        label + "::bounds", exec, count, Box<T>{}, Plus{},
        KOKKOS_LAMBDA(Index i) { return Box<T>{position(i), position(i)}; }, bounds, scratch);
    box = bounds;
  }
  write_hilbert_keys(
      label + "::keys", exec, count, key_levels,
      KOKKOS_LAMBDA(Index i) { return box->cell_of(position(i), key_levels); }, buffer.keys.current,
      buffer.order.current);
  CurveOrder sorted = buffer;
  radix_sort(label + "::sort", exec, count, {0, 3 * key_levels}, scratch, sorted.keys,
             sorted.order);
  return sorted;
}

/// Where a cell's children begin, and then its end.
struct Split {
  std::uint32_t starts[9];
  int children;  ///< 0 for a leaf, and -1 for a crowded cell whose keys are all equal.
};

struct LeafRule {
  std::uint32_t most_bodies = leaf_size;
  /// Whether a half or a quarter of a cell that fits a leaf is one, so that leaves are fuller.
  bool joins_octants = false;
};

KOKKOS_INLINE_FUNCTION Split split_cell(CellLinks const& cell, std::uint64_t const* keys,
                                        LeafRule const& rule) {
  Split split{};
  if (cell.end - cell.begin <= rule.most_bodies) return split;
  std::uint64_t const differing = keys[cell.begin] ^ keys[cell.end - 1];
  if (differing == 0) return {{}, -1};
  int const shift = (63 - Kokkos::Experimental::countl_zero_builtin(differing)) / 3 * 3;
  for (std::uint32_t at = cell.begin; at < cell.end;) {
    std::uint32_t const first = split.starts[split.children++] = at;
    for (int bit = rule.joins_octants ? shift + 2 : shift; bit >= shift; --bit) {
      std::uint64_t const part = keys[first] >> bit;
      if (first != cell.begin && keys[first - 1] >> bit == part) continue;
      at =
          partition_point(first, cell.end, [&](std::uint32_t k) { return keys[k] >> bit == part; });
      if (at - first <= rule.most_bodies) break;
    }
  }
  split.starts[split.children] = cell.end;
  return split;
}

/// The cells of one level, and a running total over them.
struct LevelCount {
  Index children = 0;
  Index unsplit = 0;  ///< Crowded cells whose keys are all equal.
  Index unsplit_bodies = 0;

  friend KOKKOS_FUNCTION LevelCount operator+(LevelCount const& a, LevelCount const& b) {
    return {a.children + b.children, a.unsplit + b.unsplit, a.unsplit_bodies + b.unsplit_bodies};
  }
};

struct CountLevel {
  CellLinks const* level;
  std::uint64_t const* keys;
  LeafRule rule;

  KOKKOS_FUNCTION LevelCount operator()(Index k) const {
    int const children = split_cell(level[k], keys, rule).children;
    if (children >= 0) return {children, 0, 0};
    return {0, 1, Index{level[k].end - level[k].begin}};
  }
};

/// Sorts the bodies of a level's unsplit cells again, by keys that span each cell's own box.
template <class Exec, class Position>
KORRAL_HOLDS_LAMBDAS void rekey_cells(Exec const& exec, CountLevel const& cells, Index count,
                                      LevelCount const& total, Position const& position,
                                      CurveOrder const& curve, Scratch<Exec> scratch) {
  using T = decltype(position(0).x);
  std::string const name = "korral::spatial::octree::rekey_cells";
  auto* const offsets = scratch.template take<Index>(exec, total.unsplit + 1);
  auto* const shifts = scratch.template take<Index>(exec, total.unsplit);
  scan_indices<LevelCount>(
      name, exec, count, cells, Plus{},
      KOKKOS_LAMBDA(Index k, LevelCount const& before, LevelCount const& through) {
        if (k == 0) offsets[0] = 0;
        if (through.unsplit == before.unsplit) return;
        offsets[through.unsplit] = through.unsplit_bodies;
        shifts[before.unsplit] = cells.level[k].begin - before.unsplit_bodies;
      },
      scratch);
  std::uint32_t* const order = curve.order.current;
  auto* const boxes = scratch.template take<Box<T>>(exec, total.unsplit);
  reduce_segments(
      name, exec, total.unsplit, total.unsplit_bodies, ReadArray<Index>{offsets}, Box<T>{}, Plus{},
      KOKKOS_LAMBDA(Index s, Index i) {
        Vector3<T> const point = position(order[i + shifts[s]]);
        return Box<T>{point, point};
      },
      WriteArray<Box<T>>{boxes}, scratch);

  // The cell's number goes above the key, so that one sort serves them all.
  int const cell_bits = bits_for(total.unsplit);
  int const levels = (64 - cell_bits) / 3;
  auto keys = take_double_buffer<std::uint64_t>(exec, total.unsplit_bodies, scratch);
  auto bodies = take_double_buffer<std::uint32_t>(exec, total.unsplit_bodies, scratch);
  korral::parallel_for(
      name, exec, 0, total.unsplit_bodies, KOKKOS_LAMBDA(Index i) {
        Index const s =
            partition_point(Index{0}, total.unsplit, [&](Index k) { return offsets[k + 1] <= i; });
        bodies.current[i] = order[i + shifts[s]];
        keys.current[i] =
            static_cast<std::uint64_t>(s) << 3 * levels |
            hilbert_key(boxes[s].cell_of(position(bodies.current[i]), levels), levels);
      });
  radix_sort(name, exec, total.unsplit_bodies, {0, 3 * levels + cell_bits}, scratch, keys, bodies);
  korral::parallel_for(
      name, exec, 0, total.unsplit_bodies, KOKKOS_LAMBDA(Index i) {
        Index const place = i + shifts[keys.current[i] >> 3 * levels];
        curve.keys.current[place] = keys.current[i];
        order[place] = bodies.current[i];
      });
}

/// Writes the cells' links, and returns where each level begins, and then the number of cells. It
/// returns nothing if they don't fit `capacity`, and has then spoiled the keys. Fences `exec`.
template <class Exec, class Position>
KORRAL_HOLDS_LAMBDAS std::vector<Index> link_cells(Exec const& exec, Index bodies,
                                                   Position const& position,
                                                   CurveOrder const& curve, LeafRule const& rule,
                                                   CellLinks* links, Index capacity,
                                                   Scratch<Exec> scratch) {
  std::string const name = "korral::spatial::octree::link";
  korral::parallel_for(
      name, exec, 0, 1,
      KOKKOS_LAMBDA(Index) { links[0] = {0, 0, 0, static_cast<std::uint32_t>(bodies)}; });
  auto* const counted = scratch.template take<LevelCount>(exec, 1);
  std::vector<Index> levels{0, 1};
  for (bool renewed = false;;) {
    Index const first = levels[levels.size() - 2];
    Index const end = levels.back();
    CountLevel const cells{links + first, curve.keys.current, rule};
    scan_indices<LevelCount>(
        name, exec, end - first, cells, Plus{},
        KOKKOS_LAMBDA(Index k, LevelCount const& before, LevelCount const& through) {
          if (first + k == end - 1) *counted = through;
          if (through.children == before.children || end + through.children > capacity) return;
          CellLinks& parent = links[first + k];
          Split const split = split_cell(parent, cells.keys, cells.rule);
          parent.child = static_cast<std::uint32_t>(end + before.children);
          for (int c = 0; c < split.children; ++c) {
            links[parent.child + c] = {c + 1 < split.children ? parent.child + c + 1 : parent.next,
                                       0, split.starts[c], split.starts[c + 1]};
          }
        },
        scratch);
    LevelCount const total = read_back(name, exec, counted);
    // A cell that doesn't split even then holds one position, and stays a leaf.
    renewed = total.unsplit > 0 && !renewed;
    if (renewed) {
      rekey_cells(exec, cells, end - first, total, position, curve, scratch);
    } else if (total.children == 0) {
      return levels;
    } else if (end + total.children > capacity) {
      return {};
    } else {
      levels.push_back(end + total.children);
    }
  }
}

}  // namespace korral::spatial::detail
