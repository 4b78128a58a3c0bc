// Finds the cells of this rank's tree that each other rank could open, and sends them.
#pragma once

#include <korral/mpi/detail/particles/curve_domains.hpp>

namespace korral::mpi::detail {

using particles::detail::require_tree_size;

/// A cell on its way to a rank. The links are places in the list of these.
struct SentCell {
  static constexpr std::uint32_t last = ~0U;

  std::uint32_t cell;
  std::uint32_t rank;
  std::uint32_t next;
  std::uint32_t child = 0;
  std::uint32_t children = 0;
  std::uint32_t bodies = 0;
};

/// Lists, after the roots and a level at a time, the children of each cell that a rank could open.
/// Returns the length of the list, or nothing if it doesn't fit `capacity`.
template <class Exec, class Open>
KORRAL_HOLDS_LAMBDAS std::optional<Index> list_sent_cells(Exec const& exec, Open open,
                                                          SentCell* list, Index roots,
                                                          Index capacity, Scratch<Exec> scratch) {
  std::string const label = "korral::mpi::tree::choose";
  auto* const counted = scratch.template take<Index>(exec, 1);
  Index end = roots;
  for (Index first = 0; first < end;) {
    open.level = list + first;
    backend::for_each_index(label, exec, end - first, open);
    scan_indices<Index>(
        label, exec, end - first, KOKKOS_LAMBDA(Index k) { return Index{open.level[k].children}; },
        Plus{},
        KOKKOS_LAMBDA(Index k, Index before, Index through) {
          if (first + k == end - 1) *counted = through;
          if (through == before || end + through > capacity) return;
          SentCell& parent = open.level[k];
          parent.child = static_cast<std::uint32_t>(end + before);
          for (std::uint32_t c = 0; c < parent.children; ++c) {
            list[parent.child + c] = {open.cells[parent.cell].links.child + c, parent.rank,
                                      c + 1 < parent.children ? parent.child + c + 1 : parent.next};
          }
        },
        scratch);
    first = std::exchange(end, end + read_back(label, exec, counted));
    if (end > capacity) return {};
  }
  return end;
}

/// Chooses for each of the `receivers`. open(k) fills in the children and the bodies of
/// `open.level[k]`, one of `open.cells`.
template <class Exec, class Open>
std::span<SentCell const> choose_sent_cells(Exec const& exec, std::vector<int> const& receivers,
                                            Index cell_count, Open const& open,
                                            Scratch<Exec>& scratch) {
  if (cell_count == 0) return {};
  std::vector<SentCell> roots(receivers.size());
  std::ranges::transform(receivers, roots.begin(), [](int rank) {
    return SentCell{0, static_cast<std::uint32_t>(rank), SentCell::last};
  });
  SentCell const* const first = upload(exec, roots, scratch);
  for (Index capacity = 2 * cell_count + 64 * std::ssize(roots);; capacity *= 2) {
    require_tree_size("korral::mpi::accelerations", capacity / 2);
    auto* const list = scratch.template take<SentCell>(exec, capacity);
    copy_values(exec, list, first, std::ssize(roots));
    if (auto const size = list_sent_cells(exec, open, list, std::ssize(roots), capacity, scratch))
      return {list, static_cast<std::size_t>(*size)};
  }
}

/// The chosen cells in the order in which they are sent. Each rank's tree stands alone, with its
/// cells and bodies counted from 0.
struct SentOrder {
  SentCell const* list;
  std::uint32_t const* order;
  std::uint32_t const* places;
  Index const* first_bodies;
  Index const* roots;

  KOKKOS_FUNCTION SentCell operator[](Index k) const { return list[order[k]]; }

