#include <iomanip>

#include <korral/core/transfer.hpp>
#include <korral/io/clouds.hpp>
#include <korral/points.hpp>
#include <korral/points/reference.hpp>

#include "command_line.hpp"
#include "jobs.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;

io::CloudFile load_cloud(Request const& request) {
  auto const generated = parse_generated(request.input, {"surface"});
  if (!generated) return io::read_cloud(request.input);
  require_host_memory(request.input,
                      (backend::is_gpu<Exec> ? 12 : 40) * static_cast<double>(generated->size));
  return {points::wavy_surface(generated->size, request.seed), {}};
}

template <class T, class Out>
void check_rows(Request const& request, std::vector<T> const& xyz, std::vector<Out> const& rows) {
  auto const& options = request.points.options;
  auto const expected = points::reference::decimate(xyz, options);
  if (rows.size() != 3 * expected.size()) {
    detail::fail(request.input, "--verify failed: there are ", rows.size() / 3,
                 " cells, but the reference gives ", expected.size());
  }
  std::array const size{options.voxel.x, options.voxel.y, options.voxel.z};
  for (std::size_t k = 0; k < rows.size(); ++k) {
    auto const& voxel = expected[k / 3];
    auto const require = [&](bool agrees, auto wanted) {
      if (agrees) return;
      detail::fail(request.input, "--verify failed: row ", k / 3 + 1, " has ", "xyz"[k % 3], " = ",
                   std::setprecision(17), rows[k], ", but the reference gives ", wanted);
    };
    if constexpr (std::is_integral_v<Out>) {
      require(rows[k] == voxel.cell[k % 3], voxel.cell[k % 3]);
    } else {
      double const wanted =
          (options.keep == points::Keep::center ? voxel.center : voxel.centroid)[k % 3];
      require(std::abs(rows[k] - wanted) <=
                  2 * std::numeric_limits<T>::epsilon() * std::abs(wanted) + 1e-12 * size[k % 3],
              wanted);
    }
  }
}

/// `Out` is T for points, or std::int64_t for cells.
template <class Out, class T>
void decimate_to(Request const& request, Summary& summary, std::vector<T> const& xyz) {
  Exec const exec;
  auto const cloud = to_device<3>(exec, xyz);
  Kokkos::View<Out* [3], Kokkos::LayoutRight, Exec::memory_space> kept;
  Index dropped = 0;
  Workspace<Exec> workspace;
  auto const run = [&] {
    if constexpr (std::is_integral_v<Out>) {
      auto const result = points::occupied_cells(exec, cloud, request.points.options, workspace);
      std::tie(kept, dropped) = std::tie(result.cells, result.dropped);
    } else {
      auto const result = points::decimate(exec, cloud, request.points.options, workspace);
      std::tie(kept, dropped) = std::tie(result.points, result.dropped);
    }
    exec.fence();
  };
  auto const count = static_cast<Index>(cloud.extent(0));
  summary.add("points", count);
  summary.add("precision", sizeof(T) == 4 ? "float" : "double");
  try {
    summary.run_trials(request.trials, run, [&] { kept = {}; });
  } catch (Error const& error) {
    detail::fail(request.input, error.what());
  }
  auto const cells = static_cast<Index>(kept.extent(0));
  summary.add("dropped_points", dropped);
  summary.add("cells", cells);
  summary.set_rate(static_cast<double>(count), "points");

  auto const rows = to_host(exec, kept);
  verify(request, summary, [&] { check_rows(request, xyz, rows); });
  write_result(request, summary, cells, columns_of({"x", "y", "z"}, rows));
}

template <class T>
void decimate_cloud(Request const& request, Summary& summary, std::vector<T> const& xyz) {
  (request.points.cells ? decimate_to<std::int64_t, T> : decimate_to<T, T>)(request, summary, xyz);
}

}  // namespace

void run_decimate(Request const& request, Summary& summary) {
  io::CloudFile const cloud = summary.timed("load", [&] { return load_cloud(request); });
  summary.add_notes(cloud.notes);
  std::visit([&](auto const& xyz) { decimate_cloud(request, summary, xyz); }, cloud.xyz);
}

}  // namespace korral::driver
