// The facts about each machine that Korral's kernels depend on. Constants that belong to an
// algorithm, such as tile sizes, stay with that algorithm.
#pragma once

#include <cstddef>

#include <korral/core/backend/space.hpp>

// A size above 0 runs the GPU schedules on CPU teams of that size, so that tests can cover them.
#ifndef KORRAL_IMPL_HOST_TEAM_SIZE
#define KORRAL_IMPL_HOST_TEAM_SIZE 0
#endif

namespace korral::backend {

/// What holds for any execution space, using only portable Kokkos.
template <class Exec>
struct PortableTraits {
  static constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  /// The threads in a team, which CUDA and HIP call a block.
  static constexpr int team_size = is_gpu ? 256 : KORRAL_IMPL_HOST_TEAM_SIZE;
  /// The lanes that run in lockstep, or 0 where only a running kernel knows, as under SYCL.
  static constexpr int warp_size = 0;
  /// Whether a warp's lanes can exchange registers. Kokkos has no portable call for it.
  static constexpr bool has_warp_shuffles = false;
  /// Whether the teams of one launch can wait for each other.
  static constexpr bool has_grid_barrier = false;
  /// The statically declared shared memory that a team may have. With 0 it uses Kokkos' scratch.
  static constexpr std::size_t static_shared_bytes = 0;
  /// Whether a vendor's library of sorts and scans (CUB) is at hand.
  static constexpr bool has_vendor_library = false;
  /// Whether a launch returns only when its kernel has finished.
  static constexpr bool launches_synchronously = !is_gpu;
};

template <class Exec>
struct Traits : PortableTraits<Exec> {};

#if defined(KOKKOS_ENABLE_CUDA)
template <>
struct Traits<Kokkos::Cuda> : PortableTraits<Kokkos::Cuda> {
  static constexpr int warp_size = 32;
#if defined(KORRAL_IMPL_CUDA)
  static constexpr bool has_warp_shuffles = true;
  static constexpr bool has_grid_barrier = true;
  /// A block has 48 KiB, of which Kokkos keeps a double for each thread and two more.
  static constexpr std::size_t static_shared_bytes = 48 * 1024 - (team_size + 2) * sizeof(double);
  static constexpr bool has_vendor_library = true;
#endif
};
#endif

#if defined(KOKKOS_ENABLE_HIP)
template <>
struct Traits<Kokkos::HIP> : PortableTraits<Kokkos::HIP> {
  /// AMD calls it a wavefront.
  static constexpr int warp_size = Kokkos::Impl::HIPTraits::WarpSize;
};
#endif

#if defined(KOKKOS_ENABLE_HPX) && defined(KOKKOS_ENABLE_IMPL_HPX_ASYNC_DISPATCH)
template <>
struct Traits<Kokkos::Experimental::HPX> : PortableTraits<Kokkos::Experimental::HPX> {
  static constexpr bool launches_synchronously = false;
};
#endif

/// Whether patterns take their GPU schedule, of teams that share tiles.
template <class Exec>
inline constexpr bool uses_teams = Traits<Exec>::team_size > 0;

}  // namespace korral::backend
