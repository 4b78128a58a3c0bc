#include <random>

#include <korral/io/clouds.hpp>
#include <korral/points.hpp>
#include <korral/points/reference.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/pcl.hpp"

namespace korral::bench {
namespace {

using points::DecimateOptions;
using MakePoints = std::function<std::vector<float>()>;

struct Cloud {
  std::vector<float> xyz;
  Rows<float> on_device;

  explicit Cloud(MakePoints const& make) : xyz(make()), on_device(to_device<3>(Exec{}, xyz)) {}

  Index size() const { return std::ssize(xyz) / 3; }

  /// The reference is too slow for a large cloud, so there it checks the rows of the lowest 2% in
  /// x, which come first. The number of rows is checked against Korral's cells.
  template <class Out>
  void check(std::vector<Out> const& rows, DecimateOptions options) const {
    require(rows.size() == points::occupied_cells(Exec{}, on_device, options).cells.size(),
            "the number of cells differs");
    double const slab_end =
        size() < 1'000'000 ? points::CropBox::unbounded : 0.02 * std::ranges::max(xyz);
    options.crop.high[0] = slab_end + 2 * options.voxel.x;
    std::size_t k = 0;
    for (auto const& voxel : points::reference::find_voxels({xyz}, options)) {
      for (int axis = 0; axis < 3 && voxel.center[0] < slab_end; ++axis, ++k) {
        require(k < rows.size() &&
                    (std::is_integral_v<Out> ? rows[k] == voxel.cell[axis]
                                             : std::abs(rows[k] - voxel.centroid[axis]) < 1e-4),
                "a row differs from the reference");
      }
    }
    require(k > 0, "no row was checked");
  }

  /// `work` fills the first rows of `out`, and returns how many.
  template <class Out>
  void measure_rows(benchmark::State& state, DecimateOptions const& options, Rows<Out> const& out,
                    std::function<Index()> const& work) const {
    Index rows = 0;
    measure(
        state, static_cast<double>(size()), [&] { rows = work(); },
        [&] { check(to_host(Exec{}, Rows<Out>(out.data(), rows)), options); });
    count_bytes(state, 3 * (size() * Index{sizeof(float)} + rows * Index{sizeof(Out)}));
  }
};

struct Workload {
  std::string name;
  MakePoints make;

