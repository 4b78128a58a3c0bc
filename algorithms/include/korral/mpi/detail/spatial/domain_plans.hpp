// Decides which ranks get which points: their domains' owners, and those in whose halos they lie.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/mpi/detail/common/send_plan.hpp>
#include <korral/mpi/detail/spatial/bisection.hpp>
#include <korral/spatial/detail/index_state.hpp>

namespace korral::mpi::detail {

using spatial::detail::held;
using spatial::detail::PointColumns;
using spatial::detail::reserved;

struct DomainMap {
  Communicator ranks;
  std::array<double, 3> box;
  std::vector<DomainNode> nodes = {};

  DomainNode const& node_of(int rank) const {
    for (DomainNode const& node : nodes) {
      if (node.ranks == 1 && node.first_rank == rank) return node;
    }
    fail("korral::mpi::Domains", "there is no rank ", rank);
  }

  template <class T>
  Metric<T> metric(bool is_planar) const {
    return spatial::detail::metric_of(
        static_cast<Vector3<T>>(Vector3<double>{box[0], box[1], box[2]}), is_planar);
  }
};

/// A point that isn't finite goes to the last rank.
KOKKOS_INLINE_FUNCTION int owner_in(DomainNode const* node, Vector3<double> const& p) {
  while (node->ranks > 1) {
    double const x = node->axis == 0 ? p.x : node->axis == 1 ? p.y : p.z;
    node += x < node[1].high[node->axis] ? 1 : 2 * node[1].ranks;
  }
  return node->first_rank;
}

template <class Exec>
struct KeptPlan {
  using Bytes = Kokkos::View<unsigned char*, typename Exec::memory_space>;

  Routing routing;
  std::uint32_t* sources = nullptr;  ///< The point that each item is a copy of, by rank.
  Bytes source_memory;
};

/// Also has each point's items, for adding to it in a fixed order.
template <class Exec>
struct HaloPlan : KeptPlan<Exec> {
  Index owned = 0;
  Index* first_items = nullptr;
  std::uint32_t* places = nullptr;  ///< Of a point's items, among those that are sent.
  std::uint8_t* images =
      nullptr;  ///< Of each that is sent: its shift along each axis plus 1, in base 3.
  typename KeptPlan<Exec>::Bytes first_memory;
  typename KeptPlan<Exec>::Bytes place_memory;
  typename KeptPlan<Exec>::Bytes image_memory;
};

inline constexpr int unshifted = 13;

KOKKOS_INLINE_FUNCTION int shift_of(int image, int axis) {
  return (axis == 0 ? image : axis == 1 ? image / 3 : image / 9) % 3 - 1;
}

struct HaloCopy {
  std::uint32_t point;
  int rank;
  std::uint8_t image;
};

struct HaloSearch {
  DomainNode const* nodes;
  double periods[3];  ///< 0 on an open axis.
  double radius;
  int own_rank;
  bool wants_images;
  DomainNode own;

