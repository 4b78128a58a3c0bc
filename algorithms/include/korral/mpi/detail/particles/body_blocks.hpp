// Packs bodies and their forces for MPI, and migrates them to the ranks that compute the forces.
#pragma once

#include <korral/core/detail/pairs/all_pairs_common.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/mpi/detail/common/send_plan.hpp>
#include <korral/particles/detail/force_problem.hpp>

namespace korral::mpi::detail {

using particles::detail::find_magnitudes;
using particles::detail::ForceProblem;
using particles::detail::Magnitudes;
using particles::detail::Sources;

template <class T>
struct BodyBlock {
  Packed<T, 4>* bodies;  ///< x, y, z and the mass.
  Packed<T, 4>* fields;  ///< The acceleration and the potential.
  Index count;

  BodyBlock part(Index begin, Index end) const {
    begin = std::min(begin, count);
    return {bodies + begin, fields + begin, std::min(end, count) - begin};
  }

  Sources<T> sources() const {
    return {triples_of(bodies).as_const(), column_of(bodies, 3).as_const()};
  }

  /// The pull of `others` on these, which may be the same.
  ForceProblem<T> forces_from(BodyBlock const& others, bool with_potentials,
                              particles::ForceOptions const& options) const {
    return {others.sources(),
            sources().positions,
            bodies == others.bodies,
            {triples_of(fields), with_potentials ? column_of(fields, 3) : Strided<T>{}},
            options};
  }

 private:
  Strided<T> column_of(Packed<T, 4>* rows, int c) const {
    if (count == 0) return {};
    return {reinterpret_cast<T*>(rows) + c, count, 4};
  }
  Triples<T> triples_of(Packed<T, 4>* rows) const {
    return {column_of(rows, 0), column_of(rows, 1), column_of(rows, 2)};
  }
};

/// What the ranks must agree on before they sum forces.
template <class T>
struct SystemTotals {
  Magnitudes<T> largest;
  Index bodies;
  bool wants_potentials;
  Index targets;
  bool has_charges;
  bool has_softenings;

  friend SystemTotals operator+(SystemTotals const& a, SystemTotals const& b) {
    return {a.largest + b.largest,
            a.bodies + b.bodies,
            a.wants_potentials || b.wants_potentials,
            a.targets + b.targets,
            a.has_charges || b.has_charges,
            a.has_softenings || b.has_softenings};
  }
};

template <class Exec, class T>
SystemTotals<T> reduce_system(Exec const& exec, Communicator const& ranks,
                              ForceProblem<T> const& problem, Index targets, bool has_charges,
                              Scratch<Exec> scratch) {
  auto* const largest = scratch.template take<Magnitudes<T>>(exec, 1);
  find_magnitudes(exec, problem, largest, scratch);
  return ranks.sum(SystemTotals<T>{read_back("korral::mpi::forces::totals", exec, largest),
                                   problem.sources.masses.size, problem.wants_potentials(), targets,
                                   has_charges, problem.has_own_softenings()});
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void clear_fields(Exec const& exec, BodyBlock<T> const& block) {
  backend::for_each_index(
      "korral::mpi::forces::clear", exec, block.count,
      KOKKOS_LAMBDA(Index i) { block.fields[i] = {}; });
}

/// Sends the bodies, in `order` if that is given, to the ranks that will sum their forces. Returns
/// those that came. Empty masses count as 0.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS BodyBlock<T> migrate_bodies(Exec const& exec, Communicator const& ranks,
                                                 SendPlan const& plan, Sources<T> const& own,
                                                 Scratch<Exec>& scratch) {
  std::uint32_t const* const order = plan.order;
  auto* const bodies = send_items<Packed<T, 4>>(
      exec, ranks, plan.routing,
      KOKKOS_LAMBDA(Index k) {
        Index const i = order != nullptr ? order[k] : k;
        Vector3<T> const at = own.positions[i];
        return Packed<T, 4>{{at.x, at.y, at.z, own.masses.size != 0 ? own.masses[i] : 0}};
      },
      scratch);
  Index const count = plan.routing.received();
  BodyBlock<T> const block{bodies, scratch.template take<Packed<T, 4>>(exec, count), count};
  clear_fields(exec, block);
  return block;
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void return_fields(Exec const& exec, Communicator const& ranks,
                                        SendPlan const& plan, BodyBlock<T> const& migrated,
                                        ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  std::uint32_t const* const order = plan.order;
  auto* const fields = scratch.template take<Packed<T, 4>>(exec, plan.routing.sent());
  all_to_all(exec, ranks, plan.routing.reversed(), migrated.fields, fields);
  backend::for_each_index(
      "korral::mpi::forces::store", exec, plan.routing.sent(), KOKKOS_LAMBDA(Index k) {
        Index const i = order != nullptr ? order[k] : k;
        auto const& field = fields[k].values;
        problem.store_result(i, {{field[0], field[1], field[2]}, field[3]});
      });
}

}  // namespace korral::mpi::detail
