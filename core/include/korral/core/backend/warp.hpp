// Groups of 32 GPU threads that branch together, and can vote.
#pragma once

#include <korral/core/backend/launch.hpp>

namespace korral::backend {

inline constexpr int lane_group_size = 32;

/// Whether lanes can pass values to each other. Kokkos has no portable way to.
template <class Exec>
inline constexpr bool has_lane_shuffles = has_vendor_library<Exec>;

template <class Exec>
class Warp {
 public:
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;

  KOKKOS_FUNCTION explicit Warp(Member const& member) : member_(member) {}

  KOKKOS_FUNCTION Index index() const {
    return Index{member_.league_rank()} * member_.team_size() + member_.team_rank();
  }

  KOKKOS_FUNCTION int lane() const {
    int own = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(member_, lane_group_size),
                         [&](int k) { own = k; });
    return own;
  }

  /// Every lane must call it.
  KOKKOS_FORCEINLINE_FUNCTION bool any(bool vote) const {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    return __any_sync(0xffffffffU, vote) != 0;
#else
    int votes = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(member_, lane_group_size),
        [&](int, int& sum) { sum += vote ? 1 : 0; }, votes);
    return votes != 0;
#endif
  }

  /// The next lane's values, or for the last lane the first's. It needs `has_lane_shuffles`.
  template <class T, std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, N> from_next_lane(Kokkos::Array<T, N> values) const {
    static_assert(has_lane_shuffles<Exec> || N == 0);
#if defined(KORRAL_IMPL_CUDA_DEVICE)
#pragma unroll
    for (std::size_t k = 0; k < N; ++k)
      values[k] = __shfl_sync(0xffffffffU, values[k], threadIdx.x + 1);
#endif
    return values;
  }

 private:
  Member const& member_;
};

template <class Exec, class Body>
struct WarpKernel {
  Index count;
  Body body;

  KOKKOS_FUNCTION void operator()(typename Warp<Exec>::Member const& member) const {
    Warp<Exec> const group(member);
    if (group.index() < count) body(group);
  }
};

/// Calls body(group) on every lane of `count` groups. For GPUs only.
template <class Exec, class Body>
void for_each_warp(std::string const& label, Exec const& exec, Index count, Body const& body) {
  constexpr int groups = 4;
  if (count <= 0) return;
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<groups * lane_group_size>> const policy(
      exec, league_size(label, (count + groups - 1) / groups), groups, lane_group_size);
  Kokkos::parallel_for(label, lightweight(policy), WarpKernel<Exec, Body>{count, body});
}

}  // namespace korral::backend
