// A cloud of one chunk is decimated at once. A larger one streams through an accumulator.
#include <korral/core/transfer.hpp>
#include <korral/points.hpp>

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/points.hpp>
#endif

#include "common/jobs.hpp"
#include "common/on_ranks.hpp"
#include "common/progress.hpp"
#include "common/text.hpp"
#include "points/cloud_input.hpp"
#include "points/cloud_output.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using points::decimate;
using points::HostCloud;
using points::occupied_cells;

template <class T>
points::VoxelAccumulator<T> new_accumulator(points::DecimateOptions const& options) {
  return {Exec{}, options};
}

#if defined(KORRAL_HAS_MPI)
template <class T>
mpi::VoxelAccumulator<T> new_accumulator(mpi::Communicator const& ranks,
                                         points::DecimateOptions const& options) {
  return {Exec{}, ranks, options};
}
#endif

template <class T>
struct DeviceCloud {
  decltype(points::Decimated<T>::points) xyz;
  std::vector<points::Field<Exec>> fields;

  explicit DeviceCloud(HostCloud const& cloud)
      : xyz(to_device<3>(Exec{}, std::get<std::vector<T>>(cloud.xyz))) {
    for (auto const& field : cloud.fields)
      fields.push_back(points::Field<Exec>::from_host(Exec{}, field));
  }
};

/// The library's errors don't know the file's name.
template <class Work>
auto naming_input(Request const& request, Work const& work) {
  try {
    return work();
  } catch (Error const& error) {
    fail(request.input, error.what());
  }
}

template <class T>
std::vector<T> coordinates_of(points::Decimated<T> const& result) {
  return to_host(Exec{}, result.points);
}

/// A cell's integers come from a real, so a double holds them.
std::vector<double> coordinates_of(points::OccupiedCells<> const& result) {
  auto const cells = to_host(Exec{}, result.cells);
  return {cells.begin(), cells.end()};
}

template <class Result>
HostCloud rows_of(Result const& result, HostCloud const& input) {
  HostCloud rows{coordinates_of(result)};
  for (std::size_t f = 0; f < input.fields.size(); ++f)
    rows.fields.push_back(result.fields[f].to_host(Exec{}, input.fields[f].names));
  return rows;
}

template <class T, class Result>
void decimate_whole(Request const& request, Summary& summary, CloudInput const& source,
                    HostCloud& input) {
  Exec const exec;
  PointRequest const& wanted = request.points;
  DeviceCloud<T> const cloud(input);
  points::Extras<Exec> const extras{cloud.fields, wanted.counts, !wanted.indices.empty()};
  Workspace<Exec> workspace;
  Result result;
  auto const run = [&] {
    result = on_ranks(request, [&](auto const&... ranks) -> Result {
      if constexpr (std::is_same_v<Result, points::Decimated<T>>) {
        return decimate(exec, ranks..., cloud.xyz, wanted.options, extras, workspace);
      } else {
        return occupied_cells(exec, ranks..., cloud.xyz, wanted.options, extras, workspace);
      }
    });
    exec.fence();
  };
  naming_input(request, [&] { summary.run_trials(request.trials, run, [&] { result = {}; }); });
  DecimationOutput output(request);
  output.add_input(input);
  output.add_indices(to_host(exec, result.indices));
  output.finish(summary, source, rows_of(result, input), to_host(exec, result.counts), result,
                [&] { return std::move(input); });
}

/// One run through an accumulator. `input` has given `chunk`, which is then reused for the rest.
template <class T, class Result, class Accumulator>
Result stream(Request const& request, Summary& summary, Accumulator accumulator, CloudInput& input,
              HostCloud& chunk, DecimationOutput& output) {
  Exec const exec;
  PointRequest const& wanted = request.points;
  bool const revisits = wanted.options.keep == points::Keep::nearest;
  int const passes = revisits || !wanted.indices.empty() ? 2 : 1;
  Progress progress("per cent", 0, 100);
  Stopwatch const clock;
  double compute_seconds = 0;
  auto const for_each_chunk = [&](int pass, CloudInput& from, auto const& use) {
    for (Index done = 0;; chunk = from.read_chunk()) {
      use(DeviceCloud<T>(chunk));
      done += chunk.size();
      if (!wanted.quiet && request.share.part == 0 &&
          (progress.is_due() || (from.at_end() && pass == passes))) {
        progress.show(static_cast<Index>(100 * (pass - 1 + from.fraction_read()) / passes),
                      concat(done, " points", pass == 2 ? " again" : ""));
      }
      if (from.at_end()) return;
    }
  };
  auto const compute = [&](auto const& work) {
    Stopwatch const part;
    naming_input(request, work);
    compute_seconds += part.seconds();
  };
  for_each_chunk(1, input, [&](DeviceCloud<T> const& cloud) {
    compute([&] { accumulator.add(cloud.xyz, cloud.fields); });
    output.add_input(chunk);
  });
  if (passes == 2) {
    if constexpr (requires { accumulator.merge(); }) compute([&] { accumulator.merge(); });
    CloudInput again(request);
    chunk = again.read_chunk();
    for_each_chunk(2, again, [&](DeviceCloud<T> const& cloud) {
      if (revisits) compute([&] { accumulator.revisit(cloud.xyz, cloud.fields); });
      if (wanted.indices.empty()) return;
      points::IndexView<Exec> const indices("korral::driver::indices", chunk.size());
      compute([&] { accumulator.find_indices(cloud.xyz, indices); });
      output.add_indices(to_host(exec, indices));
    });
  }
  summary.exclude("stream", clock.seconds() - compute_seconds);
  if constexpr (std::is_same_v<Result, points::Decimated<T>>) {
    return accumulator.decimated();
  } else {
    return accumulator.occupied_cells();
  }
}

template <class T, class Result>
void decimate_input(Request const& request, Summary& summary, CloudInput& input, HostCloud& chunk) {
  PointRequest const& wanted = request.points;
  if (!request.share.any(!input.at_end()))
    return decimate_whole<T, Result>(request, summary, input, chunk);
  if (request.trials > 1) {
    fail(request.input, "--trials needs the cloud in one chunk, but it has more than ",
         chunk.size(), " points; raise --chunk");
  }
  if ((request.verify || !wanted.indices.empty() || wanted.options.keep == points::Keep::nearest) &&
      !std::filesystem::is_regular_file(request.input)) {
    fail(request.input, "it has more than ", chunk.size(),
         " points, so this job reads it twice; name a file, or raise --chunk");
  }
  DecimationOutput output(request);
  Result result;
  summary.run_trials(1, [&] {
    result = on_ranks(request, [&](auto const&... ranks) {
      auto accumulator =
          naming_input(request, [&] { return new_accumulator<T>(ranks..., wanted.options); });
      return stream<T, Result>(request, summary, std::move(accumulator), input, chunk, output);
    });
    Exec{}.fence();
  });
  output.finish(summary, input, rows_of(result, chunk), to_host(Exec{}, result.counts), result,
                [&] { return CloudInput(request).read_all(); });
}

}  // namespace

void run_decimate(Request const& request, Summary& summary) {
  Stopwatch const clock;
  CloudInput input(request);
  HostCloud chunk = input.read_chunk();
  summary.add_time("load", clock.seconds());
  auto const run = std::visit(
      [&]<class T>(std::vector<T> const& /*xyz*/) {
        return request.points.cells ? decimate_input<T, points::OccupiedCells<>>
                                    : decimate_input<T, points::Decimated<T>>;
      },
      chunk.xyz);
  run(request, summary, input, chunk);
}

}  // namespace korral::driver
