// Launches work for warps: groups of GPU threads that run in lockstep, and can vote and shuffle.
// In Kokkos' terms a warp is one thread of a team, and its lanes are that thread's vector lanes.
#pragma once

#include <cstdint>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/workspace.hpp>

namespace korral::backend {

/// `Lanes` may be fewer than the hardware's, which then runs several of these in one warp.
template <class Exec, int Lanes>
class Warp {
  static_assert(Traits<Exec>::warp_size % Lanes == 0,
                "korral: this kernel needs more lanes than the device's warps have");
  static_assert(!Traits<Exec>::has_warp_shuffles || Lanes == Traits<Exec>::warp_size,
                "korral: the warp intrinsics here assume a whole warp");

 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  /// Kokkos has no vote, and its reduction is slow. So lanes vote in scratch memory, in one of two
  /// slots that take turns, by writing the vote's number.
  static constexpr bool votes_in_scratch =
      Traits<Exec>::warp_size > 0 && !Traits<Exec>::has_warp_shuffles;

  KOKKOS_FUNCTION explicit Warp(Member const& member) : member_(member) {
    if constexpr (votes_in_scratch) {
      slots_ = static_cast<unsigned*>(member.thread_scratch(0).get_shmem(2 * sizeof(unsigned)));
      store_relaxed(slots_, 0U);
      store_relaxed(slots_ + 1, 0U);
      barrier();
    }
  }

  /// This warp's number in the launch.
  KOKKOS_FUNCTION Index index() const {
    return Index{member_.league_rank()} * member_.team_size() + member_.team_rank();
  }

  KOKKOS_FUNCTION int lane() const {
    int own = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member_, Lanes), [&](int k) { own = k; });
    return own;
  }

  /// How many of the `Lanes` this thread has to stand for. It is 1, unless the launch got fewer.
  KOKKOS_FUNCTION int lanes_per_thread() const {
    int count = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member_, Lanes), [&](int) { ++count; });
    return count;
  }

  /// A warp vote: whether `condition` holds in any lane. Every lane must call it.
  KOKKOS_FORCEINLINE_FUNCTION bool any(bool condition) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return __any_sync(0xffffffffU, condition) != 0;
#else
    if constexpr (votes_in_scratch) {
      unsigned* const slot = slots_ + ++votes_ % 2;
      if (condition) store_relaxed(slot, votes_);
      barrier();
      return load_relaxed(slot) == votes_;
    } else {
      return ballot(condition) != 0;
    }
#endif
  }

  /// A bit for each lane in which `condition` holds. Every lane must call it, and those below.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ballot(bool condition) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return __ballot_sync(0xffffffffU, condition);
#else
    std::uint32_t bits = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, Lanes),
        [&](int k, std::uint32_t& sum) { sum += condition ? 1U << k : 0U; }, bits);
    return bits;
#endif
  }

  /// No lane goes on until all have finished their loads and stores so far.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {
    Kokkos::single(Kokkos::PerThread(member_), [] {});
  }

  /// The same for all the warps of this one's team.
  KOKKOS_FORCEINLINE_FUNCTION void team_barrier() const { member_.team_barrier(); }

  /// What the launch set aside for the team, uninitialised. Call it once.
  KOKKOS_FUNCTION void* team_memory(std::size_t bytes) const {
    return member_.team_scratch(0).get_shmem(bytes);
  }

  /// The `value` of lane `source`.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T broadcast(T value, int source) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return __shfl_sync(0xffffffffU, value, source);
#else
    T total = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, Lanes),
        [&](int k, T& sum) { sum += k == source ? value : T(0); }, total);
    return total;
#endif
  }

  /// The sum of the lanes' values, added in a fixed order.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T sum(T value) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
#pragma unroll
    for (int distance = 1; distance < Lanes; distance *= 2)
      value += __shfl_xor_sync(0xffffffffU, value, distance);
    return value;
#else
    T total = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, Lanes), [&](int, T& own) { own += value; }, total);
    return total;
#endif
  }

  /// The greatest of the lanes' floats or doubles, none of which may be NaN.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T max(T value) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
