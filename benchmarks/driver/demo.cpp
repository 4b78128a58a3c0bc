// Runs each of the five jobs once on a generated input, verified, and prints a table.
#include <cstdio>

#include <korral/core/loops.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/core/vector3.hpp>

#include "common/jobs.hpp"
#include "common/kokkos_session.hpp"
#include "common/text.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
constexpr int trials = 3;

void print_row(char const* job, std::string const& input, std::string const& result,
               Summary const& summary) {
  std::printf("%-11s %-16s %-30s %9.2f ms  %-16s %s\n", job, input.c_str(), result.c_str(),
              1000 * summary.compute_seconds(), summary.rate_text().c_str(),
              summary.text_of("verified").c_str());
}

/// Fills an array in parallel, turns it into running totals in order, and sums it three ways at
/// once.
void show_loops(Request const& request) {
  constexpr Index count = 200'000;
  Exec const exec;
  Kokkos::View<Index*, Exec::memory_space> const view("korral::demo::loops::values", count);
  Index* const values = view.data();
  auto const fill = KOKKOS_LAMBDA(Index i) { values[i] = 2 * i + 1; };
  auto const accumulate = KOKKOS_LAMBDA(Index i) { values[i] += values[i - 1]; };
  auto const terms = KOKKOS_LAMBDA(Index i) { return Vector3<Index>{1, i + 1, values[i]}; };
  Vector3<Index> sums;
  Summary summary;
  summary.run_trials(trials, [&] {
    korral::parallel_for("korral::demo::loops::fill", exec, 0, count, fill);
    korral::sequential_for("korral::demo::loops::accumulate", exec, 1, count, accumulate);
    sums = korral::transform_reduce("korral::demo::loops::sum", exec, 0, count, terms);
  });
  summary.set_rate(3 * count, "items");
  verify(request, summary, [&] {
    // The running totals of the odd numbers are the squares.
    Vector3<Index> const expected{count, count * (count + 1) / 2,
                                  count * (count + 1) * (2 * count + 1) / 6};
    if (!(sums == expected)) fail("loops", "the sum of squares is ", sums.z, ", not ", expected.z);
  });
  print_row("loops", concat(count, " items"), concat("sum ", sums.z), summary);
}

void show_jobs() {
  Summary machine;
  describe_machine(machine);
  std::printf("%s\n%-11s %-16s %-30s %12s  %-16s %s\n", machine.to_text().c_str(), "job", "input",
              "result", "time", "rate", "verified");
  Request request;
  request.trials = trials;
  request.verify = true;
  request.particles.single_precision = true;
  request.particles.step = {.dt = 0.001, .steps = 10, .forces = {.softening = 0.01}};
  request.particles.quiet = true;
  request.graph.parents = true;
  request.points.options.voxel = 0.05;
  show_loops(request);

  auto const show = [&](Job job, char const* input, std::string key) {
    request.job = job;
    request.input = input;
    Summary const summary = run_job(request);
    std::string const value = summary.text_of(key);
    std::ranges::replace(key, '_', ' ');
    print_row(summary.text_of("job").c_str(), input, key + " " + value, summary);
  };
  show(Job::forces, "plummer:32768", "potential_energy");
  show(Job::nbody, "plummer:8192", "steps");
  show(Job::degree_sum, "kron:19", "total");
  show(Job::bfs, "kron:19", "reached");
  show(Job::decimate, "surface:2000000", "cells");
}

}  // namespace
}  // namespace korral::driver

int main(int argc, char** argv) {
  try {
    korral::driver::KokkosSession const session({argv + 1, argv + argc});
    korral::driver::show_jobs();
    return 0;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "korral_demo: %s\n", error.what());
    return 1;
  }
}
