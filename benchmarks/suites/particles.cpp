#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/plain.hpp"

namespace korral::bench {
namespace {

constexpr particles::ForceOptions options{.softening = 0.01};

template <class T>
struct Cluster {
  particles::HostBodies host;
  Rows<T> positions;
  Array<T> masses;
  Rows<T> accelerations;

  explicit Cluster(Index count)
      : host(particles::plummer_sphere(count)), accelerations("accelerations", count) {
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
  }
}

}  // namespace

void add_cases() {
  for (Index const count : {4096, on_gpu ? 262144 : 32768}) {
    add_force_cases<float>("forces_direct", count);
    add_force_cases<double>("forces_direct_double", count);
  }
}

}  // namespace korral::bench
