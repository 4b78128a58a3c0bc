// Launches thread teams (CUDA's blocks) with a struct in shared memory, for the GPU schedules.
#pragma once

#include <cstring>

#include <korral/core/backend/launch.hpp>
#include <korral/core/backend/memory.hpp>

namespace korral::backend {

/// How many items of `bytes` each a thread should hold. Odd, so that threads which read their own
/// runs of a shared tile hit different banks.
constexpr int items_per_thread(std::size_t bytes) {
  return static_cast<int>(std::min<std::size_t>(60 / bytes, 15)) | 1;
}

/// How many teams fill the device.
template <class Exec>
Index resident_teams(Exec const& exec) {
  return std::max(exec.concurrency() / Traits<Exec>::team_size, 4);
}

#if defined(KORRAL_IMPL_CUDA_DEVICE)
template <class T>
__device__ __forceinline__ T from_lane_below(T const& value, int distance) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_up_sync(0xffffffffU, word, distance);
  T result;
  memcpy(&result, words, sizeof(T));
  return result;
}
#endif

/// The `Lanes` for a team that calls `group_barrier`. Kokkos can make a warp wait only if its
/// threads are launched as vector lanes.
template <class Exec>
inline constexpr int lanes_for_groups =
    Traits<Exec>::warp_size > 0 && !Traits<Exec>::has_warp_shuffles ? 32 : 1;

template <class Exec, int Lanes = 1>
class Team {
 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  static constexpr int size = Traits<Exec>::team_size;
  /// A group is this many consecutive threads, which lie in one warp on any GPU.
  static constexpr int group_size = std::min(size, 16);

  /// Tiles are sized by it, so it must be the same in the host's pass and the device's.
  template <class T>
  struct ScanStorage {
    T slots[size / (Traits<Exec>::has_warp_shuffles ? Traits<Exec>::warp_size : 1)];
  };

  KOKKOS_FUNCTION explicit Team(Member const& member)
      : member_(&member), index_(member.league_rank()), rank_(member.team_rank() * Lanes) {
    if constexpr (Lanes > 1) {
      int lane = 0;
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(member, Lanes), [&](int k) { lane = k; });
      rank_ += lane;
    }
  }

  /// For a launch that isn't Kokkos'.
  KOKKOS_FUNCTION Team(int index, int rank) : index_(index), rank_(rank) {}

  /// This team's number in the launch.
  KOKKOS_FUNCTION Index index() const { return index_; }
  /// This thread's number in the team.
  KOKKOS_FUNCTION int rank() const { return rank_; }

  /// A number such that the teams with lower ones have started, so this team may wait for them.
  /// `started` is 0 before the launch, and `slot` is in shared memory. Every thread must call it.
  KOKKOS_FORCEINLINE_FUNCTION Index index_by_start([[maybe_unused]] std::uint64_t* started,
                                                   [[maybe_unused]] Index& slot) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return index_;  // Blocks start in order, which CUB's scans also rely on.
#else
    if (rank_ == 0) slot = static_cast<Index>(Kokkos::atomic_fetch_add(started, std::uint64_t{1}));
    barrier();
    return slot;
#endif
  }

  /// An atomic add in shared memory.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_add(T* counter, T amount) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return atomicAdd(counter, amount);
#else
    return Kokkos::atomic_fetch_add(counter, amount);
#endif
  }

  /// Waits for the threads of this one's group, or for more. Every thread must call it.
  KOKKOS_FORCEINLINE_FUNCTION void group_barrier() const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    __syncwarp();
#else
    if constexpr (Lanes > 1) {
      Kokkos::single(Kokkos::PerThread(*member_), [] {});
    } else {
      barrier();
    }
#endif
  }

  KOKKOS_FUNCTION void barrier() const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    __syncthreads();
#else
    member_->team_barrier();
