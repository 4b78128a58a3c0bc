#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "block_step_cases.hpp"
#include "harness.hpp"
#include "melt_cases.hpp"
#include "peers/cpu.hpp"
#include "peers/cuda.hpp"
#include "peers/plain.hpp"

namespace korral::bench {
namespace {

constexpr particles::ForceOptions options{.softening = 0.01};

/// The arithmetic of the kernels as they are written, with a reciprocal square root as two.
constexpr double pair_flop = 20;
constexpr double mutual_pair_flop = 27;
constexpr double cell_flop = 55;

template <class T>
struct Cluster {
  particles::HostBodies host;
  Rows<T> positions;
  Array<T> masses;
  Rows<T> accelerations;

  explicit Cluster(Index count, std::string const& shape = "plummer")
      : host(shape == "plummer" ? particles::plummer_sphere(count)
                                : particles::uniform_cube(count)),
        accelerations("accelerations", count) {
    for (Index i = 0; i < count && shape == "charges"; ++i) host.masses[i] = i % 2 == 0 ? 1 : -1;
    std::vector<T> const rounded(host.positions.begin(), host.positions.end());
    host.positions.assign(rounded.begin(), rounded.end());
    positions = to_device<3>(Exec{}, rounded);
    masses = to_device(Exec{}, std::vector<T>(host.masses.begin(), host.masses.end()));
  }

