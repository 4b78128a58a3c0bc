// A union-find forest that threads share. Every vertex points at a lower one, or at itself.
#pragma once

#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/support/strided.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph::detail {

/// Whatever a vertex has pointed at stays among its ancestors, so a stale load is only slower.
template <class Vertex>
struct Forest {
  Strided<Vertex> parents;

  KOKKOS_FORCEINLINE_FUNCTION Vertex* link(Vertex v) const {
    return &parents[static_cast<Index>(v)];
  }

  /// Points v at its root, which it returns. No trees may be joined meanwhile.
  KOKKOS_FORCEINLINE_FUNCTION Vertex flatten(Vertex v) const {
    Vertex at = backend::load_cached(link(v));
    for (int hops = 0;; ++hops) {
      // On a long chain, threads must see each other's short cuts.
      Vertex const up = hops < 4 ? backend::load_cached(link(at)) : backend::load_relaxed(link(at));
      if (up == at) return at;
      backend::store_relaxed(link(v), at = up);
    }
  }

  /// Climbs to a root, and halves the path on the way.
  KOKKOS_FORCEINLINE_FUNCTION Vertex climb(Vertex v) const {
    for (Vertex up = backend::load_cached(link(v)); up != v;) {
      Vertex const above = backend::load_cached(link(up));
      if (above != up) backend::store_relaxed(link(v), above);
      v = up;
      up = above;
    }
    return v;
  }

  KOKKOS_FORCEINLINE_FUNCTION void join(Vertex a, Vertex b) const {
    for (;;) {
      a = climb(a);
      b = climb(b);
      if (a == b) return;
      Vertex const high = Max{}(a, b);
      b = Min{}(a, b);
      a = Kokkos::atomic_compare_exchange(link(high), high, b);
      if (a == high) return;
    }
  }
};

}  // namespace korral::graph::detail
