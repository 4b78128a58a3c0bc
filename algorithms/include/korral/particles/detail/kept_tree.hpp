// What a solver keeps between evaluations: its cells until the bodies move, and its octree's shape
// and its ranks' domains for as long as they serve.
#pragma once

#include <any>
#include <optional>

#include <korral/particles/detail/gravity_tree.hpp>

namespace korral::particles::detail {

template <class Exec, class T>
class KeptTree {
 public:
  KeptTree() = default;
  KeptTree(KeptTree const&) = delete;
  KeptTree& operator=(KeptTree const&) = delete;
  ~KeptTree() = default;

  KeptOctree<Exec, T> octree;
  std::any domains;  ///< Those of korral::mpi.
  /// The tolerance at which the FMM last met the one that was asked for, or 0.
  double proven_aim = 0;

  void bodies_moved() { cells_.reset(); }

  /// The next evaluation gives what a new solver's would.
  void forget() {
    bodies_moved();
    octree.forget();
    domains.reset();
    proven_aim = 0;
  }

  /// The result of build(origin, memory), which is called again only if the bodies have moved, or
  /// the units or the expansions' degree are others. Fences `exec`.
  template <class Build>
  auto fitted(Exec const& exec, Triples<T const> const& positions, Units<T> const* device_units,
              int degree, Build const& build, Scratch<Exec> scratch) {
    using Cells = decltype(build(OctreeOrigin<Exec, T>{}, scratch));
    Units<T> const units = read_back("korral::particles::tree::keep", exec, device_units);
    if (!cells_.has_value() || degree != degree_ || !units.scales_like(units_)) {
      cells_.reset();
      // Barnes-Hut, of degree 0, has smaller leaves than the FMM.
      if ((degree == 0) != (degree_ == 0)) octree.forget();
      degree_ = degree;
      octree.forget_if_worn(exec, positions, scratch);
      cells_ = build(OctreeOrigin<Exec, T>{nullptr, &octree}, scope_.emplace(memory_));
      units_ = units;
    }
    return std::any_cast<Cells>(cells_);
  }

 private:
  Workspace<Exec> memory_;
  std::optional<Scratch<Exec>> scope_;
  std::any cells_;
  Units<T> units_{};
  int degree_ = 0;
};

}  // namespace korral::particles::detail
