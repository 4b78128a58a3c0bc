// The functions of korral::particles, for a system of which each rank has some bodies, or none.
// Bodies stay where the caller has them, and are numbered through the ranks in turn. Results repeat
// bit for bit for the same shares. Each call fences `exec`.
#pragma once

#include <korral/mpi/detail/particles/pair_exchange.hpp>
#include <korral/mpi/detail/particles/solve_on_ranks.hpp>
#include <korral/particles/advance.hpp>
#include <korral/particles/diagnostics.hpp>
#include <korral/particles/force_solver.hpp>

namespace korral::mpi::detail {

using particles::detail::BodyScore;
using particles::detail::checked_motion;
using particles::detail::checked_problem;
using particles::detail::ForceProblem;
using particles::detail::GivenForce;
using particles::detail::Omitted;
using particles::detail::PairExchange;
using particles::detail::solve;
using particles::detail::take_steps;
using particles::detail::WholeSystem;

template <class Exec, class T>
class SystemOnRanks : public WholeSystem<Exec, T> {
 public:
  SystemOnRanks(Communicator const& ranks, Index count)
      : ranks_(ranks), first_body_(ranks.starts(count)[ranks.rank()]) {}

  void find_forces(Exec const& exec, ForceProblem<T> const& problem, KeptTree<Exec, T>* kept,
                   Scratch<Exec> scratch) const override;
  void find_jerks(Exec const& exec, JerkProblem const& problem,
                  particles::ForceOptions const& options, Scratch<Exec> scratch) const override;

  std::shared_ptr<PairExchange<Exec, T>> pair_exchange(
      std::shared_ptr<PairExchange<Exec, T>> const& kept, Vector3<T> const& box,
      T radius) const override;

  bool is_all_here() const override { return false; }
  Index first_body() const override { return first_body_; }

  BodyScore lowest(BodyScore const& own) const override {
    auto const all = ranks_.gather(BodyScore{own.score, first_body_ + own.body});
    return *std::min_element(all.begin(), all.end());
  }

  double total(double own) const override { return ranks_.sum(own); }

 private:
  Communicator const& ranks_;
  Index first_body_;
};

template <class Exec, class T>
void SystemOnRanks<Exec, T>::find_forces(Exec const& exec, ForceProblem<T> const& problem,
                                         KeptTree<Exec, T>* kept, Scratch<Exec> scratch) const {
  if (ranks_.size() == 1) return solve(exec, problem, scratch, kept);
  solve_on_ranks(exec, ranks_, problem, kept, scratch);
}

template <class Exec, class T>
void SystemOnRanks<Exec, T>::find_jerks(Exec const& exec, JerkProblem const& problem,
                                        particles::ForceOptions const& options,
                                        Scratch<Exec> scratch) const {
  sum_jerks_round_ring(exec, ranks_, problem, options, scratch);
}

template <class Exec, class T>
std::shared_ptr<PairExchange<Exec, T>> SystemOnRanks<Exec, T>::pair_exchange(
    std::shared_ptr<PairExchange<Exec, T>> const& kept, Vector3<T> const& box, T radius) const {
  if (ranks_.size() == 1) return nullptr;
  if (kept && static_cast<PairsOnRanks<Exec, T> const&>(*kept).serves(ranks_)) return kept;
  return std::make_shared<PairsOnRanks<Exec, T>>(ranks_, box, radius);
}

extern template class SystemOnRanks<DefaultExecutionSpace, float>;
extern template class SystemOnRanks<DefaultExecutionSpace, double>;

template <class Exec, class Positions, class Masses, class Accelerations, class Potentials>
void forces_on_ranks(Exec const& exec, Communicator const& ranks, Positions const& positions,
                     Masses const& masses, Accelerations const& result,
                     Potentials const& potentials, particles::ForceOptions const& options,
                     Scratch<Exec> scratch) {
  ranks.together([&] {
    auto const problem =
        checked_problem<Exec>(positions, masses, Omitted{}, result, potentials, options);
    SystemOnRanks<Exec, typename Positions::non_const_value_type>(ranks, problem.targets.size())
        .find_forces(exec, problem, nullptr, scratch);
    exec.fence("korral::mpi::accelerations");
  });
}

template <class Exec, class Positions, class Velocities, class Masses>
particles::StepResult advance_on_ranks(
    Exec const& exec, Communicator const& ranks, Positions const& positions,
    Velocities const& velocities, Masses const& masses, particles::StepOptions options,
    GivenForce<Exec, typename Positions::non_const_value_type> const& force,
    Scratch<Exec> scratch) {
  options.after_step = [&ranks, own = options.after_step](Index step) {
    return ranks.sum(Index{own && !own(step)}) == 0;
  };
  return ranks.together([&] {
    auto const bodies = checked_motion<Exec>(positions, velocities, masses);
    SystemOnRanks<Exec, typename Positions::non_const_value_type> const system(ranks,
                                                                               bodies.size());
    return take_steps(exec, bodies, options, force, system, scratch);
  });
}

/// Returns work(system) for bodies with these masses, on all ranks together.
template <class Exec, class Masses, class Work>
auto with_system(Communicator const& ranks, Masses const& masses, Work const& work) {
  return ranks.together([&] {
    return work(
        SystemOnRanks<Exec, ElementOf<Masses>>(ranks, static_cast<Index>(masses.extent(0))));
  });
}

}  // namespace korral::mpi::detail