  void measure_forces(benchmark::State& state, std::function<void()> const& work) const {
    auto const count = static_cast<double>(host.size());
    measure(state, count * count, work, [&] {
      auto const result = to_host(Exec{}, accelerations);
      for (Index i = 0; i < host.size(); i += host.size() / 16 + 1) {
        auto const field = particles::reference::field_at(host, i, options);
        for (int axis = 0; axis < 3; ++axis) {
          require(std::abs(result[3 * i + axis] - field.acceleration[axis]) <
                      1000 * std::numeric_limits<T>::epsilon() * field.total_pull,
                  "an acceleration differs from the reference");
        }
      }
    });
  }
};

template <class T>
void add_force_cases(std::string const& job, Index count) {
  std::string const size = std::to_string(count);
  add_case(job, "korral", size, [=](benchmark::State& state) {
    Cluster<T> const cluster(count);
    Workspace<Exec> workspace;
    cluster.measure_forces(state, [&] {
      particles::accelerations(Exec{}, cluster.positions, cluster.masses, cluster.accelerations,
                               options, workspace);
    });
    count_flop<T>(state, mutual_pair_flop * std::pow(count, 2) / 2);
  });
  add_case(job, "plain", size, [=](benchmark::State& state) {
    Cluster<T> const cluster(count);
    cluster.measure_forces(state, [&] {
      peers::plain_forces(Exec{}, cluster.positions, cluster.masses, cluster.accelerations,
                          static_cast<T>(options.softening));
    });
  });
  if constexpr (peers::has_cuda) {
    add_case(job, "cuda", size, [=](benchmark::State& state) {
      Cluster<T> const cluster(count);
      cluster.measure_forces(
          state,
          peers::tiled_forces(count, cluster.positions.data(), cluster.masses.data(),
                              cluster.accelerations.data(), static_cast<T>(options.softening)));
    });
  } else if constexpr (!on_gpu) {
    add_case(job, "simd", size, [=](benchmark::State& state) {
      Cluster<T> const cluster(count);
      cluster.measure_forces(
          state,
          peers::simd_forces(count, cluster.positions.data(), cluster.masses.data(),
                             cluster.accelerations.data(), static_cast<T>(options.softening)));
    });
  }
}

/// The errors are against the direct sum in double, at up to 100,000 of the bodies.
template <class T>
std::vector<double> sorted_errors(Cluster<T> const& cluster, double side = 0) {
  auto const& host = cluster.host;
  Index const stride = std::max<Index>(host.size() / 100'000, 1) *
                       (on_gpu || host.size() <= 100'000 ? 1 : 50) * (side > 0 ? 10 : 1);
  std::vector<double> targets;
  for (Index i = 0; i < host.size(); i += stride) {
    targets.insert(targets.end(), &host.positions[3 * i], &host.positions[3 * i] + 3);
  }
  Rows<double> const exact_view("exact", targets.size() / 3);
  particles::accelerations_at(Exec{}, to_device<3>(Exec{}, host.positions),
                              to_device(Exec{}, host.masses), to_device<3>(Exec{}, targets),
                              exact_view, {.box = {side, side, side}});
  auto const exact = to_host(Exec{}, exact_view);
  auto const found = to_host(Exec{}, cluster.accelerations);
  std::vector<double> errors;
  for (std::size_t k = 0; k < exact.size(); k += 3) {
    auto const gap = [&](int axis) { return found[k * stride + axis] - exact[k + axis]; };
    errors.push_back(std::hypot(gap(0), gap(1), gap(2)) /
                     std::hypot(exact[k], exact[k + 1], exact[k + 2]));
    require(std::isfinite(errors.back()), "an acceleration is not finite");
  }
  std::ranges::sort(errors);
  return errors;
}

/// `errors` ascend. The memory is the scratch, and the positions, masses and accelerations.
template <class T>
void count_errors_and_memory(benchmark::State& state, std::vector<double> const& errors,
                             Workspace<Exec> const& workspace, Index count) {
  state.counters["error_50"] = errors[errors.size() / 2];
  state.counters["error_99"] = errors[errors.size() * 99 / 100];
  state.counters["error_100"] = errors.back();
  state.counters["bytes_per_body"] =
      static_cast<double>(workspace.bytes()) / static_cast<double>(count) + 7 * sizeof(T);
}

/// Without softening. The time includes building the trees, and measuring the error.
template <class T>
void add_fmm_case(std::string const& shape, Index count, double tolerance, double side = 0) {
  std::string const job = (side > 0 ? "forces_periodic_" : "forces_fmm_") + shape;
  add_case(
      job, detail::concat("korral_tolerance", tolerance), std::to_string(count),
      [=, errors = std::vector<double>()](benchmark::State& state) mutable {
        auto const& cluster =
            input<Cluster<T>>(detail::concat(job, count, sizeof(T)), count, shape);
        Workspace<Exec> workspace;
        auto const work = [&] {
          particles::accelerations(
              Exec{}, cluster.positions, cluster.masses, cluster.accelerations,
              {.method = particles::Method::fmm, .tolerance = tolerance, .box = {side, side, side}},
              workspace);
        };
        measure(state, static_cast<double>(count), work, [&] {
          errors = sorted_errors(cluster, side);
          require(errors[errors.size() / 2] < tolerance, "the FMM is inaccurate");
        });
        count_errors_and_memory<T>(state, errors, workspace, count);
      });
}

/// What the bodies would need if each walked the tree alone, from a sample of them.
template <class T>
double tree_flop(Cluster<T> const& cluster, double theta) {
  Exec const exec;
  detail::Scratch<Exec> scratch;
  auto const problem = particles::detail::checked_problem<Exec>(
      cluster.positions, cluster.masses, particles::detail::Omitted{}, cluster.accelerations,
      particles::detail::Omitted{}, {});
  auto const tree = particles::detail::build_tree<Exec, T>(
      exec, problem.sources, particles::detail::choose_units(exec, problem, scratch), theta, {},
      scratch);
  Index const stride = cluster.host.size() / 2000;
  return static_cast<double>(stride) *
         korral::transform_reduce(
             "count", exec, 0, cluster.host.size() / stride, KOKKOS_LAMBDA(Index k) {
               double flop = 0;
               std::uint32_t at = 0;
               do {
                 auto const& [values, links] = tree.cells[at];
                 bool const is_far = detail::distance_squared(tree(k * stride), values) >
                                     values[particles::detail::Moment::opening_radius_squared];
                 at = is_far || links.child == 0 ? links.next : links.child;
                 if (is_far || links.child == 0)
                   flop += is_far ? cell_flop : pair_flop * (links.end - links.begin);
               } while (at != 0);
               return flop;
             });
}

/// Without softening. The time includes building the tree.
template <class T>
void add_tree_case(std::string const& job, Index count, double theta) {
  add_case(
      job, detail::concat("korral_theta", theta), std::to_string(count),
      // The check runs only the first time that a case is entered.
      [=, errors = std::vector<double>()](benchmark::State& state) mutable {
        auto const& cluster = input<Cluster<T>>(job + std::to_string(count), count);
        Workspace<Exec> workspace;
        auto const work = [&] {
          particles::accelerations(Exec{}, cluster.positions, cluster.masses, cluster.accelerations,
                                   {.method = particles::Method::tree, .theta = theta}, workspace);
        };
        measure(state, static_cast<double>(count), work, [&] {
          errors = sorted_errors(cluster);
          double const bound =
              count >= 100'000 ? 1e-3 : 3e-3;  // Fewer bodies make a lumpier field.
          require(errors[errors.size() * 99 / 100] < bound * std::pow(std::max(2 * theta, 1.0), 4),
                  "the tree is inaccurate");
        });
        count_errors_and_memory<T>(state, errors, workspace, count);
        workspace.clear();
        count_flop<T>(state, tree_flop(cluster, theta));
      });
}

/// Without softening, at the bodies' own positions, and beside them at as many other points.
void add_target_cases(std::string const& job, Index count, particles::Method method) {
  for (bool const at_bodies : {true, false}) {
    add_case(
        job, at_bodies ? "korral" : "other_targets", std::to_string(count),
        [=](benchmark::State& state) {
          Cluster<float> const cluster(count);
          std::vector<float> points(cluster.host.positions.begin(), cluster.host.positions.end());
          if (!at_bodies) std::ranges::rotate(points, points.begin() + 1);
          auto const targets = to_device<3>(Exec{}, points);
          Workspace<Exec> workspace;
          auto const work = [&] {
            particles::accelerations_at(Exec{}, cluster.positions, cluster.masses, targets,
                                        cluster.accelerations, {.method = method}, workspace);
          };
          measure(state, static_cast<double>(count), work, [&] {
            auto system = cluster.host;
            system.positions.insert(system.positions.end(), points.begin(), points.begin() + 3);
            system.masses.push_back(0);
            auto const field = particles::reference::field_at(system, count, {});
            require(std::abs(to_host(Exec{}, cluster.accelerations)[0] - field.acceleration[0]) <
                        1e-2 * field.total_pull,
                    "an acceleration differs from the reference");
          });
        });
  }
}

/// An iteration is 1,000 steps.
void measure_leapfrog(benchmark::State& state, Index count) {
  constexpr Index steps = 1000;
  Cluster<float> const cluster(count);
  auto const& start = cluster.host.velocities;
  auto const velocities = to_device<3>(Exec{}, std::vector<float>(start.begin(), start.end()));
  auto const energy = [&] {
    return particles::diagnostics(Exec{}, cluster.positions, velocities, cluster.masses, options)
        .energy();
  };
  double const before = energy();
  Workspace<Exec> workspace;
  auto const work = [&] {
    particles::advance(Exec{}, cluster.positions, velocities, cluster.masses,
                       {.dt = 1e-4, .steps = steps, .forces = options}, workspace);
  };
  measure(state, steps, work,
          [&] { require(std::abs(energy() / before - 1) < 1e-4, "the energy drifts"); });
}

}  // namespace

void add_cases() {
  add_melt_cases();
  add_block_step_cases();
  for (double const theta : {0.3, 0.4, 0.6, 0.7, 1.0})
    add_tree_case<float>("forces_tree", 100'000, theta);
  for (Index const count : {4096, 100'000, 1'000'000, 10'000'000})
    add_tree_case<float>("forces_tree", count, 0.5);
  if (on_gpu) add_tree_case<float>("forces_tree", 100'000'000, 0.5);
  for (Index const count : {4096, on_gpu ? 10'000'000 : 100'000})
    add_tree_case<double>("forces_tree_double", count, 0.5);
  for (Index const count : {4096, 100'000, 1'000'000, 10'000'000})
    add_fmm_case<float>("plummer", count, 4e-4);
  for (char const* const shape : {"plummer", "cube"}) {
    for (double const tolerance : {1e-3, 1e-4, 1e-5, 1e-6})
      add_fmm_case<float>(shape, on_gpu ? 10'000'000 : 1'000'000, tolerance);
  }
  add_fmm_case<float>("charges", on_gpu ? 10'000'000 : 1'000'000, 1e-4);
  for (char const* const shape : {"cube", "charges"}) {
    for (Index const count : {4096, on_gpu ? 10'000'000 : 1'000'000})
      add_fmm_case<float>(shape, count, 1e-4, 1);
  }
  for (double const tolerance : {3e-4, 1e-6}) add_fmm_case<double>("charges", 200'000, tolerance);
  for (Index const count : {4096, on_gpu ? 262144 : 32768})
    add_target_cases("forces_at", count, particles::Method::direct);
  add_target_cases("forces_tree_at", on_gpu ? 1'000'000 : 100'000, particles::Method::tree);
  for (Index const count : {128, 1024})
    add_case("leapfrog_1000_steps", "korral", std::to_string(count),
             [=](benchmark::State& state) { measure_leapfrog(state, count); });
  for (Index const count : {4096, 32768, 262144}) {
    if (!on_gpu && count > 32768) continue;
    add_force_cases<float>("forces_direct", count);
    add_force_cases<double>("forces_direct_double", count);
  }
}

}  // namespace korral::bench
