// The FMM across ranks. Bodies go to the rank that owns their range of the curve, as do separate
// targets by a division of their own, and the results come back.
#pragma once

#include <korral/mpi/detail/particles/body_blocks.hpp>
#include <korral/mpi/detail/particles/fmm_trees.hpp>

namespace korral::mpi::detail {

using particles::detail::KeptTree;
using particles::detail::TargetList;
using particles::detail::Units;

inline particles::detail::AddOverRanks adding_over(Communicator const& ranks) {
  return [&ranks](std::vector<double>& numbers) {
    auto const all = ranks.join(numbers);
    std::ranges::fill(numbers, 0);
    for (std::size_t k = 0; k < all.size(); ++k) numbers[k % numbers.size()] += all[k];
  };
}

template <class Exec, class Value>
KORRAL_HOLDS_LAMBDAS Value const* migrate_values(Exec const& exec, Communicator const& ranks,
                                                 SendPlan const& plan,
                                                 Strided<Value const> const& values,
                                                 Scratch<Exec>& scratch) {
  std::uint32_t const* const order = plan.order;
  return send_items<Value>(
      exec, ranks, plan.routing, KOKKOS_LAMBDA(Index k) { return values[order[k]]; }, scratch);
}

template <class Exec>
struct KeptDomains {
  Kokkos::View<std::uint32_t*, typename Exec::memory_space> order;
  Routing routing;
};

template <class T>
struct OwnedBodies {
  SendPlan plan;
  BodyBlock<T> block;
  Box<T> const* frame = nullptr;  ///< Null in domains that were kept.
};

/// A solver's bodies keep their domains for as long as every rank's octree keeps its shape.
template <class Exec, class T>
OwnedBodies<T> send_to_domains(Exec const& exec, Communicator const& ranks,
                               Sources<T> const& bodies, Units<T> const* units,
                               KeptTree<Exec, T>* kept, Scratch<Exec>& scratch) {
  if (kept != nullptr && kept->domains.has_value()) {
    auto const& [order, routing] = std::any_cast<KeptDomains<Exec> const&>(kept->domains);
    SendPlan const plan{order.data(), routing};
    BodyBlock<T> const block = migrate_bodies(exec, ranks, plan, bodies, scratch);
    kept->octree.forget_if_worn(exec, block.sources().positions, scratch);
    if (ranks.sum(Index{block.count > 0 && !kept->octree.has_shape()}) == 0) return {plan, block};
    kept->octree.forget();
  }
  Index const count = bodies.positions.size();
  CurveDomains<T> const domains = assign_domains(
      exec, ranks, ScaledPosition<T>{bodies.positions, units}, ranks.sum(count), scratch);
  require_tree_size("korral::mpi::accelerations", domains.plan.routing.received());
  if (kept != nullptr) {
    auto const order =
        allocate<decltype(KeptDomains<Exec>::order)>("korral::mpi::tree::domains", exec, count);
    copy_values(exec, order.data(), domains.plan.order, count);
    kept->domains = KeptDomains<Exec>{order, domains.plan.routing};
  }
  return {domains.plan, migrate_bodies(exec, ranks, domains.plan, bodies, scratch),
          upload(exec, std::vector{domains.frame}, scratch)};
}

template <class Exec, class T>
void sum_by_fmm_on_ranks(Exec const& exec, Communicator const& ranks,
                         ForceProblem<T> const& problem, TargetList const& wanted,
                         SystemTotals<T> const& system, KeptTree<Exec, T>* kept,
                         Scratch<Exec> scratch) {
  Units<T> const* const units = upload(exec, std::vector{Units<T>(system.largest)}, scratch);
  OwnedBodies<T> const sources =
      send_to_domains(exec, ranks, problem.sources, units, kept, scratch);
  OwnedBodies<T> const targets =
      problem.at_sources
          ? sources
          : send_to_domains<Exec, T>(exec, ranks, {problem.targets, {}}, units, nullptr, scratch);
  ForceProblem<T> local =
      targets.block.forces_from(sources.block, system.wants_potentials, problem.options);
  local.at_sources = problem.at_sources;
  if (system.has_softenings) {
    local.sources.softenings = Strided<T const>{
        migrate_values(exec, ranks, sources.plan, problem.sources.softenings, scratch),
        sources.block.count};
  }
  if (problem.is_subset) {
    local.is_subset = true;
    local.is_active = migrate_values(
        exec, ranks, sources.plan,
        Strided<std::uint8_t const>{problem.is_active, problem.targets.size()}, scratch);
  }
  auto const sum = [&](particles::detail::FmmPlan const& plan) {
    Scratch<Exec> inner(scratch);
    FmmStages<Exec, T> stages(exec, local, units, plan, system.has_softenings, inner);
    auto const own =
        stages.expand({sources.frame, kept != nullptr ? &kept->octree : nullptr}, inner);
    stages.pair_with(own, inner);
    sum_over_all_trees(exec, ranks, stages, own, inner);
    return_fields(exec, ranks, targets.plan, targets.block, problem, inner);
  };
  auto const measure = [&] {
    Index const size =
        ceil_div(particles::detail::sample_size(problem.options) * wanted.count, system.targets);
    return sampled_error(exec, problem, wanted,
                         ranks.join(draw_sample(exec, problem, wanted, size, scratch)),
                         adding_over(ranks), scratch);
  };
  meet_tolerance(problem, kept != nullptr ? &kept->proven_aim : nullptr, sum, measure);
}

}  // namespace korral::mpi::detail
