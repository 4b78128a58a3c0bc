// Keeps a job from writing over a file that it reads or writes, or over an earlier run.
#pragma once

#include <filesystem>

#include <korral/io/snapshots.hpp>

#include "common/request.hpp"

namespace korral::driver {

using Paths = std::vector<std::filesystem::path>;

/// Throws a UsageError if an output is an input or another output. Only a result of the input's own
/// kind may replace it, and only a checkpoint the one that the run resumed from. `read` has the
/// files of a snapshot, once those are known.
void require_separate_files(Request const& request, Paths const& read = {});

/// Whether -o names the input.
bool replaces_input(Request const& request);

std::string snapshot_name(ParticleRequest const& wanted, Index number);
/// Throws if one of the run's snapshots is another of its files.
void require_separate_snapshots(Request const& request, particles::StepOptions const& run,
                                Paths const& read);

/// Moves another run's checkpoint out of the way, to NAME.bak. If the run ends without one of its
/// own, it is moved back.
class OldCheckpoint {
 public:
  explicit OldCheckpoint(Request const& request);
  OldCheckpoint(OldCheckpoint const&) = delete;
  OldCheckpoint& operator=(OldCheckpoint const&) = delete;
  ~OldCheckpoint();

  /// What was moved, for the user to see.
  std::vector<std::string> const& notes() const { return notes_; }

 private:
  void move(std::filesystem::path const& from, std::filesystem::path const& to);

  std::vector<std::pair<std::filesystem::path, std::filesystem::path>> moves_;  ///< Latest first.
  std::vector<std::string> notes_;
};

}  // namespace korral::driver
