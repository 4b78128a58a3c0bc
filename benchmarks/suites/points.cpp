#include <korral/points.hpp>
#include <korral/points/reference.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/pcl.hpp"

namespace korral::bench {
namespace {

constexpr points::DecimateOptions for_cells{.voxel = 0.01, .grid = points::Grid::round};
constexpr points::DecimateOptions for_centroids{.voxel = 0.02};

struct Surface {
  std::vector<float> xyz;
  Rows<float> cloud;

  explicit Surface(Index count)
      : xyz(points::wavy_surface(count)), cloud(to_device<3>(Exec{}, xyz)) {}

  /// The reference is too slow for the whole cloud, so it checks the rows of the lowest 2% in x,
  /// which come first. The number of rows is checked against Korral's cells.
  template <class Out>
  void check(std::vector<Out> const& rows, points::DecimateOptions const& options) const {
    require(rows.size() == points::occupied_cells(Exec{}, cloud, options).cells.size(),
            "the number of cells differs");
    constexpr float slab_end = 0.4F;
    std::vector<float> slab;
    for (std::size_t k = 0; k < xyz.size(); k += 3) {
      if (xyz[k] < slab_end + 2 * options.voxel.x) slab.insert(slab.end(), &xyz[k], &xyz[k] + 3);
    }
    std::size_t k = 0;
    for (auto const& voxel : points::reference::decimate(slab, options)) {
      for (int axis = 0; axis < 3 && voxel.center[0] < slab_end; ++axis, ++k) {
        require(k < rows.size() &&
                    (std::is_integral_v<Out> ? rows[k] == voxel.cell[axis]
                                             : std::abs(rows[k] - voxel.centroid[axis]) < 1e-4),
                "a row differs from the reference");
      }
    }
  }

  /// `work` fills the first rows of `out`, and returns how many.
  template <class Out>
  void measure_rows(benchmark::State& state, points::DecimateOptions const& options,
                    Rows<Out> const& out, std::function<Index()> const& work) const {
    Index rows = 0;
    measure(
        state, static_cast<double>(cloud.extent(0)), [&] { rows = work(); },
        [&] { check(to_host(Exec{}, Rows<Out>(out.data(), rows)), options); });
  }
};

void add(std::string const& job, std::string const& implementation, Index count,
         std::function<void(benchmark::State&, Surface const&)> const& run) {
  std::string const size = std::to_string(count);
  add_case(job, implementation, size,
           [=](benchmark::State& state) { run(state, input<Surface>(size, count)); });
}

void add_cell_cases(Index count) {
  add("decimate_cells", "korral", count, [=](benchmark::State& state, Surface const& surface) {
    Rows<std::int64_t> const cells("cells", count);
    Workspace<Exec> workspace;
    surface.measure_rows(state, for_cells, cells, [&] {
      return points::occupied_cells(Exec{}, surface.cloud, cells, for_cells, workspace).cells;
    });
  });
  if constexpr (peers::has_cuda) {
    add("decimate_cells", "thrust", count, [=](benchmark::State& state, Surface const& surface) {
      Rows<std::int32_t> const cells("cells", count);
      surface.measure_rows(
          state, for_cells, cells,
          peers::thrust_cells(count, surface.cloud.data(), static_cast<float>(for_cells.voxel.x),
                              cells.data()));
    });
  }
}

void add_centroid_cases(Index count) {
  add("decimate_centroids", "korral", count, [=](benchmark::State& state, Surface const& surface) {
    Rows<float> const centroids("centroids", count);
    Workspace<Exec> workspace;
    surface.measure_rows(state, for_centroids, centroids, [&] {
      return points::decimate(Exec{}, surface.cloud, centroids, for_centroids, workspace).cells;
    });
  });
  if constexpr (peers::has_pcl) {
    add("decimate_centroids", "pcl", count, [=](benchmark::State& state, Surface const& surface) {
      auto const pcl = peers::pcl_centroids(surface.xyz, static_cast<float>(for_centroids.voxel.x));
      measure(state, static_cast<double>(count), pcl.filter,
              [&] { surface.check(pcl.sorted_result(), for_centroids); });
    });
  }
}

}  // namespace

void add_cases() {
  for (Index const count : {120'000, on_gpu ? 50'000'000 : 10'000'000}) {
    add_cell_cases(count);
    add_centroid_cases(count);
  }
}

}  // namespace korral::bench
