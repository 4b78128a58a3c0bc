// Sends the rows of an array as a plan of domain_plans.hpp says, and back.
#pragma once

#include <korral/mpi/detail/spatial/domain_plans.hpp>

namespace korral::mpi::detail {

/// A View of rank 1 or 2 in any layout, as kernels see it.
template <class T>
struct StridedRows {
  T* data = nullptr;
  Index width = 1;
  Index row_stride = width;
  Index column_stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index row, Index c) const {
    return data[row * row_stride + c * column_stride];
  }
  bool is_packed() const { return row_stride == width && (width == 1 || column_stride == 1); }
  StridedRows from(Index row) const {
    return {data == nullptr ? data : data + row * row_stride, width, row_stride, column_stride};
  }
  StridedRows<T const> as_const() const { return {data, width, row_stride, column_stride}; }
};

/// Row k of one side is row order[k] of the other, if it has an order.
template <class T>
struct RowCopy {
  StridedRows<T const> from;
  StridedRows<T> to;
  std::uint32_t const* from_order = nullptr;
  std::uint32_t const* to_order = nullptr;

  KOKKOS_FUNCTION void operator()(Index k) const {
    Index const source = from_order == nullptr ? k : from_order[k];
    Index const target = to_order == nullptr ? k : to_order[k];
    if (to.width == 3) {  // The usual case is several times as fast without a loop.
      T const row[] = {from(source, 0), from(source, 1), from(source, 2)};
      for (int c = 0; c < 3; ++c) to(target, c) = row[c];
    } else {
      for (Index c = 0; c < to.width; ++c) to(target, c) = from(source, c);
    }
  }
};

/// The orders are those of the items that leave and that arrive. Fences `exec`, but not at the end.
template <class Exec, class T>
void move_rows(Exec const& exec, Communicator const& ranks, Routing const& routing,
               RowCopy<T> const& rows, Scratch<Exec> scratch) {
  Index const width = rows.to.width;
  T const* sent = rows.from.data;
  if (rows.from_order != nullptr || !rows.from.is_packed()) {
    T* const packed = scratch.template take<T>(exec, routing.sent() * width);
    backend::for_each_index("korral::mpi::rows::pack", exec, routing.sent(),
                            RowCopy<T>{rows.from, {packed, width}, rows.from_order});
    sent = packed;
  }
  bool const unpacks = rows.to_order != nullptr || !rows.to.is_packed();
  T* const received =
      unpacks ? scratch.template take<T>(exec, routing.received() * width) : rows.to.data;
  all_to_all(exec, ranks, routing, sent, received, width);
  if (unpacks) {
    backend::for_each_index("korral::mpi::rows::unpack", exec, routing.received(),
                            RowCopy<T>{{received, width}, rows.to, nullptr, rows.to_order});
  }
}

template <class Exec, class T>
void send_rows(Exec const& exec, Communicator const& ranks, KeptPlan<Exec> const& plan,
               StridedRows<T const> const& from, StridedRows<T> const& to, Scratch<Exec> scratch) {
  move_rows(exec, ranks, plan.routing, RowCopy<T>{from, to, plan.sources}, scratch);
}

template <class Exec, class T>
void send_rows_back(Exec const& exec, Communicator const& ranks, KeptPlan<Exec> const& plan,
                    StridedRows<T const> const& from, StridedRows<T> const& to,
                    Scratch<Exec> scratch) {
  move_rows(exec, ranks, plan.routing.reversed(), RowCopy<T>{from, to, nullptr, plan.sources},
            scratch);
}

/// `rows` holds the owned points' and then the ghosts'.
template <class Exec, class T>
void fill_ghosts(Exec const& exec, Communicator const& ranks, HaloPlan<Exec> const& plan,
                 StridedRows<T> const& rows, Scratch<Exec> scratch) {
  send_rows<Exec, T>(exec, ranks, plan, rows.as_const(), rows.from(plan.owned), scratch);
}

/// The points of a rank's domain and then its ghosts, each once, from whichever ranks have them.
template <class Exec>
struct Neighborhood {
  DomainMap map;
  KeptPlan<Exec> migration = {};
  HaloPlan<Exec> halo = {};

  Index size() const { return halo.owned + halo.routing.received(); }

  /// After `migration` is planned.
  template <class T>
  void plan_ghosts(Exec const& exec, PointColumns<T> const& points, double radius,
                   Scratch<Exec> scratch) {
    Index const owned = migration.routing.received();
    T* const xyz = scratch.template take<T>(exec, 3 * owned);
    Scratch<Exec> packing = scratch;
    send_rows<Exec, T>(exec, map.ranks, migration, packed_points(exec, points, packing), {xyz, 3},
                       packing);
    plan_halo(exec, map, PointColumns<T>{packed_triples<T const>(xyz, owned), points.is_planar},
              radius, false, halo, packing);
  }

  template <class T>
  void fetch(Exec const& exec, StridedRows<T const> const& from, T* to,
             Scratch<Exec> scratch) const {
    send_rows<Exec, T>(exec, map.ranks, migration, from, {to, from.width}, scratch);
    fill_ghosts<Exec, T>(exec, map.ranks, halo, {to, from.width}, scratch);
  }

  template <class T>
  KORRAL_HOLDS_LAMBDAS static StridedRows<T const> packed_points(Exec const& exec,
                                                                 PointColumns<T> const& points,
                                                                 Scratch<Exec>& scratch) {
    T* const xyz = scratch.template take<T>(exec, 3 * points.size());
    Triples<T> const packed = packed_triples(xyz, points.size());
    backend::for_each_index(
        "korral::mpi::rows::points", exec, points.size(),
        KOKKOS_LAMBDA(Index i) { packed.set(i, points[i]); });
    return {xyz, 3};
  }
};

}  // namespace korral::mpi::detail
