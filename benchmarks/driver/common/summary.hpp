// Prints the summary at the end of a job.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include <korral/core/share.hpp>

#include "common/stopwatch.hpp"

namespace korral::driver {

/// What a run did and how long it took, for people and as JSON.
class Summary {
 public:
  using Value = std::variant<Index, double, bool, std::string>;

  void add(std::string const& key, Value const& value) { facts_.emplace_back(key, value); }
  void add_notes(std::vector<std::string> const& notes);
  std::vector<std::string> const& notes() const { return notes_; }
  void add_time(std::string const& phase, double seconds) { phases_.emplace_back(phase, seconds); }
  void set_rate(double work, std::string const& unit);

  /// Calls `work`, records its time under `phase`, and returns what it returns.
  template <class Work>
  auto timed(std::string const& phase, Work const& work) {
    struct Timer {
      Summary& summary;
      std::string const& phase;
      Stopwatch clock = {};
      ~Timer() { summary.add_time(phase, clock.seconds()); }
    } const timer{*this, phase};
    return work();
  }

  /// Runs `reset` and `work` in turn, and records the median time of `work` as the phase "compute".
  void run_trials(
      int trials, std::function<void()> const& work, std::function<void()> const& reset = [] {});

  /// `sent` gives the bytes and the messages that this rank has sent so far.
  using Meter = std::function<std::pair<Index, Index>()>;
  void set_meter(Share const& share, Meter const& sent) {
    share_ = share;
    sent_ = sent;
  }

  /// Moves time that the current trial spent on something else to a phase of its own.
  void exclude(std::string const& phase, double seconds);

  std::string text_of(std::string const& key) const;
  /// The work over the compute time, such as "1.2 G pairs/s".
  std::string rate_text() const;
  double compute_seconds() const { return compute_seconds_; }

  std::string to_text() const;
  std::string to_json() const;

 private:
  std::vector<std::pair<std::string, Value>> facts_;
  std::vector<std::string> notes_;
  std::vector<std::pair<std::string, double>> phases_;
  double excluded_seconds_ = 0;
  double compute_seconds_ = 0;
  double rate_ = 0;
  std::string rate_unit_;
  Share share_;
  Meter sent_;
};

}  // namespace korral::driver