#if __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float>) {
      // One instruction finds the greatest integer, and with this flip floats order as integers.
      auto const flip = [](int bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
      return __int_as_float(flip(__reduce_max_sync(0xffffffffU, flip(__float_as_int(value)))));
    } else
#endif
    {
#pragma unroll
      for (int distance = 1; distance < Lanes; distance *= 2)
        value = fmax(value, __shfl_xor_sync(0xffffffffU, value, distance));
      return value;
    }
#else
    T greatest = value;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, Lanes), [&](int, T& own) { own = value; },
        Kokkos::Max<T>(greatest));
    return greatest;
#endif
  }

  /// A warp shuffle: the next lane's values, or for the last lane the first's.
  template <class T, std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, N> from_next_lane(Kokkos::Array<T, N> values) const {
    static_assert(Traits<Exec>::has_warp_shuffles || N == 0);
#if defined(KORRAL_IMPL_CUDA_DEVICE)
#pragma unroll
    for (std::size_t k = 0; k < N; ++k)
      values[k] = __shfl_sync(0xffffffffU, values[k], threadIdx.x + 1);
#endif
    return values;
  }

 private:
  Member const& member_;
  unsigned* slots_ = nullptr;
  mutable unsigned votes_ = 0;
};

template <class Exec, int Lanes, class Body>
struct WarpKernel {
  Index count;
  Body body;
  int* lanes_per_thread = nullptr;  ///< Set only by require_lanes.

  KOKKOS_FUNCTION void operator()(typename Warp<Exec, Lanes>::Member const& member) const {
    Warp<Exec, Lanes> const warp(member);
    if constexpr (Traits<Exec>::warp_size == 0) {
      if (lanes_per_thread != nullptr)
        Kokkos::atomic_max(lanes_per_thread, warp.lanes_per_thread());
    }
    if (warp.index() < count) body(warp);
  }
};

template <int PerTeam, class Exec, int Lanes, class Body>
void launch_warps(std::string const& label, Exec const& exec, Index count,
                  WarpKernel<Exec, Lanes, Body> const& kernel, std::size_t team_bytes = 0) {
  constexpr int per_team = Traits<Exec>::is_gpu ? PerTeam : 1;
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<per_team * Lanes>> policy(
      exec, league_size(label, (count + per_team - 1) / per_team), per_team, Lanes);
  if constexpr (Warp<Exec, Lanes>::votes_in_scratch)
    policy.set_scratch_size(0, Kokkos::PerThread(2 * sizeof(unsigned)));
  if (team_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(team_bytes));
  Kokkos::parallel_for(label, lightweight(policy), kernel);
}

/// Under SYCL, Kokkos silently shortens the vector length to the sub-group size that the compiler
/// chose for each kernel. So this runs the same kernel with no work, and asks it. Fences `exec`.
template <class Exec, int Lanes, int PerTeam = 4, class Body>
void require_lanes(std::string const& label, Exec const& exec, Body const& body) {
  Kokkos::View<int, typename Exec::memory_space> const found(Kokkos::view_alloc(exec, label));
  launch_warps<PerTeam>(label, exec, 1, WarpKernel<Exec, Lanes, Body>{0, body, found.data()});
  if (int const each = detail::read_back(label, exec, found.data()); each != 1) {
    detail::fail(label, "the kernel needs ", Lanes, " lanes in lockstep, but ", Exec::name(),
                 " gives it ", Lanes / each);
  }
}

/// Calls body(warp) on every lane of `count` warps. Throws if the device can't give it `Lanes`.
template <int Lanes, int PerTeam = 4, class Exec, class Body>
void for_each_warp(std::string const& label, Exec const& exec, Index count, Body const& body,
                   std::size_t team_bytes = 0) {
  if (count <= 0) return;
  if constexpr (Traits<Exec>::warp_size == 0)
    require_lanes<Exec, Lanes, PerTeam>(label, exec, body);
  launch_warps<PerTeam>(label, exec, count, WarpKernel<Exec, Lanes, Body>{count, body}, team_bytes);
}

}  // namespace korral::backend
