// An octree's shape, kept while its bodies move. Cells are measured anew from their bodies, so an
// old shape is never wrong, but it grows slow as the bodies of a leaf drift apart.
#pragma once

#include <korral/core/detail/support/copies.hpp>
#include <korral/particles/detail/force_problem.hpp>
#include <korral/spatial/detail/index_state.hpp>
#include <korral/spatial/detail/octree.hpp>

namespace korral::particles::detail {

struct OctreeShape {
  std::vector<Index> levels;
  Index capacity = 0;  ///< Of `links`.
  CellLinks const* links = nullptr;
  std::uint32_t const* order = nullptr;
};

/// The longest side of the box round a run of bodies that were neighbours along the curve.
template <class T>
struct RunSize {
  static constexpr Index run = 32;

  Triples<T const> positions;
  std::uint32_t const* order;

  Index runs() const { return ceil_div(positions.size(), run); }

  KOKKOS_FUNCTION T operator()(Index r) const {
    spatial::detail::Box<T> box;
    for (Index k = r * run; k < Kokkos::min((r + 1) * run, positions.size()); ++k)
      box = box + spatial::detail::Box<T>{positions[order[k]], positions[order[k]]};
    return box.longest_side();
  }
};

template <class Exec, class T>
class KeptOctree {
 public:
  bool has_shape() const { return !shape_.levels.empty(); }
  OctreeShape const& shape() const { return shape_; }
  void forget() { shape_ = {}; }

  /// Keeps no shape with a crowded leaf, whose bodies would have to stay at one position.
  KORRAL_HOLDS_LAMBDAS void keep(Exec const& exec, OctreeShape const& shape,
                                 std::uint32_t leaf_bodies, Triples<T const> const& positions,
                                 Scratch<Exec> scratch) {
    using spatial::detail::reserved;
    std::string const name = "korral::particles::tree::keep";
    Index const cells = shape.levels.back();
    CellLinks const* const built = shape.links;
    auto const is_crowded = KOKKOS_LAMBDA(Index c) {
      return built[c].child == 0 && built[c].end - built[c].begin > leaf_bodies;
    };
    if (korral::transform_reduce(name, exec, 0, cells, is_crowded, scratch) != 0) return;
    auto* const links = reserved<CellLinks>(exec, link_memory_, shape.capacity);
    auto* const order = reserved<std::uint32_t>(exec, order_memory_, positions.size());
    copy_values(exec, links, built, cells);
    copy_values(exec, order, shape.order, positions.size());
    RunSize<T> const size_of{positions, order};
    T* const sizes = reserved<T>(exec, size_memory_, size_of.runs());
    korral::parallel_for(
        name, exec, 0, size_of.runs(), KOKKOS_LAMBDA(Index r) { sizes[r] = size_of(r); });
    shape_ = {shape.levels, shape.capacity, links, order};
  }

  /// Forgets the shape once its runs fill half as much space again, on average. Fences `exec`.
  KORRAL_HOLDS_LAMBDAS void forget_if_worn(Exec const& exec, Triples<T const> const& positions,
                                           Scratch<Exec> scratch) {
    if (!has_shape()) return;
    RunSize<T> const size_of{positions, shape_.order};
    auto const* const sizes = reinterpret_cast<T const*>(size_memory_.data());
    double const growth = korral::transform_reduce(
        "korral::particles::tree::wear", exec, 0, size_of.runs(),
        KOKKOS_LAMBDA(Index r) {
          double const size = size_of(r);
          double const ratio = size == sizes[r] ? 1 : size / sizes[r];
          return ratio * ratio * ratio;
        },
        scratch);
    if (!(growth < 1.5 * static_cast<double>(size_of.runs()))) forget();
  }

 private:
  using Bytes = Kokkos::View<unsigned char*, typename Exec::memory_space>;

  OctreeShape shape_;
  Bytes link_memory_;
  Bytes order_memory_;
  Bytes size_memory_;
};

}  // namespace korral::particles::detail
