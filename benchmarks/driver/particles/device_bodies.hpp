// A job's bodies and their force on the device, on one rank or many.
#pragma once

#include <korral/core/transfer.hpp>
#include <korral/io/snapshots.hpp>
#include <korral/particles.hpp>

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/domains.hpp>
#include <korral/mpi/particles.hpp>
#endif

#include "common/on_ranks.hpp"
#include "common/text.hpp"

namespace korral::driver {

template <class T>
std::vector<double> widened(std::vector<T> const& values) {
  return {values.begin(), values.end()};
}

/// `values` holds `width` numbers for each body.
template <class T>
std::vector<T> narrowed(Request const& request, std::vector<double> const& values, Index width) {
  Index const before = request.share.sum_before(std::ssize(values));
  std::vector<T> narrow(values.begin(), values.end());
  for (Index k = 0; k < std::ssize(values); ++k) {
    if (std::isfinite(narrow[k]) && (narrow[k] != 0 || values[k] == 0)) continue;
    fail(request.input, "body ", (before + k) / width + 1, " has the value ", values[k],
         ", beyond the range of float; use --precision double, or rescale the units");
  }
  return narrow;
}

template <class T>
class DeviceBodies {
 public:
  using Exec = DefaultExecutionSpace;
  using Triples = Kokkos::View<T* [3], Kokkos::LayoutRight, Exec::memory_space>;
  using Numbers = Kokkos::View<T*, Kokkos::LayoutRight, Exec::memory_space>;

  /// The settings are those of `start`.
  DeviceBodies(Request const& request, io::Checkpoint const& start,
               particles::HostBodies const& bodies)
      : request_(&request),
        start_(&start),
        positions_(to_device<3>(Exec{}, narrowed<T>(request, bodies.positions, 3))),
        velocities_(to_device<3>(Exec{}, narrowed<T>(request, bodies.velocities, 3))),
        masses_(to_device(Exec{}, narrowed<T>(request, bodies.masses, 1))),
        charges_(to_device(Exec{}, narrowed<T>(request, own(start.info.charges, bodies), 1))),
        softenings_(to_device(Exec{}, narrowed<T>(request, own(start.info.softenings, bodies), 1))),
        force_(new_force(charges_)) {}

  /// Of charges alone, the field. A pair force builds its list anew each time.
  void find_forces(Triples const& result, Numbers const& potentials,
                   Workspace<Exec>& workspace) const {
    using particles::accelerations;
    using particles::evaluate_force;
    on_ranks(*request_, [&](auto const&... ranks) {
      io::SnapshotInfo const& info = start_->info;
      if (info.pair || info.softenings) {
        evaluate_force(Exec{}, ranks..., positions_, velocities_, masses_, new_force(charges_),
                       result, potentials, 0, workspace);
      } else {
        particles::ForceOptions options = start_->run.forces;
        if (info.charges) options.G = -options.G;
        accelerations(Exec{}, ranks..., positions_, info.charges ? charges_ : masses_, result,
                      potentials, options, workspace);
      }
    });
  }

  particles::Diagnostics measure(Workspace<Exec>& workspace) const {
    using particles::diagnostics;
    bring_home_();
    return on_ranks(*request_, [&](auto const&... ranks) {
      return diagnostics(Exec{}, ranks..., positions_, velocities_, masses_, force_, 0, workspace);
    });
  }

  particles::StepResult take_steps(particles::StepOptions const& options,
                                   Workspace<Exec>& workspace) {
    using particles::advance;
#if defined(KORRAL_HAS_MPI)
    if (start_->info.pair && request_->share.parts > 1)
      return take_steps_in_domains(options, workspace);
#endif
    return on_ranks(*request_, [&](auto const&... ranks) {
      return advance(Exec{}, ranks..., positions_, velocities_, masses_, options, force_,
                     workspace);
    });
  }

  struct Columns {
    std::vector<T> positions;
    std::vector<T> velocities;
    std::vector<T> masses;
  };

