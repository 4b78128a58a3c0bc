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
using particles::detail::require_valid_bodies;
using particles::detail::ScaledPosition;
using particles::detail::sum_over_tree;
using particles::detail::Units;
using spatial::detail::Box;

/// Each rank's tree stands alone, with its cells and bodies counted from 0.
template <class T>
struct SentTrees {
  GravityCell<T>* cells;
  Routing cell_routing;
  Packed<T, 4>* bodies;
  Routing body_routing;
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS SentTrees<T> pack_trees(Exec const& exec, Communicator const& ranks,
                                             GravityTree<T> const& tree,
                                             std::span<SentCell const> chosen,
                                             Scratch<Exec>& scratch) {
  std::string const label = "korral::mpi::tree::pack";
  SentCell const* const list = chosen.data();
  Index const count = std::ssize(chosen);
  SendPlan const plan =
      plan_sends(exec, ranks, count, KOKKOS_LAMBDA(Index i) { return list[i].rank; }, scratch);
  std::uint32_t const* const order = plan.order;
  auto* const places = scratch.template take<std::uint32_t>(exec, count);
  auto* const first_bodies = scratch.template take<Index>(exec, count + 1);
  scan_indices<Index>(
      label, exec, count + 1,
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
  auto* const cells = scratch.template take<GravityCell<T>>(exec, count);
  auto* const bodies = scratch.template take<Packed<T, 4>>(exec, body_routing.sent());
  backend::for_each_index(
      label, exec, count, KOKKOS_LAMBDA(Index k) {
        SentCell const sent = list[order[k]];
        GravityCell<T> cell = tree.cells[sent.cell];
        for (Index j = 0; j < sent.bodies; ++j)
          bodies[first_bodies[k] + j] = tree.bodies[cell.links.begin + j];
        // However the other rank rounds, it must not open what has nothing under it.
        if (sent.children + sent.bodies == 0) cell.values[Moment::opening_radius_squared] = -1;
        auto const root = static_cast<std::uint32_t>(roots[sent.rank]);
        auto const begin = static_cast<std::uint32_t>(first_bodies[k] - first_bodies[root]);
        cell.links = {sent.next == SentCell::last ? 0 : places[sent.next] - root,
                      sent.child == 0 ? 0 : places[sent.child] - root, begin, begin + sent.bodies};
        cells[k] = cell;
      });
  return {cells, plan.routing, bodies, body_routing};
}

/// This rank's tree of `count` bodies, and after it those that the others send.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS GravityTree<T> exchange_trees(Exec const& exec, Communicator const& ranks,
                                                   GravityTree<T> const& tree, Index count,
                                                   SentTrees<T> const& sent,
                                                   Scratch<Exec>& scratch) {
  auto const after = [](Index own, std::vector<Index> starts) {
    for (Index& start : starts) start += own;
    starts.insert(starts.begin(), 0);
    require_tree_size("korral::mpi::accelerations", starts.back() / 2);
    return starts;
  };
  auto const cell_starts = after(tree.cell_count, sent.cell_routing.in);
  auto const body_starts = after(count, sent.body_routing.in);
  Index const total = cell_starts.back();
  auto* const cells = scratch.template take<GravityCell<T>>(exec, total);
  auto* const bodies = scratch.template take<Packed<T, 4>>(exec, body_starts.back());
  copy_values(exec, cells, tree.cells, tree.cell_count);
  copy_values(exec, bodies, tree.bodies, count);
  all_to_all(exec, ranks, sent.cell_routing, sent.cells, cells + tree.cell_count);
  all_to_all(exec, ranks, sent.body_routing, sent.bodies, bodies + count);
  OwnerOf const tree_of{upload(exec, cell_starts, scratch), ranks.size() + 1};
  Index const* const first_bodies = upload(exec, body_starts, scratch);
  backend::for_each_index(
      "korral::mpi::tree::link", exec, total, KOKKOS_LAMBDA(Index c) {
        int const t = tree_of(c);
        auto const root = static_cast<std::uint32_t>(tree_of.starts[t]);
        auto const next_root = static_cast<std::uint32_t>(tree_of.starts[t + 1] % total);
        auto const first = static_cast<std::uint32_t>(first_bodies[t]);
        CellLinks& links = cells[c].links;
        links = {links.next == 0 ? next_root : root + links.next,
                 links.child == 0 ? 0 : root + links.child, first + links.begin, first + links.end};
      });
  return {tree.order, bodies, cells, total};
}

template <class Exec, class T>
void sum_by_essential_trees(Exec const& exec, Communicator const& ranks,
                            ForceProblem<T> const& problem, SystemTotals<T> const& system,
                            Scratch<Exec> scratch) {
  char const* const name = "korral::mpi::accelerations";
  require_tree_size(name, problem.targets.size());
  require_valid_bodies(name, "body", exec, problem.sources, {}, scratch);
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
      tree = build_tree(exec, own.sources(), units, problem.options.theta, frame, trees);
    auto const chosen = choose_sent_cells(exec, ranks.rank(), tree, domains, trees);
    auto const sent = pack_trees(exec, ranks, tree, chosen, trees);
    tree = exchange_trees(exec, ranks, tree, own.count, sent, trees);
    auto const local = own.forces_from(own, system.wants_potentials, problem.options);
    if (own.count > 0)
      sum_over_tree(exec, tree, {{local.targets, units, problem.options.softening}, tree.order},
                    local, trees);
  }
  return_fields(exec, ranks, domains.plan, own, problem.fields, scratch);
}

}  // namespace korral::mpi::detail
