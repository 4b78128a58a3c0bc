// Finds the cells of this rank's tree that each other rank could open.
#pragma once

#include <korral/mpi/detail/particles/curve_domains.hpp>

namespace korral::mpi::detail {

using particles::detail::GravityCell;
using particles::detail::GravityTree;
using particles::detail::Moment;
using particles::detail::require_tree_size;
using spatial::detail::Box;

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

template <class T>
struct OpenForRank {
  GravityCell<T> const* cells;
  Box<T> const* boxes;
  Index const* first_boxes;
  SentCell* level;

  KOKKOS_FUNCTION void operator()(Index k) const {
    SentCell& sent = level[k];
    auto const& [values, links] = cells[sent.cell];
    if (!reaches_rank({values[0], values[1], values[2]}, values[Moment::opening_radius_squared],
                      sent.rank))
      return;
    if (links.child == 0) sent.bodies = links.end - links.begin;
    for (auto c = links.child; links.child != 0 && c != links.next; c = cells[c].links.next)
      ++sent.children;
  }

  KOKKOS_FUNCTION bool reaches_rank(Vector3<T> const& center, T reach, std::uint32_t rank) const {
    auto const reaches = [&](Index b) {
      Vector3<T> const gap = boxes[b].nearest(center) - center;
      return dot(gap, gap) <= reach;
    };
    if (!reaches(first_boxes[rank])) return false;
    for (Index b = first_boxes[rank] + 1; b < first_boxes[rank + 1]; ++b) {
      if (reaches(b)) return true;
    }
    return false;
  }
};

/// Lists, after the roots and a level at a time, the children of each cell that a rank could open.
/// Returns the length of the list, or nothing if it doesn't fit `capacity`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::optional<Index> list_sent_cells(Exec const& exec, OpenForRank<T> open,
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

template <class Exec, class T>
std::span<SentCell const> choose_sent_cells(Exec const& exec, int rank, GravityTree<T> const& tree,
                                            CurveDomains<T> const& domains,
                                            Scratch<Exec>& scratch) {
  std::vector<SentCell> roots;
  for (int r = 0; r < std::ssize(domains.sizes) && tree.cell_count > 0; ++r) {
    if (r != rank && domains.sizes[r] > 0)
      roots.push_back({0, static_cast<std::uint32_t>(r), SentCell::last});
  }
  OpenForRank<T> const open{tree.cells, upload(exec, domains.boxes, scratch),
                            upload(exec, domains.first_boxes, scratch), nullptr};
  SentCell const* const first = upload(exec, roots, scratch);
  for (Index capacity = 2 * tree.cell_count + 64 * std::ssize(roots);; capacity *= 2) {
    require_tree_size("korral::mpi::accelerations", capacity / 2);
    auto* const list = scratch.template take<SentCell>(exec, capacity);
    copy_values(exec, list, first, std::ssize(roots));
    if (auto const size = list_sent_cells(exec, open, list, std::ssize(roots), capacity, scratch))
      return {list, static_cast<std::size_t>(*size)};
  }
}

}  // namespace korral::mpi::detail
