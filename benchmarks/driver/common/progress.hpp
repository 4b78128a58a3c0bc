// Shows the user a long job's progress.
#pragma once

#include <string>

#include <korral/core/index.hpp>

#include "common/stopwatch.hpp"

namespace korral::driver {

/// How far a job has come, on standard error: a bar on a terminal, and otherwise a line now and
/// then.
class Progress {
 public:
  /// The job goes from `first` to `last`, which count `unit`s.
  Progress(std::string unit, Index first, Index last);
  Progress(Progress const&) = delete;
  Progress& operator=(Progress const&) = delete;
  ~Progress();

  bool is_due() const { return clock_.seconds() >= next_time_; }
  void show(Index done, std::string const& remark);

 private:
  std::string unit_;
  Index first_;
  Index last_;
  bool on_terminal_;
  bool has_drawn_ = false;
  Stopwatch clock_;
  double next_time_;
};

}  // namespace korral::driver