#endif
  }

  /// Whether `condition` holds in any thread. Every thread must call it.
  KOKKOS_FUNCTION bool any(bool condition) const {
    int count = condition ? 1 : 0;
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    count = __syncthreads_or(count);
#else
    static_assert(Lanes == 1);
    member_->team_reduce(Kokkos::Sum<int>(count));
#endif
    return count != 0;
  }

  /// A prefix sum over the team's threads; rank 0 gets its own value. Every thread must call it. It
  /// is a barrier, and `storage` is free again after the next one.
  template <class T, class Op>
  KOKKOS_FORCEINLINE_FUNCTION T exclusive_scan(T const& value, Op const& op,
                                               ScanStorage<T>& storage) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    constexpr int group = Traits<Exec>::warp_size;
    int const lane = rank() % group;
    T through = value;
#pragma unroll
    for (int distance = 1; distance < group; distance *= 2) {
      T const below = from_lane_below(through, distance);
      if (lane >= distance) through = op(below, through);
    }
    if (lane == group - 1) storage.slots[rank() / group] = through;
    T const in_group = from_lane_below(through, 1);
    barrier();
    auto const group_total = [&](int g) { return storage.slots[g]; };
#else
    constexpr int group = size >= 256 ? 16 : 2;
    int const lane = rank() % group;
    storage.slots[rank()] = value;
    barrier();
    if (lane == 0) {
      for (int slot = rank() + 1; slot < rank() + group && slot < size; ++slot) {
        storage.slots[slot] = op(storage.slots[slot - 1], storage.slots[slot]);
      }
    }
    barrier();
    T const in_group = lane == 0 ? value : storage.slots[rank() - 1];
    auto const group_total = [&](int g) { return storage.slots[g * group + group - 1]; };
#endif
    if (rank() < group) return in_group;
    T before = group_total(0);
    KORRAL_UNROLL(16)
    for (int g = 1; g < size / group; ++g) {
      if (g < rank() / group) before = op(before, group_total(g));
    }
    return lane == 0 ? before : static_cast<T>(op(before, in_group));
  }

 private:
  Member const* member_ = nullptr;
  int index_;
  int rank_;
};

template <class Exec, int Lanes, class Shared, class Body>
struct TeamKernel {
  Body body;

  KOKKOS_FUNCTION void operator()(typename Team<Exec>::Member const& member) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    static_assert(sizeof(Shared) <= Traits<Exec>::static_shared_bytes,
                  "korral: a tile of these values doesn't fit a GPU team's shared memory; use a "
                  "smaller type, or indices");
    // Kokkos' scratch hands out generic pointers, which cost more than shared-memory ones.
    __shared__ alignas(Shared) unsigned char bytes[sizeof(Shared)];
#else
    void* const bytes = member.team_shmem().get_shmem_aligned(sizeof(Shared), alignof(Shared));
#endif
    body(Team<Exec, Lanes>(member), *reinterpret_cast<Shared*>(bytes));
  }
};

/// A kernel's `Shared` may say how many teams a multiprocessor should hold, which limits their
/// registers.
template <class Shared>
inline constexpr unsigned teams_at_once = 0;
template <class Shared>
  requires requires { Shared::teams_at_once; }
inline constexpr unsigned teams_at_once<Shared> = Shared::teams_at_once;

/// Calls body(team, shared) on every thread of `count` teams. `shared` starts uninitialised.
/// An `Occupancy` below 100% runs fewer teams at once, and leaves their shared memory to the cache.
template <class Shared, int Occupancy = 100, int Lanes = 1, class Exec, class Body>
void for_each_team(std::string const& label, Exec const& exec, Index count, Body const& body) {
  if (count <= 0) return;
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Traits<Exec>::team_size, teams_at_once<Shared>>>
      policy(exec, league_size(label, count), Traits<Exec>::team_size / Lanes, Lanes);
  if constexpr (Traits<Exec>::static_shared_bytes == 0) {
    policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(Shared) + alignof(Shared)));
  }
  TeamKernel<Exec, Lanes, Shared, Body> const kernel{body};
  if constexpr (Occupancy < 100 && Traits<Exec>::is_gpu) {
    namespace hints = Kokkos::Experimental;
    Kokkos::parallel_for(
        label, hints::prefer(lightweight(policy), hints::DesiredOccupancy(Occupancy)), kernel);
  } else {
    Kokkos::parallel_for(label, lightweight(policy), kernel);
  }
}

}  // namespace korral::backend
