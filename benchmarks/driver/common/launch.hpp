// Starts and ends MPI for the program, and counts what it sends.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>

#include "common/request.hpp"
#include "common/summary.hpp"
#include "common/text.hpp"

namespace korral::driver {

/// Keeps MPI running if a launcher started the program. Otherwise MPI is left alone, since starting
/// it is slow, and fails on many login nodes.
class Launch {
 public:
  Launch();
  Launch(Launch const&) = delete;
  Launch& operator=(Launch const&) = delete;
  ~Launch();

  void assign_rank(Request& request) const;

  /// Runs `work`, which fails on every rank if it does on any.
  void together(std::function<void()> const& work) const;

  /// After a failure: whether this rank is the one to report it, and that rank's exit status.
  bool reports() const;
  int shared_status(int own) const;

 private:
  std::shared_ptr<mpi::Communicator const> ranks_;
};

/// Without a PMI plugin, srun starts tasks that know nothing of each other.
inline void note_lone_task(Request& request, char const* remedy) {
  char const* const text = std::getenv("SLURM_STEP_NUM_TASKS");
  if (text == nullptr || std::strtoll(text, nullptr, 10) <= request.share.parts) return;
  request.notes.push_back(
      concat("srun started ", text, " tasks, but MPI joins only ", request.share.parts,
             " here, so each runs the whole job and writes the same files; ", remedy));
}

/// Has the summary count what the ranks send during each trial.
void meter_traffic(Request const& request, Summary& summary);

}  // namespace korral::driver