  KOKKOS_FUNCTION CellLinks links(Index k) const {
    SentCell const sent = (*this)[k];
    auto const root = static_cast<std::uint32_t>(roots[sent.rank]);
    auto const begin = static_cast<std::uint32_t>(first_bodies[k] - first_bodies[root]);
    return {sent.next == SentCell::last ? 0 : places[sent.next] - root,
            sent.child == 0 ? 0 : places[sent.child] - root, begin, begin + sent.bodies};
  }
};

struct SentTrees {
  SentOrder order;
  Routing cells;
  Routing bodies;
};

template <class Exec>
KORRAL_HOLDS_LAMBDAS SentTrees route_trees(Exec const& exec, Communicator const& ranks,
                                           std::span<SentCell const> chosen,
                                           Scratch<Exec>& scratch) {
  SentCell const* const list = chosen.data();
  Index const count = std::ssize(chosen);
  SendPlan const plan =
      plan_sends(exec, ranks, count, KOKKOS_LAMBDA(Index i) { return list[i].rank; }, scratch);
  std::uint32_t const* const order = plan.order;
  auto* const places = scratch.template take<std::uint32_t>(exec, count);
  auto* const first_bodies = scratch.template take<Index>(exec, count + 1);
  scan_indices<Index>(
      "korral::mpi::tree::pack", exec, count + 1,
      KOKKOS_LAMBDA(Index k) { return k < count ? Index{list[order[k]].bodies} : 0; }, Plus{},
      KOKKOS_LAMBDA(Index k, Index before, Index /*through*/) {
        first_bodies[k] = before;
        if (k < count) places[order[k]] = static_cast<std::uint32_t>(k);
      },
      scratch);
  Index const* const roots = upload(exec, plan.routing.out, scratch);
  Routing const body_routing(
      ranks, evaluate_to_host<Index>(
                 exec, ranks.size() + 1, KOKKOS_LAMBDA(Index r) { return first_bodies[roots[r]]; },
                 scratch));
  return {{list, order, places, first_bodies, roots}, plan.routing, body_routing};
}

/// Returns this rank's `count` rows of `width` values, and after them those that the others send.
/// pack(k, rows) writes those of the k-th of `packs`.
template <class Exec, class Value, class Pack>
KORRAL_HOLDS_LAMBDAS Value* append_received(Exec const& exec, Communicator const& ranks,
                                            Routing const& routing, Value const* own, Index count,
                                            Index width, Index packs, Pack const& pack,
                                            Scratch<Exec>& scratch) {
  auto* const all = scratch.template take<Value>(exec, (count + routing.received()) * width);
  Scratch<Exec> inner(scratch);
  auto* const sent = inner.template take<Value>(exec, routing.sent() * width);
  backend::for_each_index(
      "korral::mpi::tree::pack", exec, packs, KOKKOS_LAMBDA(Index k) { pack(k, sent); });
  copy_values(exec, all, own, count * width);
  all_to_all(exec, ranks, routing, sent, all + count * width, width);
  return all;
}

/// The same for a value of each body of the `cells`.
template <class Exec, class Cell, class Value>
KORRAL_HOLDS_LAMBDAS Value* append_bodies(Exec const& exec, Communicator const& ranks,
                                          SentTrees const& trees, Cell const* cells,
                                          Value const* own, Index count, Scratch<Exec>& scratch) {
  SentOrder const sent = trees.order;
  return append_received(
      exec, ranks, trees.bodies, own, count, 1, trees.cells.sent(),
      KOKKOS_LAMBDA(Index k, Value * to) {
        for (Index j = 0; j < sent[k].bodies; ++j)
          to[sent.first_bodies[k] + j] = own[cells[sent[k].cell].links.begin + j];
      },
      scratch);
}

/// Makes the links of the trees that were appended count from the start of all the cells and
/// bodies. If `as_one`, a walk goes on from each tree to the next. Returns where each tree begins,
/// and then the number of cells.
template <class Exec, class Cell>
KORRAL_HOLDS_LAMBDAS std::vector<Index> link_trees(Exec const& exec, SentTrees const& trees,
                                                   Cell* cells, Index own_cells, Index own_bodies,
                                                   bool as_one, Scratch<Exec> scratch) {
  auto const after = [](Index own, std::vector<Index> starts) {
    for (Index& start : starts) start += own;
    starts.insert(starts.begin(), 0);
    require_tree_size("korral::mpi::accelerations", starts.back() / 2);
    return starts;
  };
  auto starts = after(own_cells, trees.cells.in);
  Index const total = starts.back();
  OwnerOf const tree_of{upload(exec, starts, scratch), static_cast<int>(starts.size()) - 1};
  Index const* const first_bodies = upload(exec, after(own_bodies, trees.bodies.in), scratch);
  backend::for_each_index(
      "korral::mpi::tree::link", exec, total, KOKKOS_LAMBDA(Index c) {
        int const t = tree_of(c);
        auto const root = static_cast<std::uint32_t>(tree_of.starts[t]);
        auto const next_root =
            static_cast<std::uint32_t>(as_one ? tree_of.starts[t + 1] % total : 0);
        auto const first = static_cast<std::uint32_t>(first_bodies[t]);
        CellLinks& links = cells[c].links;
        links = {links.next == 0 ? next_root : root + links.next,
                 links.child == 0 ? 0 : root + links.child, first + links.begin, first + links.end};
      });
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  return starts;
}

}  // namespace korral::mpi::detail
