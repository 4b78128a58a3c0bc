// Each job holds its cloud whole, or a rank's share of it. Its time includes the building of the
// index.
#include <korral/core/transfer.hpp>
#include <korral/spatial.hpp>

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/clusters.hpp>
#endif

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/progress.hpp"
#include "particles/force_settings.hpp"
#include "points/cloud_fields.hpp"
#include "points/cloud_input.hpp"
#include "points/cloud_output.hpp"
#include "spatial/spatial_checks.hpp"

namespace korral::driver {
namespace {

template <class T>
class SpatialJob {
  using Exec = DefaultExecutionSpace;
  template <class Value>
  using Array = Kokkos::View<Value*, Exec::memory_space>;

 public:
  SpatialJob(Request const& request, Summary& summary, points::HostCloud& cloud)
      : request_(request),
        wanted_(request.spatial),
        box_(request.box.value_or(std::array<double, 3>{})),
        summary_(summary),
        cloud_(cloud),
        xyz_(std::visit([](auto const& all) { return std::vector<T>(all.begin(), all.end()); },
                        cloud.xyz)) {}

  void list_neighbors() {
    spatial::NeighborList<T> list;
    search([&] {
      list = {};
      list = find_list();
    });
    summary_.add("neighbors", list.graph.num_arcs());
    if (!request_.verify && request_.output.empty()) return;
    HostList<T> const rows = on_host(list);
    list = {};
    verify(request_, summary_, [&] { checks().check_list(rows); });
    std::vector<std::int32_t> owners;
    owners.reserve(rows.neighbors.size());
    for (std::int32_t i = 0; i < cloud_.size(); ++i) owners.resize(rows.offsets[i + 1], i);
    write_result(request_, summary_, std::ssize(owners),
                 {{"point", owners.data()},
                  {"neighbor", rows.neighbors.data()},
                  {"distance", rows.distances.data()}});
  }

  void find_clusters() {
#if defined(KORRAL_HAS_MPI)
    if (request_.share.parts > 1) return link_friends(*request_.ranks);
#endif
    Array<std::int32_t> const found("korral::driver::labels", cloud_.size());
    Index clusters = 0;
    search([&] {
      clusters = spatial::dbscan(exec_, index_, radius(), found, {wanted_.min_points}, workspace_);
    });
    auto const labels = to_host(exec_, found);
    std::vector<Index> sizes(labels.size() + 1);  // Noise is counted first.
    for (std::int32_t const label : labels) ++sizes[label + 1];
    summary_.add("clusters", clusters);
    summary_.add("noise_points", std::exchange(sizes[0], 0));
    summary_.add("largest_cluster", std::ranges::max(sizes));
    verify(request_, summary_, [&] { checks().check_clusters(on_host(find_list()), labels); });
    set_field(cloud_, points::host_field("cluster", labels, points::Merge::majority), summary_);
    write();
  }

  void estimate_normals() {
    Kokkos::View<T* [3], Kokkos::LayoutRight, Exec::memory_space> const found(
        "korral::driver::normals", cloud_.size());
    Array<T> const variations("korral::driver::curvatures", cloud_.size());
    auto const& sensor = cloud_.viewpoint;
    auto const eye = wanted_.viewpoint.value_or(std::array{sensor[0], sensor[1], sensor[2]});
    spatial::NormalOptions const options{wanted_.k.value_or(0), radius(), {eye[0], eye[1], eye[2]}};
    search([&] { spatial::normals(exec_, index_, found, variations, options, workspace_); });
    auto const normals = to_host(exec_, found);
    auto const curvatures = to_host(exec_, variations);
    summary_.add("viewpoint", concat(eye[0], ',', eye[1], ',', eye[2]));
    summary_.add("points_without_normal",
                 Index{std::ranges::count_if(curvatures, [](T c) { return std::isnan(c); })});
    verify(request_, summary_, [&] { checks().check_normals(normals, curvatures, eye); });
    // PCL and the viewers read only floats here.
    auto const as_floats = [](auto const& all) {
      return std::vector<float>(all.begin(), all.end());
    };
    auto field = points::host_field("nx", as_floats(normals), points::Merge::normal, 3);
    field.names.insert(field.names.end(), {"ny", "nz"});
    set_field(cloud_, std::move(field), summary_);
    set_field(cloud_, points::host_field("curvature", as_floats(curvatures)), summary_);
    write();
  }

  void remove_outliers() {
    Array<std::int32_t> found;
    search([&] {
      found = wanted_.k ? spatial::statistical_inliers(exec_, index_, *wanted_.k,
                                                       wanted_.std_ratio.value_or(0), workspace_)
                        : spatial::radius_inliers(exec_, index_, radius(),
                                                  wanted_.min_neighbors.value_or(1), workspace_);
    });
    auto const kept = to_host(exec_, found);
    summary_.add("kept_points", std::ssize(kept));
    summary_.add("removed_points", cloud_.size() - std::ssize(kept));
    verify(request_, summary_, [&] { checks().check_inliers(on_host(find_list()), kept); });
    keep_points(cloud_, kept);
    write();
  }