  Columns columns() const {
    bring_home_();
    return {to_host(Exec{}, positions_), to_host(Exec{}, velocities_), to_host(Exec{}, masses_)};
  }

  particles::HostBodies on_host() const {
    Columns const all = columns();
    return {widened(all.positions), widened(all.velocities), widened(all.masses)};
  }

 private:
  /// None for a set of no bodies.
  static std::vector<double> own(std::optional<std::vector<double>> const& values,
                                 particles::HostBodies const& bodies) {
    return values && bodies.size() > 0 ? *values : std::vector<double>{};
  }

  particles::Force<T> new_force(Numbers const& charges) const {
    auto const& pair = start_->info.pair;
    particles::ForceOptions const& options = start_->run.forces;
    if (start_->info.softenings) return particles::gravity<T>(options, softenings_);
    if (!pair)
      return start_->info.charges ? particles::coulomb<T>(options, charges)
                                  : particles::gravity<T>(options);
    auto const& box = start_->info.box;
    auto const near = particles::pair_force<T>(
        particles::LennardJones<T>{static_cast<T>(pair->sigma), static_cast<T>(pair->epsilon)},
        {pair->cutoff, request_->particles.skin, {box[0], box[1], box[2]}});
    return start_->info.charges ? near + particles::coulomb<T>(options, charges) : near;
  }

#if defined(KORRAL_HAS_MPI)
  /// Bodies move on the ranks that own their domains, so that a step's messages go only to
  /// neighbours. They come home to be recorded, and now and then to set out again.
  particles::StepResult take_steps_in_domains(particles::StepOptions part,
                                              Workspace<Exec>& workspace) {
    constexpr Index steps_away = 500;
    Exec const exec;
    mpi::Communicator const& ranks = *request_->ranks;
    auto const& box = start_->info.box;
    std::vector<std::int64_t> numbers(masses_.size());
    std::iota(numbers.begin(), numbers.end(), request_->share.sum_before(std::ssize(numbers)));
    particles::StepResult all;
    for (Index const steps = part.steps; all.steps < steps; part.steps_before += part.steps) {
      mpi::Domains const domains(exec, ranks, positions_, {{box[0], box[1], box[2]}}, workspace);
      mpi::Migration<> const migration(exec, domains, positions_, workspace);
      auto const moved = [&]<class View>(View const& home) {
        View away(home.label(), migration.received());
        migration.forward(exec, home, away, workspace);
        return away;
      };
      Triples const positions = moved(positions_);
      Triples const velocities = moved(velocities_);
      Numbers const masses = moved(masses_);
      particles::Force<T> const force =
          new_force(start_->info.charges ? moved(charges_) : charges_);
      auto const ids = moved(to_device(exec, numbers));
      bring_home_ = [=, home = std::pair(positions_, velocities_)] {
        migration.backward(exec, positions, home.first);
        migration.backward(exec, velocities, home.second);
      };
      part.steps = std::min(steps_away, steps - all.steps);
      try {
        auto const done = mpi::advance(exec, ranks, positions, velocities, masses, part,
                                       force.with_ids(ids), workspace);
        all = {all.steps + done.steps, all.evaluations + done.evaluations};
      } catch (particles::BodyError const& error) {
        throw ranks.together([&] {
          Index const place = error.body - request_->share.sum_before(migration.received());
          bool const is_here = place >= 0 && place < migration.received();
          return particles::BodyError(ranks.sum(is_here ? to_host(exec, ids)[place] : 0),
                                      error.step, error.cause);
        });
      }
      std::exchange(bring_home_, [] {})();
    }
    return all;
  }
#endif

  Request const* request_;
  io::Checkpoint const* start_;
  Triples positions_;
  Triples velocities_;
  Numbers masses_;
  Numbers charges_;
  Numbers softenings_;
  particles::Force<T> force_;
  std::function<void()> bring_home_ = [] {};
};

}  // namespace korral::driver
