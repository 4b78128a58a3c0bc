// Distributed tree forces, by locally essential trees. Each rank sends each other the part of its
// tree that the other's bodies could open, and then walks its own tree and those that it got as
// one.
// Warren and Salmon, "Astrophysical N-body simulations using hierarchical tree data structures",
// 1992.
#pragma once

#include <korral/mpi/detail/particles/body_blocks.hpp>
#include <korral/mpi/detail/particles/essential_cells.hpp>

namespace korral::mpi::detail {

using particles::detail::build_tree;
using particles::detail::ForceProblem;
using particles::detail::GravityCell;
using particles::detail::GravityTree;
using particles::detail::Moment;
using particles::detail::require_tree_size;
using particles::detail::ScaledPosition;
using particles::detail::sum_over_tree;
using particles::detail::Units;
using spatial::detail::Box;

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
    sent.children = child_count(cells, links);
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

/// This rank's tree of `count` bodies, and after it those that the others send.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS GravityTree<T> exchange_trees(Exec const& exec, Communicator const& ranks,
                                                   GravityTree<T> const& tree, Index count,
                                                   CurveDomains<T> const& domains,
                                                   Scratch<Exec>& scratch) {
  std::vector<int> receivers;
  for (int r = 0; r < ranks.size(); ++r) {
    if (r != ranks.rank() && domains.sizes[r] > 0) receivers.push_back(r);
  }
  OpenForRank<T> const open{tree.cells, upload(exec, domains.boxes, scratch),
                            upload(exec, domains.first_boxes, scratch), nullptr};
  SentTrees const trees = route_trees(
      exec, ranks, choose_sent_cells(exec, receivers, tree.cell_count, open, scratch), scratch);
  SentOrder const sent = trees.order;
  auto* const cells = append_received(
      exec, ranks, trees.cells, tree.cells, tree.cell_count, 1, trees.cells.sent(),
      KOKKOS_LAMBDA(Index k, GravityCell<T> * to) {
        to[k] = {tree.cells[sent[k].cell].values, sent.links(k)};
        // However the other rank rounds, it must not open what has nothing under it.
        if (sent[k].children + sent[k].bodies == 0)
          to[k].values[Moment::opening_radius_squared] = -1;
      },
      scratch);
  auto const* const bodies =
      append_bodies(exec, ranks, trees, tree.cells, tree.bodies, count, scratch);
  return {tree.order, bodies, cells,
          link_trees(exec, trees, cells, tree.cell_count, count, true, scratch).back(), true};
}

template <class Exec, class T>
void sum_by_essential_trees(Exec const& exec, Communicator const& ranks,
                            ForceProblem<T> const& problem, SystemTotals<T> const& system,
                            Scratch<Exec> scratch) {
  char const* const name = "korral::mpi::accelerations";
  Units<T> const* const units = upload(exec, std::vector{Units<T>(system.largest)}, scratch);
  CurveDomains<T> const domains = assign_domains(
      exec, ranks, ScaledPosition<T>{problem.targets, units}, system.bodies, scratch);
  require_tree_size(name, domains.plan.routing.received());
  BodyBlock<T> const own = migrate_bodies(exec, ranks, domains.plan, problem.sources, scratch);
  {
    Scratch<Exec> trees(scratch);
    GravityTree<T> tree;
    Box<T> const* const frame = upload(exec, std::vector{domains.frame}, trees);
    if (own.count > 0)
      tree = build_tree(exec, own.sources(), units, problem.options.theta, {frame}, trees);
    tree = exchange_trees(exec, ranks, tree, own.count, domains, trees);
    auto const local = own.forces_from(own, system.wants_potentials, problem.options);
    if (own.count > 0)
      sum_over_tree(exec, tree, {{local.targets, units, problem.options.softening}, tree.order},
                    local, trees);
  }
  return_fields(exec, ranks, domains.plan, own, problem, scratch);
}

}  // namespace korral::mpi::detail
