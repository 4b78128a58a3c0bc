// Starts and ends MPI for the program, and counts what it sends.
#pragma once

#include <functional>
#include <memory>

#include "common/request.hpp"
#include "common/summary.hpp"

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

/// Has the summary count what the ranks send during each trial.
void meter_traffic(Request const& request, Summary& summary);

}  // namespace korral::driver