 private:
  double radius() const { return wanted_.radius.value_or(0); }
  SpatialChecks<T> checks() const { return {request_, xyz_, box_}; }

#if defined(KORRAL_HAS_MPI)
  void link_friends(mpi::Communicator const& ranks) {
    auto const starts = ranks.starts(cloud_.size());
    if (starts.back() > std::numeric_limits<std::int32_t>::max())
      fail(request_.input, "it has ", starts.back(),
           " points, but the field cluster holds numbers below 2^31");
    auto const points = summary_.timed("upload", [&] { return to_device<3>(exec_, xyz_); });
    Array<std::int64_t> const found("korral::driver::labels", cloud_.size());
    Index clusters = 0;
    summary_.run_trials(request_.trials, [&] {
      clusters = mpi::friends_of_friends(exec_, ranks, points, radius(), found,
                                         {{box_[0], box_[1], box_[2]}}, workspace_);
    });
    summary_.add("precision", sizeof(T) == sizeof(float) ? "float" : "double");
    summary_.set_rate(static_cast<double>(starts.back()), "points");
    auto const wide = to_host(exec_, found);
    std::vector<std::int32_t> const labels(wide.begin(), wide.end());
    summary_.add("clusters", clusters);
    summary_.add("noise_points", ranks.sum(Index{std::ranges::count(labels, spatial::noise)}));
    summary_.add("largest_cluster", largest_cluster(ranks, starts, labels));
    verify(request_, summary_, [&] {
      auto const all = collected(request_.share, labels);
      xyz_ = collected(request_.share, xyz_);
      index_ = spatial::NeighborIndex<T>(exec_, to_device<3>(exec_, xyz_),
                                         {radius(), {box_[0], box_[1], box_[2]}});
      checks().check_clusters(on_host(find_list()), all);
    });
    set_field(cloud_, points::host_field("cluster", labels, points::Merge::majority), summary_);
    write();
  }

  /// The rank that has a cluster's first point adds up each rank's count of it.
  static Index largest_cluster(mpi::Communicator const& ranks, std::vector<Index> const& starts,
                               std::vector<std::int32_t> labels) {
    std::erase(labels, spatial::noise);
    std::ranges::sort(labels);
    mpi::ByRank<std::array<Index, 2>> counts;
    for (std::int32_t const label : labels) {
      if (counts.values.empty() || counts.values.back()[0] != label)
        counts.values.push_back({label, 0});
      ++counts.values.back()[1];
    }
    for (Index const start : starts)
      counts.starts.push_back(
          std::ranges::lower_bound(counts.values, std::array<Index, 2>{start, 0}) -
          counts.values.begin());
    std::vector<Index> sizes(starts[ranks.rank() + 1] - starts[ranks.rank()] + 1);
    for (auto const& [label, count] : ranks.all_to_all(counts).values)
      sizes[label - starts[ranks.rank()]] += count;
    return std::ranges::max(ranks.gather(std::ranges::max(sizes)));
  }
#endif

  void search(std::function<void()> const& work) {
    auto const points = summary_.timed("upload", [&] { return to_device<3>(exec_, xyz_); });
    index_ = spatial::NeighborIndex<T>({radius(), {box_[0], box_[1], box_[2]}});
    Progress progress("step", 0, 2 * Index{request_.trials});
    Index steps = 0;
    auto const report = [&](char const* remark) {
      exec_.fence();
      ++steps;
      if (!request_.points.quiet && progress.is_due()) progress.show(steps, remark);
    };
    summary_.run_trials(request_.trials, [&] {
      index_.rebuild(exec_, points, workspace_);
      report("indexed");
      work();
      report("searched");
    });
    summary_.add("precision", sizeof(T) == sizeof(float) ? "float" : "double");
    summary_.add("index", index_.uses_cells() ? "cells" : "tree");
    summary_.add("index_bytes", static_cast<Index>(index_.bytes()));
    summary_.set_rate(static_cast<double>(cloud_.size()), "points");
  }

  spatial::NeighborList<T> find_list() {
    spatial::ListOptions const with_distances{true};
    if (wanted_.k)
      return spatial::nearest_neighbors(exec_, index_, *wanted_.k, with_distances, workspace_);
    return spatial::neighbors_within(exec_, index_, radius(), with_distances, workspace_);
  }

  HostList<T> on_host(spatial::NeighborList<T> const& list) const {
    require_host_memory(request_,
                        2.0 * (4 + sizeof(T)) * static_cast<double>(list.graph.num_arcs()));
    return {to_host(exec_, list.graph.offsets()), to_host(exec_, list.graph.neighbors()),
            to_host(exec_, list.distances)};
  }

  void write() {
    if (!request_.output.empty())
      summary_.timed("write", [&] { write_cloud(request_, summary_, cloud_); });
  }

  Request const& request_;
  SpatialRequest const& wanted_;
  std::array<double, 3> box_;
  Summary& summary_;
  points::HostCloud& cloud_;
  std::vector<T> xyz_;
  Exec exec_;
  Workspace<Exec> workspace_;
  spatial::NeighborIndex<T> index_;
};

template <class T>
void run_in_precision(Request const& request, Summary& summary, points::HostCloud& cloud) {
  SpatialJob<T> job(request, summary, cloud);
  if (request.job == Job::neighbors) job.list_neighbors();
  if (request.job == Job::cluster) job.find_clusters();
  if (request.job == Job::normals) job.estimate_normals();
  if (request.job == Job::outliers) job.remove_outliers();
}

}  // namespace

void run_spatial(Request const& given, Summary& summary) {
  Stopwatch const clock;
  CloudInput input(given);
  Request request = given;
  if (request.job == Job::neighbors || request.job == Job::cluster) {
    request.box = request.box.value_or(input.box());
    describe_box(*request.box, summary);
  }
  points::HostCloud cloud = input.read_all();
  summary.add_time("load", clock.seconds());
  summary.add("points", request.share.sum(cloud.size()) - input.describe(summary));
  auto const precision = request.spatial.precision;
  if (precision ? precision == points::Scalar::float32 : cloud.xyz.index() == 0) {
    run_in_precision<float>(request, summary, cloud);
  } else {
    run_in_precision<double>(request, summary, cloud);
  }
}

}  // namespace korral::driver
