// Checks the arrays that users migrate or give a halo, and fills or adds up their ghosts' rows.
#pragma once

#include <korral/mpi/detail/spatial/move_rows.hpp>

namespace korral::mpi::detail {

template <class View>
struct IsRowArray {
  static constexpr bool value =
      (ViewOfRank<View, 1> || ViewOfRank<View, 2>) && std::is_trivially_copyable_v<ElementOf<View>>;
  static_assert(value, "korral::mpi: pass a View of rank 1 or 2, of values that are plain bytes");
};

template <class Exec, class View>
using InputRows = All<IsRowArray<View>, Reaches<Exec, View>>;
template <class Exec, class View>
using OutputRows = All<InputRows<Exec, View>, IsNotConst<View>>;

template <class From, class To>
struct HoldTheSame {
  static constexpr bool value = std::is_same_v<ElementOf<From>, ElementOf<To>>;
  static_assert(value, "korral::mpi: the two arrays must hold the same type");
};

template <class View>
StridedRows<typename View::value_type> checked_rows(char const* name, View const& view,
                                                    Index rows) {
  if (static_cast<Index>(view.extent(0)) != rows)
    fail(name, "an array has ", view.extent(0), " rows, but needs ", rows);
  if constexpr (View::rank == 1) {
    return {view.data(), 1, static_cast<Index>(view.stride(0))};
  } else {
    return {view.data(), static_cast<Index>(view.extent(1)), static_cast<Index>(view.stride(0)),
            static_cast<Index>(view.stride(1))};
  }
}

/// Otherwise a message would be cut short, or waited for in vain.
inline void require_one_width(char const* name, Communicator const& ranks, Index width,
                              Index other) {
  if (width != other) fail(name, "the arrays have ", width, " and ", other, " columns");
  auto const sums = ranks.impl_check({width, width * width});
  if (sums[0] * sums[0] != ranks.size() * sums[1])
    fail(name, "the ranks' arrays differ in their number of columns");
}

template <class T>
Triples<T> writable_points(PointColumns<T> const& points) {
  auto const axis = [](Strided<T const> const& c) {
    return Strided<T>{const_cast<T*>(c.data), c.size, c.stride};
  };
  return {axis(points.columns.x), axis(points.columns.y),
          points.is_planar ? Strided<T>{} : axis(points.columns.z)};
}

/// Writes points from `first` on. In a plane, `to` has no z.
template <class T>
struct PlacePoints {
  PointColumns<T> from;
  Triples<T> to;
  Index first;
  Metric<T> wrapping;

  KOKKOS_FUNCTION void operator()(Index k) const {
    Vector3<T> const p = is_finite(from[k]) ? held(from[k], wrapping) : from[k];
    to.x[first + k] = p.x;
    to.y[first + k] = p.y;
    if (to.z.size != 0) to.z[first + k] = p.z;
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void fill_ghost_points(Exec const& exec, DomainMap const& map,
                                            HaloPlan<Exec> const& plan,
                                            PointColumns<T> const& points, Scratch<Exec> scratch) {
  std::uint32_t const* const sources = plan.sources;
  std::uint8_t const* const images = plan.images;
  auto const box = static_cast<Vector3<T>>(Vector3<double>{map.box[0], map.box[1], map.box[2]});
  auto const* const arrived = send_items<Vector3<T>>(
      exec, map.ranks, plan.routing,
      KOKKOS_LAMBDA(Index k) {
        auto const shift = [&](int axis) { return static_cast<T>(shift_of(images[k], axis)); };
        return points[sources[k]] +
               Vector3<T>{shift(0) * box.x, shift(1) * box.y, shift(2) * box.z};
      },
      scratch);
  Index const ghosts = plan.routing.received();
  backend::for_each_index(
      "korral::mpi::halo::points", exec, ghosts,
      PlacePoints<T>{{packed_triples(reinterpret_cast<T const*>(arrived), ghosts)},
                     writable_points(points),
                     plan.owned,
                     {}});
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void add_ghosts_to_owners(Exec const& exec, Communicator const& ranks,
                                               HaloPlan<Exec> const& plan,
                                               StridedRows<T> const& rows, Scratch<Exec> scratch) {
  StridedRows<T> const returned{scratch.template take<T>(exec, plan.routing.sent() * rows.width),
                                rows.width};
  move_rows(exec, ranks, plan.routing.reversed(),
            RowCopy<T>{rows.from(plan.owned).as_const(), returned}, scratch);
  Index const* const firsts = plan.first_items;
  std::uint32_t const* const places = plan.places;
  backend::for_each_index(
      "korral::mpi::halo::add", exec, plan.owned, KOKKOS_LAMBDA(Index i) {
        for (Index item = firsts[i]; item < firsts[i + 1]; ++item) {
          for (Index c = 0; c < rows.width; ++c)
            rows(i, c) = static_cast<T>(rows(i, c) + returned(places[item], c));
        }
      });
}

/// Calls work() on all ranks together, and fences.
template <class Exec, class Work>
void collectively(char const* name, Exec const& exec, Communicator const& ranks, Work const& work) {
  ranks.together([&] {
    work();
    exec.fence(name);
  });
}

}  // namespace korral::mpi::detail
