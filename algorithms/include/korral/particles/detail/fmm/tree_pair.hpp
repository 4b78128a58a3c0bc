// What the kernels of one FMM evaluation read: a tree of targets, and the trees of sources that act
// on it. There are several of those across ranks, and copies of each in a periodic box.
#pragma once

#include <korral/core/detail/dual_trees/dual_walk.hpp>
#include <korral/particles/detail/fmm/trees.hpp>

namespace korral::particles::detail {

/// A box's near images. The first is the box itself. A kernel moves its target by -shift(image).
template <class T>
struct NearImages : TreeCopies {
  Packed<T, 4> const* shifts = nullptr;
  Vector3<T> box = {};

  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> shift(int image) const {
    return image == 0 ? Vector3<T>{} : position_of(shifts[image]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> nearest(Vector3<T> const& d) const {
    if (count == 1) return d;
    auto const fold = [](T x, T side) {
      return 2 * x > side ? x - side : 2 * x < -side ? x + side : x;
    };
    return {fold(d.x, box.x), fold(d.y, box.y), fold(d.z, box.z)};
  }
};

template <class T>
struct TreePair {
  TargetCell<T> const* targets = nullptr;
  SourceCell<T> const* sources = nullptr;
  Packed<T, 4> const* target_bodies = nullptr;
  Packed<T, 4> const* source_bodies = nullptr;
  T const* target_inverse_supports = nullptr;
  T const* source_inverse_supports = nullptr;
  SourceRoots roots;
  NearImages<T> images;
  T softening_squared = 0;
  bool has_splines = false;
  bool at_sources = false;  ///< The first source tree is the target tree.

  /// Whether a leaf is so full that it must be one position, and can stand as one body.
  KOKKOS_FUNCTION bool is_crowd(CellLinks const& leaf) const {
    return leaf.end - leaf.begin > fmm_leaf_bodies && !has_splines;
  }

  /// How many of a leaf's bodies have to be worked out.
  KOKKOS_FUNCTION int distinct_bodies(CellLinks const& leaf) const {
    return is_crowd(leaf) ? 1 : static_cast<int>(leaf.end - leaf.begin);
  }

  KOKKOS_FUNCTION bool holds_targets_in(int image) const { return at_sources && image == 0; }
};

/// The group's lanes hold `count` bodies, and then the last again.
template <class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION auto load_bodies(Group const& group, Packed<T, 4> const* bodies,
                                             int count) {
  std::int32_t places[Group::lanes / Group::threads];
  for (int k = 0; k < Group::lanes / Group::threads; ++k)
    places[k] = Kokkos::min(k + group.thread(), count - 1);
  return group.gather(bodies->values.data(), 4, places);
}

}  // namespace korral::particles::detail
