// The hooks through which integrators get forces and minima, so that they also run across MPI
// ranks.
#pragma once

#include <memory>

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

/// Brings a pair force the bodies of this rank's domain, and then those of its halo, from the ranks
/// that have them. All but the counts are collective.
template <class Exec, class T>
class PairExchange {
 public:
  PairExchange() = default;
  PairExchange(PairExchange const&) = delete;
  PairExchange& operator=(PairExchange const&) = delete;
  virtual ~PairExchange() = default;

  /// Decides where each of the caller's bodies goes, until the next plan.
  virtual void plan(Exec const& exec, Triples<T const> const& positions, Scratch<Exec> scratch) = 0;
  virtual Index sent() const = 0;
  virtual Index owned() const = 0;
  virtual Index size() const = 0;  ///< With the halo.

  /// The result lasts until the next call.
  virtual T* fetch(Exec const& exec, T const* rows, Index width, Scratch<Exec> scratch) = 0;
  virtual std::int64_t* fetch_ids(Exec const& exec, std::int64_t const* ids,
                                  Scratch<Exec>& scratch) const = 0;
  virtual void give_back(Exec const& exec, T const* of_owned, Index width, T* rows,
                         Scratch<Exec> scratch) const = 0;
  virtual bool any(bool condition) const = 0;
};

/// This class is for a system that is all here. korral::mpi derives from it.
template <class Exec, class T>
class WholeSystem {
 public:
  WholeSystem() = default;
  WholeSystem(WholeSystem const&) = delete;
  WholeSystem& operator=(WholeSystem const&) = delete;
  virtual ~WholeSystem() = default;

  /// `kept` may be null.
  virtual void find_forces(Exec const& exec, ForceProblem<T> const& problem,
                           KeptTree<Exec, T>* kept, Scratch<Exec> scratch) const {
    solve(exec, problem, scratch, kept);
  }

  virtual void find_jerks(Exec const& exec, JerkProblem const& problem, ForceOptions const& options,
                          Scratch<Exec> scratch) const {
    sum_jerks(exec, problem, options, scratch);
  }

  /// `kept` if that is for these ranks, and null on one rank.
  virtual std::shared_ptr<PairExchange<Exec, T>> pair_exchange(
      std::shared_ptr<PairExchange<Exec, T>> const& /*kept*/, Vector3<T> const& /*box*/,
      T /*radius*/) const {
    return nullptr;
  }

  virtual bool is_all_here() const { return true; }
  virtual Index first_body() const { return 0; }

  /// The lowest of all ranks' scores, with its body's number among all.
  virtual BodyScore lowest(BodyScore const& own) const { return own; }
  virtual double total(double own) const { return own; }
};

}  // namespace korral::particles::detail