  void add(std::string const& job, std::string const& implementation,
           std::function<void(benchmark::State&, Cloud const&)> const& run) const {
    add_case(job, implementation, name, [run, self = *this](benchmark::State& state) {
      run(state, input<Cloud>(self.name, self.make));
    });
  }
};

void add_cell_cases(Workload const& workload, DecimateOptions const& options) {
  workload.add("decimate_cells", "korral", [=](benchmark::State& state, Cloud const& cloud) {
    Rows<std::int64_t> const cells("cells", cloud.size());
    Workspace<Exec> workspace;
    cloud.measure_rows(state, options, cells, [&] {
      return points::occupied_cells(Exec{}, cloud.on_device, cells, options, workspace).cells;
    });
  });
  if constexpr (peers::has_cuda) {
    workload.add("decimate_cells", "thrust", [=](benchmark::State& state, Cloud const& cloud) {
      Rows<std::int32_t> const cells("cells", cloud.size());
      cloud.measure_rows(state, options, cells,
                         peers::thrust_cells(cloud.size(), cloud.on_device.data(),
                                             static_cast<float>(options.voxel.x), cells.data()));
    });
    if (workload.name.starts_with("sparse")) return;  // Its keys have 60 bits.
    workload.add("decimate_cells", "cub_packed", [=](benchmark::State& state, Cloud const& cloud) {
      Rows<std::int32_t> const cells("cells", cloud.size());
      cloud.measure_rows(state, options, cells,
                         peers::cub_cells(cloud.size(), cloud.on_device.data(),
                                          static_cast<float>(options.voxel.x), cells.data()));
    });
  }
}

enum class Peers : std::uint8_t { all, cub, pcl };

void add_centroid_cases(Workload const& workload, DecimateOptions const& options, Peers with) {
  std::string const job = "decimate_centroids";
  auto const voxel = static_cast<float>(options.voxel.x);
  workload.add(job, "korral", [=](benchmark::State& state, Cloud const& cloud) {
    Rows<float> const centroids("centroids", cloud.size());
    Workspace<Exec> workspace;
    cloud.measure_rows(state, options, centroids, [&] {
      return points::decimate(Exec{}, cloud.on_device, centroids, options, workspace).cells;
    });
  });
  if constexpr (peers::has_cuda) {
    for (bool const sorts_points : {false, true}) {
      if (with == Peers::pcl || (sorts_points && with == Peers::cub)) continue;
      workload.add(job, sorts_points ? "cub_points" : "cub_indices",
                   [=](benchmark::State& state, Cloud const& cloud) {
                     Rows<float> const centroids("centroids", cloud.size());
                     cloud.measure_rows(
                         state, options, centroids,
                         peers::cub_centroids(cloud.size(), cloud.on_device.data(), voxel,
                                              static_cast<float>(options.origin[0]), sorts_points,
                                              centroids.data()));
                   });
    }
  }
  if constexpr (peers::has_pcl) {
    if (with == Peers::cub) return;
    workload.add(job, "pcl", [=](benchmark::State& state, Cloud const& cloud) {
      auto const pcl = peers::pcl_centroids(cloud.xyz, voxel);
      measure(state, static_cast<double>(cloud.size()), pcl.filter,
              [&] { cloud.check(pcl.sorted_result(), options); });
    });
  }
}

/// Centroids with what a scan has besides: `fields` of an intensity and a class, or doubles.
template <class T>
void add_laden_case(std::string const& job, Workload const& workload,
                    DecimateOptions const& options, int fields) {
  workload.add(job, "korral", [=](benchmark::State& state, Cloud const& cloud) {
    Exec const exec;
    auto const xyz = to_device<3>(exec, std::vector<T>(cloud.xyz.begin(), cloud.xyz.end()));
    // Means and majorities are checked against the centroids: the intensity is y, and the class
    // follows x.
    std::vector<float> intensities(cloud.size());
    std::vector<std::uint8_t> classes(cloud.size());
    auto const class_at = [&](T x) { return static_cast<int>(x / T{0.64F}) % 8; };
    for (Index i = 0; i < cloud.size(); ++i) {
      intensities[i] = cloud.xyz[3 * i + 1];
      classes[i] = static_cast<std::uint8_t>(class_at(cloud.xyz[3 * i]));
    }
    Rows<T> const centroids("centroids", cloud.size());
    Array<float> const means("means", cloud.size());
    Array<std::uint8_t> const majorities("majorities", cloud.size());
    points::ExtrasInto<Exec> into;
    if (fields > 0) into.fields.push_back({to_device(exec, intensities), means});
    if (fields > 1)
      into.fields.push_back({{to_device(exec, classes), points::Merge::majority}, majorities});
    Workspace<Exec> workspace;
    Index rows = 0;
    auto const work = [&] {
      rows = points::decimate(exec, xyz, centroids, options, into, workspace).cells;
    };
    measure(state, static_cast<double>(cloud.size()), work, [&] {
      auto const found = to_host(exec, Rows<T>(centroids.data(), rows));
      if constexpr (std::is_same_v<T, float>) cloud.check(found, options);
      require(
          rows == static_cast<Index>(points::occupied_cells(exec, xyz, options).cells.extent(0)),
          "the number of cells differs");
      auto const found_means = to_host(exec, means);
      auto const found_classes = to_host(exec, majorities);
      for (Index row = 0; row < rows; ++row) {
        T const x = found[3 * row];
        require(row == 0 || x > found[3 * row - 3] - options.voxel.x, "the rows are out of order");
        require(fields < 1 || std::abs(found_means[row] - found[3 * row + 1]) < 1e-5,
                "a mean differs");
        require(fields < 2 || found_classes[row] == class_at(x - T{0.03F}) ||
                    found_classes[row] == class_at(x + T{0.03F}),
                "a class differs");
      }
    });
  });
}

void add_read_cases(std::string const& job, io::CloudEncoding encoding, Index count) {
  auto const add = [&](char const* implementation,
                       std::function<Index(std::string const&)> const& read) {
    add_case(job, implementation, std::to_string(count), [=](benchmark::State& state) {
      auto const path = std::filesystem::temp_directory_path() /
                        detail::concat("korral-bench-", std::random_device{}(), ".pcd");
      io::write_cloud(path, {points::wavy_surface(count)}, {encoding});
      Index found = 0;
      measure(
          state, static_cast<double>(count), [&] { found = read(path); },
          [&] { require(found == count, "the number of points differs"); });
      // Reading is the host's work, to which a GPU's bandwidth is no limit.
      if (!on_gpu)
        count_bytes(state, static_cast<Index>(file_size(path)) + 3 * count * Index{sizeof(float)});
      remove(path);
    });
  };
  add("korral", [](std::string const& path) { return io::read_cloud(path).size(); });
  if constexpr (peers::has_pcl) add("pcl", peers::pcl_read);
}

std::vector<float> unit_cube(Index count) {
  std::mt19937 engine(1);  // NOLINT(cert-msc51-cpp): every run measures the same points
  std::vector<float> xyz(3 * count);
  for (float& x : xyz) x = std::uniform_real_distribution<float>()(engine);
  return xyz;
}

void add_real_files(std::filesystem::path const& folder) {
  for (char const* const name : {"car6.pcd", "milk.pcd", "milk_color.pcd", "lidar_target.ply",
                                 "room_scan1.pcd", "table_scene_mug_stereo_textured.pcd"}) {
    // At 2 cm, the lidar scan would overflow PCL's grid.
    add_centroid_cases({name, [=] { return std::get<0>(io::read_cloud(folder / name).xyz); }},
                       {.voxel = std::string_view(name).starts_with("lidar") ? 0.05 : 0.02},
                       Peers::pcl);
  }
}

}  // namespace

void add_cases() {
  constexpr Index large = on_gpu ? 50'000'000 : 10'000'000;
  for (Index const count : {Index{120'000}, large}) {
    Workload const surface{std::to_string(count), [=] { return points::wavy_surface(count); }};
    add_cell_cases(surface, {.voxel = 0.01, .grid = points::Grid::round});
    add_centroid_cases(surface, {.voxel = on_gpu ? 0.01 : 0.02}, Peers::all);
    DecimateOptions const options{.voxel = on_gpu ? 0.01 : 0.02};
    add_laden_case<float>("decimate_field", surface, options, 1);
    add_laden_case<float>("decimate_field_label", surface, options, 2);
    add_laden_case<double>("decimate_double", surface, options, 0);
  }
  // PCL overflows on the first, and its float sum drifts on the second.
  Workload const sparse{detail::concat("sparse:", large), [] { return unit_cube(large); }};
  add_cell_cases(sparse, {.voxel = 1e-6, .grid = points::Grid::round});
  add_centroid_cases(sparse, {.voxel = 1e-6}, Peers::cub);
  add_centroid_cases({detail::concat("one_cell:", large), sparse.make},
                     {.voxel = 4, .origin = {-2, -2, -2}}, Peers::cub);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment
  if (char const* const data = std::getenv("KORRAL_DATA_DIR"))
    add_real_files(std::filesystem::path(data) / "points");
  for (Index const count : {120'000, 3'000'000}) {
    add_read_cases("read_pcd_binary", io::CloudEncoding::binary, count);
    add_read_cases("read_pcd_ascii", io::CloudEncoding::ascii, count);
  }
}

}  // namespace korral::bench