namespace korral::mpi {

template <class Exec, class Positions, class Masses, class Accelerations>
void accelerations(Exec const& exec, Communicator const& ranks, Positions const& positions,
                   Masses const& masses, Accelerations const& result,
                   particles::ForceOptions const& options = {},
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<particles::detail::ForceArrays<Exec, Positions, Masses, Positions,
                                                               Accelerations>>) {
    detail::forces_on_ranks(exec, ranks, positions, masses, result, particles::detail::Omitted{},
                            options, workspace);
  }
}

template <class Exec, class Positions, class Masses, class Accelerations, class Potentials>
  requires Kokkos::is_view_v<Potentials>
void accelerations(Exec const& exec, Communicator const& ranks, Positions const& positions,
                   Masses const& masses, Accelerations const& result, Potentials const& potentials,
                   particles::ForceOptions const& options = {},
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<particles::detail::ForceArrays<Exec, Positions, Masses, Positions,
                                                               Accelerations, Potentials>>) {
    detail::forces_on_ranks(exec, ranks, positions, masses, result, potentials, options, workspace);
  }
}

/// A solver for the bodies of all ranks, each of whose calls is collective. A rank gives its own
/// bodies, by their indices here, and its own points. `softenings` are as in `ForceSolver`.
template <class Exec, class Positions, class Masses>
particles::ForceSolver<detail::ElementOf<Masses>, Exec> force_solver(
    Exec const& exec, Communicator const& ranks, Positions const& positions, Masses const& masses,
    particles::ForceOptions const& options = {},
    std::type_identity_t<std::optional<
        particles::detail::BodyNumbers<detail::ElementOf<Masses>, Exec>>> const& softenings = {}) {
  using T = detail::ElementOf<Masses>;
  auto const on_ranks = [ranks, count = static_cast<Index>(masses.extent(0))](auto const& work) {
    ranks.together([&] { work(detail::SystemOnRanks<Exec, T>(ranks, count)); });
  };
  return particles::ForceSolver<T, Exec>::impl_in(on_ranks, exec, positions, masses, options,
                                                  softenings);
}

/// The call ends early if `after_step` returns false on any rank. Every rank throws a `BodyError`.
template <class Exec, class Positions, class Velocities, class Masses>
particles::StepResult advance(Exec const& exec, Communicator const& ranks,
                              Positions const& positions, Velocities const& velocities,
                              Masses const& masses, particles::StepOptions const& options,
                              OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    particles::detail::MovableBodies<Exec, Positions, Velocities, Masses>>) {
    return detail::advance_on_ranks(exec, ranks, positions, velocities, masses, options, {},
                                    workspace);
  } else {
    return {};
  }
}

template <class Exec, class Positions, class Velocities, class Masses, class Field>
  requires(!std::is_same_v<Field, Workspace<Exec>>)
particles::StepResult advance(Exec const& exec, Communicator const& ranks,
                              Positions const& positions, Velocities const& velocities,
                              Masses const& masses, particles::StepOptions const& options,
                              Field const& field, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    particles::detail::MovableBodies<Exec, Positions, Velocities, Masses>,
                    particles::detail::IsExternalField<Field, Positions>>) {
    using T = typename Positions::non_const_value_type;
    return detail::advance_on_ranks(
        exec, ranks, positions, velocities, masses, options,
        detail::GivenForce<Exec, T>{{}, particles::detail::EvaluateField<T, Field>{field}},
        workspace);
  } else {
    return {};
  }
}

