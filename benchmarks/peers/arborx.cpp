#include <ArborX.hpp>
#include <ArborX_DBSCAN.hpp>

#include <korral/core/backend/traits.hpp>

#include "neighbor_libraries.hpp"

namespace korral::peers {
namespace arborx {

using Exec = DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Point = ArborX::Point<3>;
using Numbers = Kokkos::View<int*, Memory>;

Kokkos::View<Point*, Memory> as_points(PointArray const& points) {
  return Kokkos::View<Point*, Memory>(reinterpret_cast<Point*>(points.xyz), points.count);
}

struct CountHits {
  Numbers counts;

  template <class Query, class Value>
  KOKKOS_FUNCTION void operator()(Query const& query, Value const& /*value*/) const {
    ++counts(ArborX::getData(query));  // One thread has all of a query's hits.
  }
};

struct KeepIndex {
  template <class Query, class Value, class Output>
  KOKKOS_FUNCTION void operator()(Query const& /*query*/, Value const& value,
                                  Output const& out) const {
    out(static_cast<int>(value.index));
  }
};

}  // namespace arborx

SearchRun arborx_counts(PointArray const& points, float radius) {
  using namespace arborx;
  return [=, view = as_points(points),
          counts = Numbers("counts", points.count)](std::int32_t const*& result) {
    Exec const exec;
    ArborX::BoundingVolumeHierarchy const tree(exec, view);
    Kokkos::deep_copy(exec, counts, -1);
    tree.query(exec,
               ArborX::Experimental::attach_indices<int>(
                   ArborX::Experimental::make_intersects(view, radius)),
               CountHits{counts});
    result = counts.data();
  };
}

SearchRun arborx_nearest(PointArray const& points, int k) {
  using namespace arborx;
  return [=, view = as_points(points), nearest = Numbers("nearest", 0),
          offsets = Numbers("offsets", 0)](std::int32_t const*& result) mutable {
    Exec const exec;
    ArborX::BoundingVolumeHierarchy const tree(exec, ArborX::Experimental::attach_indices(view));
    tree.query(exec, ArborX::Experimental::make_nearest(view, k + 1), KeepIndex{}, nearest,
               offsets);
    result = nearest.data();
  };
}

SearchRun arborx_groups(PointArray const& points, float radius, bool dense_boxes) {
  using namespace arborx;
  using ArborX::DBSCAN::Implementation;
  ArborX::DBSCAN::Parameters parameters;
  parameters.setImplementation(dense_boxes ? Implementation::FDBSCAN_DenseBox
                                           : Implementation::FDBSCAN);
  return [=, view = as_points(points), labels = Numbers()](std::int32_t const*& result) mutable {
    labels = ArborX::dbscan(Exec{}, view, radius, 2, parameters);
    result = labels.data();
  };
}

}  // namespace korral::peers
