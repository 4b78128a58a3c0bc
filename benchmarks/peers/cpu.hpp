// Hand-written CPU code. Kokkos only supplies its threads. Each function sets its job up, and
// returns the part to time.
#pragma once

#include <cstdint>
#include <functional>

#include "cuda.hpp"

namespace korral::peers {

/// Each SIMD lane holds a target, and each source is broadcast. It uses the hardware's estimate of
/// 1/sqrt, refined to the type's precision. The softening must be positive.
template <class T>
std::function<void()> simd_forces(std::int64_t count, T const* positions, T const* masses,
                                  T* accelerations, T softening);

/// Direction-optimising BFS on a symmetric graph. It takes the source.
std::function<void(std::int64_t)> cpu_direction_bfs(CsrArrays const& graph, std::int32_t* depths);

}  // namespace korral::peers