/// A pair force sends each body to its domain's owner and back at each evaluation. After `migrate`,
/// that is its own rank or a neighbour. Any other term of `force` sees this rank's bodies, by their
/// index here.
template <class Exec, class Positions, class Velocities, class Masses, class T>
particles::StepResult advance(Exec const& exec, Communicator const& ranks,
                              Positions const& positions, Velocities const& velocities,
                              Masses const& masses, particles::StepOptions const& options,
                              particles::Force<T, Exec> const& force,
                              OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    particles::detail::MovableBodies<Exec, Positions, Velocities, Masses>,
                    particles::detail::HasPrecisionOfForce<Positions, T>>) {
    return detail::advance_on_ranks(exec, ranks, positions, velocities, masses, options,
                                    detail::GivenForce<Exec, T>{force.impl_sum()}, workspace);
  } else {
    return {};
  }
}

template <class Exec, class Positions, class Velocities, class Masses, class T, class Accelerations>
void evaluate_force(Exec const& exec, Communicator const& ranks, Positions const& positions,
                    Velocities const& velocities, Masses const& masses,
                    particles::Force<T, Exec> const& force, Accelerations const& result,
                    double time = 0, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<particles::detail::EvaluatesForce<Exec, T, Positions, Velocities,
                                                                  Masses, Accelerations>>) {
    detail::with_system<Exec>(ranks, masses, [&](detail::WholeSystem<Exec, T> const& system) {
      particles::detail::evaluate_views(exec, positions, velocities, masses, force.impl_sum(),
                                        result, detail::Omitted{}, time, system, workspace);
    });
  }
}

template <class Exec, class Positions, class Velocities, class Masses, class T, class Accelerations,
          class Potentials>
  requires Kokkos::is_view_v<Potentials>
void evaluate_force(Exec const& exec, Communicator const& ranks, Positions const& positions,
                    Velocities const& velocities, Masses const& masses,
                    particles::Force<T, Exec> const& force, Accelerations const& result,
                    Potentials const& potentials, double time = 0,
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<particles::detail::EvaluatesForce<
                    Exec, T, Positions, Velocities, Masses, Accelerations, Potentials>>) {
    detail::with_system<Exec>(ranks, masses, [&](detail::WholeSystem<Exec, T> const& system) {
      particles::detail::evaluate_views(exec, positions, velocities, masses, force.impl_sum(),
                                        result, potentials, time, system, workspace);
    });
  }
}

/// Of the whole system, on every rank.
template <class Exec, class Positions, class Velocities, class Masses>
particles::Diagnostics diagnostics(Exec const& exec, Communicator const& ranks,
                                   Positions const& positions, Velocities const& velocities,
                                   Masses const& masses,
                                   particles::ForceOptions const& options = {},
                                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    particles::detail::MovingBodies<Exec, Positions, Velocities, Masses>>) {
    return detail::with_system<Exec>(ranks, masses, [&](auto const& system) {
      return ranks.sum(particles::detail::diagnose_views(
          exec, positions, velocities, masses,
          particles::detail::checked_gravity<Exec, Positions>(options), 0, system, workspace));
    });
  } else {
    return {};
  }
}

template <class Exec, class Positions, class Velocities, class Masses, class T>
particles::Diagnostics diagnostics(Exec const& exec, Communicator const& ranks,
                                   Positions const& positions, Velocities const& velocities,
                                   Masses const& masses, particles::Force<T, Exec> const& force,
                                   double time = 0, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    particles::detail::MovingBodies<Exec, Positions, Velocities, Masses>,
                    particles::detail::HasPrecisionOfForce<Positions, T>>) {
    return detail::with_system<Exec>(ranks, masses, [&](auto const& system) {
      return ranks.sum(particles::detail::diagnose_views(
          exec, positions, velocities, masses, force.impl_sum(), time, system, workspace));
    });
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(evaluate_force,
                  "evaluate_force(exec, ranks, positions, velocities, masses, force, result[, "
                  "potentials][, time])");
KORRAL_IMPL_USAGE(accelerations,
                  "accelerations(exec, ranks, positions, masses, result[, potentials][, options])");
KORRAL_IMPL_USAGE(advance, "advance(exec, ranks, positions, velocities, masses, options[, field])");
KORRAL_IMPL_USAGE(diagnostics,
                  "diagnostics(exec, ranks, positions, velocities, masses[, options])");

}  // namespace korral::mpi
