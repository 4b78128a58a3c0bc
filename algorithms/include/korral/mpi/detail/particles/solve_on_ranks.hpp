// Chooses how a force problem on several ranks is summed.
#pragma once

#include <korral/mpi/detail/particles/essential_trees.hpp>
#include <korral/mpi/detail/particles/fmm_on_ranks.hpp>
#include <korral/mpi/detail/particles/ring.hpp>

namespace korral::mpi::detail {

template <class Exec, class T>
void solve_on_ranks(Exec const& exec, Communicator const& ranks, ForceProblem<T> problem,
                    KeptTree<Exec, T>* kept, Scratch<Exec> scratch) {
  using particles::Method;
  bool const has_charges = check_problem("korral::mpi::accelerations", exec, problem, scratch);
  double const tolerance = particles::detail::tolerance_of<T>(problem.options);
  bool const is_periodic = particles::detail::is_periodic(problem.options);
  TargetList const wanted = wanted_targets(exec, problem, scratch);
  if (is_periodic) problem = with_far_images(exec, problem, tolerance, adding_over(ranks), scratch);
  SystemTotals<T> const system =
      reduce_system(exec, ranks, problem, wanted.count, has_charges, scratch);
  if (system.targets == 0) return;
  // Only the FMM's exchange knows of subsets and other targets.
  bool const is_plain =
      problem.at_sources && !problem.is_subset && !system.has_softenings && !is_periodic;
  Method const method = particles::detail::working_method(
      problem.options, is_plain && !system.has_charges, system.bodies, system.targets);
  if (method == Method::fmm)
    return sum_by_fmm_on_ranks(exec, ranks, problem, wanted, system, kept, scratch);
  if (method == Method::tree) return sum_by_essential_trees(exec, ranks, problem, system, scratch);
  if (is_plain) return sum_round_ring(exec, ranks, problem, system, scratch);
  sum_for_wanted(
      exec, problem, wanted,
      [&](ForceProblem<T> const& part) {
        sum_from_all_shares(exec, ranks, part, system.has_softenings, scratch);
      },
      scratch);
}

}  // namespace korral::mpi::detail
