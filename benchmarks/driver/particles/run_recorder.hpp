// Writes an N-body run's diagnostics, snapshots and checkpoints as it goes.
#pragma once

#include <functional>

#include <korral/io/snapshots.hpp>

#include "common/process.hpp"
#include "common/progress.hpp"
#include "common/request.hpp"

namespace korral::driver {

/// Energy, its kinetic and potential parts, the virial ratio, momentum and angular momentum, and
/// under a pair force the temperature and pressure. Checkpoints hold these, so their layout is part
/// of the format.
using Measures = std::vector<double>;

/// All that a run of `korral nbody` shows and saves on its way. None of it changes the run.
class RunRecorder {
 public:
  /// Records the state at the start. The two functions give the bodies as they are when called.
  RunRecorder(Request const& request, io::Checkpoint const& start, std::vector<std::string> notes,
              std::function<particles::HostBodies()> fetch, std::function<Measures()> measure);

  /// Returns true, or throws `Terminated` once it has saved a run that was asked to stop.
  bool after_step(Index step);
  /// Records the end, and returns the energy error.
  double finish();
  /// Keeps the diagnostics of a run that has broken down.
  void abandon() const { write_diagnostics(); }

  Measures const& measures();
  double seconds() const { return seconds_; }

 private:
  double error_of(double energy) const;
  void record_step();
  void add_row();
  void write_checkpoint() const;
  void save();
  void write_diagnostics() const;
  void show_progress();

  ParticleRequest const& wanted_;
  Share const& share_;
  io::Checkpoint const& start_;
  std::function<particles::HostBodies()> fetch_;
  std::function<Measures()> measure_;
  Index step_;
  std::vector<std::string> headings_;
  /// A row for the start, and one for each that --diagnostics took: the step, then its measures.
  std::vector<double> history_;
  Measures measured_;
  Index measured_step_ = -1;
  double measuring_seconds_ = 0;
  Stopwatch since_measured_;
  Stopwatch since_saved_;
  double seconds_ = 0;
  Progress progress_;
  /// A long run shows these with its first progress, while it can still be stopped cheaply.
  std::vector<std::string> notes_;
  std::optional<StopRequests> stop_requests_;
};

}  // namespace korral::driver
