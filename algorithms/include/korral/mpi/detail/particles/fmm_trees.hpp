// Exchanges the FMM's locally essential trees. All ranks share the tops of their trees: first of
// the sources, for the rough field, and then of the targets, with that field. From those each rank
// finds which of its cells another could open. A cell that is sent without what lies under it is
// far from every body there, so the receiver's walk meets its tolerance whatever it decides.
#pragma once

#include <korral/mpi/detail/particles/essential_cells.hpp>
#include <korral/particles/detail/fmm/fmm_sum.hpp>

namespace korral::mpi::detail {

using particles::detail::ExpandedSources;
using particles::detail::FmmStages;
using particles::detail::OpeningRule;
using particles::detail::SourceCell;
using particles::detail::TargetCell;

/// The first levels of a tree, as a tree of its own.
template <class Exec, class Cell>
std::vector<Cell> top_of_tree(Exec const& exec, Communicator const& ranks, Cell const* cells,
                              std::vector<Index> const& levels) {
  Index const most = std::clamp(65536 / ranks.size(), 80, 2048);
  Index const count = *(std::ranges::upper_bound(levels, most) - 1);
  auto top = download(exec, cells, count);
  for (Cell& cell : top) {
    if (cell.links.child >= count) cell.links.child = 0;
  }
  return top;
}

/// The tops of the other ranks' source trees, linked as one, or null. Adds all ranks' mass to
/// `mass`.
template <class Exec, class T>
SourceCell<T> const* share_source_tops(Exec const& exec, Communicator const& ranks,
                                       ExpandedSources<T> const& own, double& mass,
                                       Scratch<Exec>& scratch) {
  auto const top = top_of_tree(exec, ranks, own.cells, own.sorted.levels);
  auto const starts = ranks.starts(std::ssize(top));
  auto const all = ranks.join(top);
  Index const total = std::ssize(all) - std::ssize(top);
  std::vector<SourceCell<T>> others;
  for (int r = 0; r < ranks.size(); ++r) {
    if (starts[r] < starts[r + 1]) mass += all[starts[r]].mass;
    auto const root = static_cast<std::uint32_t>(others.size());
    for (Index c = starts[r]; r != ranks.rank() && c < starts[r + 1]; ++c) {
      CellLinks& links = others.emplace_back(all[c]).links;
      links.next = links.next != 0
                       ? root + links.next
                       : static_cast<std::uint32_t>((root + starts[r + 1] - starts[r]) % total);
      if (links.child != 0) links.child += root;
    }
  }
  return others.empty() ? nullptr : upload(exec, others, scratch);
}

template <class T>
struct OpenForTargets {
  SourceCell<T> const* cells;
  OpeningRule<T> rule;
  TargetCell<T> const* tops;
  Box<T> const* boxes;
  Index const* first_tops;
  SentCell* level;

  KOKKOS_FUNCTION void operator()(Index k) const {
    SentCell& sent = level[k];
    SourceCell<T> const source = cells[sent.cell];
    bool is_opened = false;
    for (int image = 0; image < rule.images.count && !is_opened && source.strength != 0; ++image)
      is_opened =
          is_near_rank(source, source.center + rule.images.shift(image), first_tops[sent.rank]);
    if (!is_opened) return;
    sent.children = child_count(cells, source.links);
    if (source.links.child == 0) sent.bodies = rule.distinct_bodies(source.links);
  }

  /// A source is opened by target cells no larger than itself, which may lie anywhere in a box.
  KOKKOS_FUNCTION bool is_near_rank(SourceCell<T> const& source, Vector3<T> const& center,
                                    Index root) const {
    std::uint32_t at = 0;
    do {
      TargetCell<T> const target = tops[root + at];
      Vector3<T> const gap = boxes[root + at].nearest(center) - center;
      T const radius = Min{}(target.radius, source.radius);
      bool const is_far = !target.is_wanted() || rule.is_far(dot(gap, gap), radius, target, source);
      if (!is_far && target.links.child == 0) return true;
      at = is_far ? target.links.next : target.links.child;
    } while (at != 0);
    return false;
  }
};

template <class Exec, class T>
std::span<SentCell const> choose_for_targets(Exec const& exec, Communicator const& ranks,
                                             FmmStages<Exec, T> const& stages,
                                             ExpandedSources<T> const& own,
                                             Scratch<Exec>& scratch) {
  auto const top = top_of_tree(exec, ranks, stages.targets.cells, stages.targets.levels);
  auto const starts = ranks.starts(std::ssize(top));
  auto const tops = ranks.join(top);
  auto const boxes = ranks.join(download(exec, stages.targets.boxes, std::ssize(top)));
  std::vector<int> receivers;
  for (int r = 0; r < ranks.size(); ++r) {
    if (r != ranks.rank() && starts[r] < starts[r + 1] && tops[starts[r]].is_wanted())
      receivers.push_back(r);
  }
  OpenForTargets<T> const open{own.cells,
                               stages.rule(),
                               upload(exec, tops, scratch),
                               upload(exec, boxes, scratch),
                               upload(exec, starts, scratch),
                               nullptr};
  return choose_sent_cells(exec, receivers, own.sorted.levels.back(), open, scratch);
}

/// Stores the pull of all ranks' sources at this rank's targets.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_over_all_trees(Exec const& exec, Communicator const& ranks,
                                             FmmStages<Exec, T>& stages,
                                             ExpandedSources<T> const& own, Scratch<Exec> scratch) {
  double mass = 0;
  SourceCell<T> const* const other_ranks = share_source_tops(exec, ranks, own, mass, scratch);
  stages.estimate(other_ranks, mass);
  SentTrees const trees =
      route_trees(exec, ranks, choose_for_targets(exec, ranks, stages, own, scratch), scratch);
  SentOrder const sent = trees.order;
  SourceCell<T> const* const own_cells = own.cells;
  T const* const own_multipoles = own.multipoles;
  Index const cell_count = own.sorted.levels.back();
  Index const stride = multipole_stride(stages.terms);
  auto* const cells = append_received(
      exec, ranks, trees.cells, own_cells, cell_count, 1, trees.cells.sent(),
      KOKKOS_LAMBDA(Index k, SourceCell<T> * to) {
        SourceCell<T> cell = own_cells[sent[k].cell];
        // It keeps its number of bodies, which tells a crowd, unless it is closed.
        std::uint32_t const bodies =
            sent[k].children + sent[k].bodies == 0 ? 0 : cell.links.end - cell.links.begin;
        cell.links = sent.links(k);
        cell.links.end = cell.links.begin + bodies;
        to[k] = cell;
      },
      scratch);
  T const* const multipoles = append_received(
      exec, ranks, trees.cells, own_multipoles, cell_count, stride, trees.cells.sent() * stride,
      KOKKOS_LAMBDA(Index k, T * to) {
        to[k] = own_multipoles[sent[k / stride].cell * stride + k % stride];
      },
      scratch);
  auto& pair = stages.trees;
  pair.sources = cells;
  pair.source_bodies =
      append_bodies(exec, ranks, trees, own_cells, own.sorted.bodies, own.sorted.count, scratch);
  if (pair.has_splines) {
    pair.source_inverse_supports = append_bodies(
        exec, ranks, trees, own_cells, own.sorted.inverse_supports, own.sorted.count, scratch);
  }
  auto const roots = link_trees(exec, trees, cells, cell_count, own.sorted.count, false, scratch);
  pair.roots = SourceRoots{static_cast<int>(roots.size()) - 1, upload(exec, roots, scratch)};
  if (pair.roots.count > 0) stages.sum(roots.back(), multipoles, scratch);
}

}  // namespace korral::mpi::detail
