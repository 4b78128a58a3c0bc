// The hooks through which integrators get forces and minima, so that they also run across MPI
// ranks.
#pragma once

#include <korral/particles/detail/jerks.hpp>
#include <korral/particles/forces.hpp>

namespace korral::particles::detail {

/// The lowest score stands for all, and of equal ones the lowest body's.
struct BodyScore {
  double score;
  Index body;

  friend KOKKOS_FUNCTION bool operator<(BodyScore const& a, BodyScore const& b) {
    return a.score < b.score || (a.score == b.score && a.body < b.body);
  }
};

/// This class is for a system that is all here. korral::mpi derives from it.
template <class Exec, class T>
class WholeSystem {
 public:
  WholeSystem() = default;
  WholeSystem(WholeSystem const&) = delete;
  WholeSystem& operator=(WholeSystem const&) = delete;
  virtual ~WholeSystem() = default;

  virtual void find_forces(Exec const& exec, ForceProblem<T> const& problem,
                           Scratch<Exec> scratch) const {
    solve(exec, problem, scratch);
  }

  virtual void find_jerks(Exec const& exec, Index count, Phase const* bodies,
                          ForceOptions const& options, AccelerationAndJerk* result,
                          Scratch<Exec> scratch) const {
    sum_jerks(exec, {count, bodies, count, bodies, result, false}, options, scratch);
  }

  virtual bool is_all_here() const { return true; }

  /// The lowest of all ranks' scores, with its body's number among all.
  virtual BodyScore lowest(BodyScore const& own) const { return own; }
};

/// What an integrator works on. All of it must outlive the integrator.
template <class Exec, class T>
struct Run {
  Exec const& exec;
  Motion<T> bodies;
  StepOptions const& options;
  ExternalField<Exec, T> const& external;
  WholeSystem<Exec, T> const& system;
  Scratch<Exec>& scratch;
};

}  // namespace korral::particles::detail
