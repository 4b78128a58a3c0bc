// Distributed direct forces, by passing blocks of bodies round a ring of ranks. The bodies are
// first evened out. Each block travels only half way round, since one evaluation gives the forces
// on both blocks; the visiting block's are sent straight to its owner. Messages overlap the next
// evaluation.
#pragma once

#include <korral/mpi/detail/particles/block_forces.hpp>
#include <korral/particles/detail/jerks.hpp>
#include <korral/particles/detail/solve.hpp>

namespace korral::mpi::detail {

using particles::detail::ForceProblem;
using particles::detail::JerkProblem;
using particles::detail::Phase;
using particles::detail::sum_directly;
using particles::detail::sum_jerks;
using particles::detail::Units;

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void add_fields(Exec const& exec, BodyBlock<T> const& block,
                                     Packed<T, 4> const* more) {
  backend::for_each_index(
      "korral::mpi::forces::add", exec, block.count,
      KOKKOS_LAMBDA(Index i) { add_to(block.fields[i].values, more[i].values); });
}

struct Ring {
  int rank;
  std::vector<Index> starts;

  int size() const { return static_cast<int>(starts.size()) - 1; }
  int ahead(int steps) const { return (rank + size() + steps) % size(); }
  Index count(int steps) const { return starts[ahead(steps) + 1] - starts[ahead(steps)]; }