  /// Calls visit(rank, image) for each copy of the point that a halo needs.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_copy(Vector3<double> const& point, Visit const& visit) const {
    if (!is_finite(point)) return;
    double const p[] = {point.x, point.y, point.z};
    bool is_deep_inside = true;
    for (int axis = 0; axis < 3; ++axis)
      is_deep_inside &= p[axis] - own.low[axis] > radius && own.high[axis] - p[axis] > radius;
    if (is_deep_inside) return;
    for (DomainNode const* node = nodes; node < nodes + (2 * nodes->ranks - 1);) {
      double squares[3][3];  // Of the gap along each axis, under each shift.
      double nearest = 0;
      for (int axis = 0; axis < 3; ++axis) {
        for (int shift = -1; shift <= 1; ++shift) {
          double const x = p[axis] + shift * periods[axis];
          double const gap = Max{}(Max{}(node->low[axis] - x, x - node->high[axis]), 0.0);
          squares[axis][shift + 1] = shift != 0 && periods[axis] == 0
                                         ? Kokkos::Experimental::infinity_v<double>
                                         : gap * gap;
        }
        nearest += Min{}(Min{}(squares[axis][0], squares[axis][1]), squares[axis][2]);
      }
      bool const is_near = nearest <= radius * radius;
      if (is_near && node->ranks == 1) {
        bool const is_own = node->first_rank == own_rank;
        if (!wants_images && !is_own) visit(node->first_rank, int{unshifted});
        for (int image = 0; wants_images && image < 27; ++image) {
          double const square =
              squares[0][image % 3] + squares[1][image / 3 % 3] + squares[2][image / 9];
          if (square <= radius * radius && !(is_own && image == unshifted))
            visit(node->first_rank, image);
        }
      }
      node += is_near ? 1 : 2 * node->ranks - 1;
    }
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void cut_domains(Exec const& exec, PointColumns<T> const& points,
                                      DomainMap& map, Scratch<Exec> scratch) {
  // So many make the ranks' shares even to 1 or 2%.
  Index const wanted = std::min(Index{16384} * map.ranks.size(), Index{1} << 20);
  Index const stride = ceil_div(map.ranks.sum(points.size()) + 1, wanted);
  Index const count = points.size();
  Metric<T> const metric = map.metric<T>(points.is_planar);
  auto const own = evaluate_to_host<Vector3<T>>(
      exec, ceil_div(count, stride),
      KOKKOS_LAMBDA(Index s) {
        // At random within each stride, or a lattice's samples could all lie in a few planes.
        Index const i = s * stride + static_cast<Index>(RandomStream(0, s).bits() %
                                                        Kokkos::min(stride, count - s * stride));
        return held(points[i], metric);
      },
      scratch);
  std::vector<std::array<double, 3>> samples;
  for (Vector3<T> const& p : map.ranks.join(own)) samples.push_back({p.x, p.y, p.z});
  auto box = map.box;
  if (points.is_planar) box[2] = 0;
  map.nodes = bisect_space(std::move(samples), box, map.ranks.size());
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void plan_migration(Exec const& exec, DomainMap const& map,
                                         PointColumns<T> const& points, KeptPlan<Exec>& kept,
                                         Scratch<Exec> scratch) {
  spatial::detail::require_indexable("korral::mpi::Migration", points.size());
  DomainNode const* const nodes = upload(exec, map.nodes, scratch);
  Metric<T> const metric = map.metric<T>(points.is_planar);
  SendPlan const plan = plan_sends(
      exec, map.ranks, points.size(),
      KOKKOS_LAMBDA(Index i) {
        return owner_in(nodes, static_cast<Vector3<double>>(held(points[i], metric)));
      },
      scratch);
  kept.routing = plan.routing;
  kept.sources = reserved<std::uint32_t>(exec, kept.source_memory, points.size());
  copy_values(exec, kept.sources, plan.order, points.size());
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void plan_halo(Exec const& exec, DomainMap const& map,
                                    PointColumns<T> const& points, double radius, bool wants_images,
                                    HaloPlan<Exec>& kept, Scratch<Exec> scratch) {
  std::string const label = "korral::mpi::halo::plan";
  Index const count = kept.owned = points.size();
  Metric<T> const metric = map.metric<T>(points.is_planar);
  auto const period = [](T side) { return side == Metric<T>::open ? 0 : double{side}; };
  // A little wider, for the rounding of the distances that the caller will find.
  double const slack =
      4.0 * std::numeric_limits<T>::epsilon() * (radius + std::ranges::max(map.box));
  HaloSearch const search{
      upload(exec, map.nodes, scratch),
      {period(metric.periods.x), period(metric.periods.y), period(metric.periods.z)},
      radius + slack,
      map.ranks.rank(),
      wants_images,
      map.node_of(map.ranks.rank())};
  Metric<T> const wrapping = wants_images ? Metric<T>{} : metric;
  Index* const firsts = kept.first_items = reserved<Index>(exec, kept.first_memory, count + 1);
  backend::for_each_index(
      label, exec, count + 1, KOKKOS_LAMBDA(Index i) {
        Index copies = 0;
        if (i < count)
          search.for_each_copy(static_cast<Vector3<double>>(held(points[i], wrapping)),
                               [&](int, int) { ++copies; });
        firsts[i] = copies;
      });
  scan_indices<Index>(
      label, exec, count + 1, ReadArray<Index>{firsts}, Plus{},
      KOKKOS_LAMBDA(Index i, Index before, Index) { firsts[i] = before; }, scratch);
  Index const items = read_back(label, exec, firsts + count);
  spatial::detail::require_indexable("korral::mpi::Halo", std::max(items, count));

  auto* const copies = scratch.template take<HaloCopy>(exec, items);
  backend::for_each_index(
      label, exec, count, KOKKOS_LAMBDA(Index i) {
        Index item = firsts[i];
        if (item == firsts[i + 1]) return;
        search.for_each_copy(static_cast<Vector3<double>>(held(points[i], wrapping)),
                             [&](int rank, int image) {
                               copies[item++] = {static_cast<std::uint32_t>(i), rank,
                                                 static_cast<std::uint8_t>(image)};
                             });
      });
  SendPlan const plan = plan_sends(
      exec, map.ranks, items, KOKKOS_LAMBDA(Index item) { return copies[item].rank; }, scratch);
  kept.routing = plan.routing;
  std::uint32_t const* const order = plan.order;
  auto* const sources = kept.sources = reserved<std::uint32_t>(exec, kept.source_memory, items);
  auto* const places = kept.places = reserved<std::uint32_t>(exec, kept.place_memory, items);
  auto* const images = kept.images = reserved<std::uint8_t>(exec, kept.image_memory, items);
  backend::for_each_index(
      label, exec, items, KOKKOS_LAMBDA(Index k) {
        sources[k] = copies[order[k]].point;
        images[k] = copies[order[k]].image;
        places[order[k]] = static_cast<std::uint32_t>(k);
      });
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_DOMAIN_PLANS(prefix, T)                                                     \
  prefix template void cut_domains(DefaultExecutionSpace const&, PointColumns<T> const&,        \
                                   DomainMap&, Scratch<DefaultExecutionSpace>);                 \
  prefix template void plan_migration(DefaultExecutionSpace const&, DomainMap const&,           \
                                      PointColumns<T> const&, KeptPlan<DefaultExecutionSpace>&, \
                                      Scratch<DefaultExecutionSpace>);                          \
  prefix template void plan_halo(DefaultExecutionSpace const&, DomainMap const&,                \
                                 PointColumns<T> const&, double, bool,                          \
                                 HaloPlan<DefaultExecutionSpace>&, Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_DOMAIN_PLANS(extern, float);
KORRAL_IMPL_DOMAIN_PLANS(extern, double);

}  // namespace korral::mpi::detail
