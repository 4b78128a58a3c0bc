// Runs a chain of small dependent steps without a wait for the host between them. A step has
// phases, and a phase has tasks, each for a lane group of doubles. A chain has:
//   State                             what the phases share, which starts as State{}
//   numbers()                         how many doubles they share beside it
//   phases, tasks(phase)              a phase is passed as a StaticInt
//   chain(phase, group, task, room)   must change nothing once the chain has ended
//   has_ended(state)
#pragma once

#include <string>

#include <korral/core/detail/support/lane_group.hpp>
#include <korral/core/detail/support/static_int.hpp>

namespace korral::detail {

template <class State>
struct ChainRoom {
  State* state;
  double* numbers;
};

/// The lane groups that `run_chain_in_one_launch` has.
template <class Exec>
inline constexpr int groups_in_one_launch = backend::Traits<Exec>::is_gpu ? 8 : 1;

template <class Chain>
struct ChainInOneLaunch {
  using State = typename Chain::State;
  static constexpr int most_steps = 1 << 16;

  Chain chain;
  ChainRoom<State> room_of_a_cpu;

  void operator()(Index /*only*/) const {
    take_steps(LaneGroupCpu<double>{}, 0, 1, room_of_a_cpu, [] {});
  }

  template <class Exec>
  KOKKOS_FUNCTION void operator()(backend::Warp<Exec, most_lanes> const& warp) const {
    auto* const state = static_cast<State*>(warp.team_memory(shared_bytes()));
    take_steps(LaneGroupGpu<double, backend::Warp<Exec, most_lanes>>{warp, warp.lane()},
               static_cast<int>(warp.index()), groups_in_one_launch<Exec>,
               {state, reinterpret_cast<double*>(state + 1)}, [&] { warp.team_barrier(); });
  }

  KOKKOS_FUNCTION std::size_t shared_bytes() const {
    return sizeof(State) + sizeof(double) * static_cast<std::size_t>(chain.numbers());
  }

  template <class Group, class Barrier>
  [[gnu::flatten]] KOKKOS_FUNCTION void take_steps(Group const& group, int own, int groups,
                                                   ChainRoom<State> const& room,
                                                   Barrier const& barrier) const {
    if (own == 0 && group.thread() == 0) *room.state = State{};
    barrier();
    for (int step = 0; step < most_steps && !chain.has_ended(*room.state); ++step) {
      nest(StaticInt<Chain::phases>{}, [&](auto phase) {
        for (int task = own; task < chain.tasks(phase); task += groups)
          chain(phase, group, task, room);
        barrier();
      });
    }
  }
};

template <class Chain, class Exec>
ChainRoom<typename Chain::State> take_room(Exec const& exec, Chain const& chain,
                                           Scratch<Exec>& scratch) {
  return {scratch.template take<typename Chain::State>(exec, 1),
          scratch.template take<double>(exec, chain.numbers())};
}

/// For steps that cost less than a launch: one GPU team or CPU thread takes them. It may stop
/// before the chain has ended. Doesn't fence.
template <class Exec, class Chain>
void run_chain_in_one_launch(std::string const& label, Exec const& exec, Chain const& chain,
                             Scratch<Exec> scratch) {
  if constexpr (backend::Traits<Exec>::is_gpu) {
    ChainInOneLaunch<Chain> const kernel{chain, {}};
    backend::for_each_warp<most_lanes, groups_in_one_launch<Exec>>(
        label, exec, groups_in_one_launch<Exec>, kernel, kernel.shared_bytes());
  } else {
    backend::for_each_index(label, exec, 1,
                            ChainInOneLaunch<Chain>{chain, take_room(exec, chain, scratch)});
  }
}

template <class Chain, class Phase>
struct ChainPhase {
  Chain chain;
  ChainRoom<typename Chain::State> room;

  template <class Group>
  [[gnu::flatten]] KOKKOS_FUNCTION void operator()(Group const& group, Index task) const {
    chain(Phase{}, group, static_cast<int>(task), room);
  }
};

template <class State>
struct BeginChain {
  State* state;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *state = State{}; }
};

template <class Exec, class Chain, int... Phases>
void launch_step(std::string const& label, Exec const& exec, Chain const& chain,
                 ChainRoom<typename Chain::State> const& room,
                 std::integer_sequence<int, Phases...> /*all*/) {
  (for_each_lane_group<double>(label, exec, 0, chain.tasks(Phases),
                               ChainPhase<Chain, StaticInt<Phases>>{chain, room}),
   ...);
}

/// For steps that need the whole machine: each phase is a launch. The host queues ever longer
/// batches of steps, and looks only after each. Fences `exec`.
template <class Exec, class Chain>
void run_chain_in_batches(std::string const& label, Exec const& exec, Chain const& chain,
                          Scratch<Exec> scratch) {
  constexpr int longest_batch = 128;
  auto const room = take_room(exec, chain, scratch);
  backend::for_each_index(label, exec, 1, BeginChain<typename Chain::State>{room.state});
  for (int batch = 2;; batch = std::min(2 * batch, longest_batch)) {
    for (int step = 0; step < batch; ++step)
      launch_step(label, exec, chain, room, std::make_integer_sequence<int, Chain::phases>{});
    if (chain.has_ended(read_back(label, exec, room.state))) return;
  }
}

}  // namespace korral::detail