  /// Hands the block from `steps` ahead back, and takes the one after it.
  template <class Body>
  void pass(int steps, Body const* block, Body* next, MessageList& list) const {
    list.sends.push_back(Message::of(ahead(-1), block, count(steps)));
    list.receives.push_back(Message::of(ahead(1), next, count(steps + 1)));
  }
};

template <class Exec, class T>
void sum_round_ring(Exec const& exec, Communicator const& ranks, ForceProblem<T> const& problem,
                    SystemTotals<T> const& system, Scratch<Exec> scratch) {
  using Four = Packed<T, 4>;
  Ring const ring{ranks.rank(), even_starts(system.bodies, ranks.size())};
  SendPlan const plan{nullptr, {ring.rank, ranks.starts(problem.targets.size()), ring.starts}};
  BodyBlock<T> const own = migrate_bodies(exec, ranks, plan, problem.sources, scratch);
  Index const most = ring.starts[1];
  auto visitors = take_double_buffer<Four>(exec, most, scratch);
  auto reactions = take_double_buffer<Four>(exec, most, scratch);
  auto* const returned = scratch.template take<Four>(exec, own.count);
  BodyBlock<T> const host{own.bodies, scratch.template take<Four>(exec, own.count), own.count};
  Units<T> const* const units = upload(exec, std::vector{Units<T>(system.largest)}, scratch);

  int const evaluations = ring.size() / 2;
  auto const interact = [&](int step) {
    if (step == 0)
      return sum_directly(exec, own.forces_from(own, system.wants_potentials, problem.options),
                          scratch);
    BodyBlock<T> const visitor{visitors.current, reactions.current, ring.count(step)};
    clear_fields(exec, host);
    clear_fields(exec, visitor);
    // Opposite ranks both hold both blocks, so each takes half of the lower rank's.
    bool const faces = 2 * step == ring.size();
    bool const is_lower = ring.rank < step;
    sum_between_blocks(exec, faces && is_lower ? host.part(0, most / 2) : host,
                       faces && !is_lower ? visitor.part(most / 2, most) : visitor, system, units,
                       problem.options, scratch);
    add_fields(exec, own, host.fields);
  };

  Exchanges<Exec> exchange(exec, ranks, 4 * most * Index{sizeof(Four)});
  ranks.impl_check();
  for (int step = 0; step <= evaluations + 1; ++step, visitors.flip(), reactions.flip()) {
    if (step < evaluations)
      ring.pass(step, step == 0 ? own.bodies : visitors.current, visitors.spare, exchange.list);
    if (step > 1) {
      exchange.list.sends.push_back(
          Message::of(ring.ahead(step - 1), reactions.spare, ring.count(step - 1)));
      exchange.list.receives.push_back(Message::of(ring.ahead(1 - step), returned, own.count));
    }
    exchange.start();
    if (step <= evaluations) exchange.compute([&] { interact(step); });
    exchange.finish();
    if (step > 1) exchange.compute([&] { add_fields(exec, own, returned); });
  }
  exchange.throw_if_failed();
  return_fields(exec, ranks, plan, own, problem, scratch);
}

/// Here the shares stay as they are, and each goes all the way round. Calls visit(share, size,
/// is_own) for each, starting with this rank's.
template <class Exec, class Body, class Visit>
void visit_all_shares(Exec const& exec, Communicator const& ranks, Index count, Body const* bodies,
                      Visit const& visit, Scratch<Exec>& scratch) {
  Ring const ring{ranks.rank(), ranks.starts(count)};
  Index most = 0;
  for (int step = 1; step < ring.size(); ++step) most = std::max(most, ring.count(step));
  auto visitors = take_double_buffer<Body>(exec, most, scratch);
  Exchanges<Exec> exchange(exec, ranks, 2 * std::max(most, count) * Index{sizeof(Body)});
  ranks.impl_check();
  for (int step = 0; step < ring.size(); ++step, visitors.flip()) {
    Body const* const visitor = step == 0 ? bodies : visitors.current;
    if (step + 1 < ring.size()) ring.pass(step, visitor, visitors.spare, exchange.list);
    exchange.start();
    exchange.compute([&] { visit(visitor, ring.count(step), step == 0); });
    exchange.finish();
  }
  exchange.throw_if_failed();
}

template <class Exec>
void sum_jerks_round_ring(Exec const& exec, Communicator const& ranks, JerkProblem const& problem,
                          particles::ForceOptions const& options, Scratch<Exec> scratch) {
  visit_all_shares(
      exec, ranks, problem.sources, problem.source,
      [&](Phase const* share, Index size, bool is_own) {
        sum_jerks(exec, {problem.targets, problem.target, size, share, problem.result, !is_own},
                  options, scratch);
      },
      scratch);
}

/// For what can't use one evaluation for both sides: other targets, a box, or own softenings.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_from_all_shares(Exec const& exec, Communicator const& ranks,
                                              ForceProblem<T> const& problem, bool has_softenings,
                                              Scratch<Exec> scratch) {
  using Body = Kokkos::Array<T, 5>;
  Sources<T> const own = problem.sources;
  auto* const bodies = scratch.template take<Body>(exec, own.masses.size);
  backend::for_each_index(
      "korral::mpi::forces::pack", exec, own.masses.size, KOKKOS_LAMBDA(Index i) {
        Vector3<T> const at = own.positions[i];
        bodies[i] = {at.x, at.y, at.z, own.masses[i], has_softenings ? own.softenings[i] : 0};
      });
  auto const add_parts = [&](particles::detail::FieldSum* results) {
    auto const add_share = [&](Body const* share, Index size, bool is_own) {
      if (size == 0) return;
      auto const column = [&](Index c) {
        return Strided<T const>{reinterpret_cast<T const*>(share) + c, size, 5};
      };
      ForceProblem<T> part = problem;
      part.sources = {{column(0), column(1), column(2)},
                      column(3),
                      has_softenings ? column(4) : Strided<T const>{}};
      part.at_sources = problem.at_sources && is_own;
      part.target_softenings = problem.softenings_of_targets();
      add_directly(exec, part, results, scratch);
    };
    Scratch<Exec> inner(scratch);
    visit_all_shares(exec, ranks, own.masses.size, bodies, add_share, inner);
  };
  sum_in_parts(exec, problem, add_parts, scratch);
}

}  // namespace korral::mpi::detail
