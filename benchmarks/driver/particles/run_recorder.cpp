#include "particles/run_recorder.hpp"

#include <cmath>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <utility>

#include "common/jobs.hpp"
#include "common/run_files.hpp"
#include "common/text.hpp"
#include "particles/body_input.hpp"

namespace korral::driver {
namespace {

std::vector<std::string> history_headings(io::Checkpoint const& start) {
  std::vector<std::string> headings{
      "step", "energy", "kinetic", "potential", "virial_ratio", "px", "py", "pz", "lx", "ly", "lz"};
  if (start.info.pair) headings.insert(headings.end(), {"temperature", "pressure"});
  return headings;
}

}  // namespace

RunRecorder::RunRecorder(Request const& request, io::Checkpoint const& start,
                         std::vector<std::string> notes,
                         std::function<particles::HostBodies()> fetch,
                         std::function<Measures()> measure)
    : wanted_(request.particles),
      share_(request.share),
      start_(start),
      fetch_(std::move(fetch)),
      measure_(std::move(measure)),
      step_(start.run.steps_before),
      headings_(history_headings(start)),
      history_(start.history),
      progress_("step", step_, step_ + start.run.steps),
      notes_(std::move(notes)) {
  Stopwatch const clock;
  if (history_.size() % headings_.size() != 0)
    fail(wanted_.resume, "its history is another program's");
  if (!wanted_.checkpoint.empty()) stop_requests_.emplace();
  if (history_.empty()) add_row();
  record_step();
  if (!wanted_.checkpoint.empty()) save();
  seconds_ += clock.seconds();
}

bool RunRecorder::after_step(Index step) {
  Stopwatch const clock;
  step_ = step;
  record_step();
  if (step < start_.run.steps_before + start_.run.steps) {
    auto const signal = static_cast<int>(std::ranges::max(share_.gather(StopRequests::signal())));
    if (signal != 0 || share_.any(since_saved_.seconds() >= wanted_.checkpoint_interval)) save();
    if (signal != 0) {
      char const* const other = signal == SIGINT ? "SIGINT" : "SIGUSR1";
      throw Terminated(concat("stopped by ", signal == SIGTERM ? "SIGTERM" : other, " after step ",
                              step, "; go on with --resume ", wanted_.checkpoint),
                       signal);
    }
    if (!wanted_.quiet && share_.any(share_.part == 0 && progress_.is_due())) {
      for (std::string const& note : std::exchange(notes_, {})) {
        if (share_.part == 0) std::cerr << "note: " + note + '\n';
      }
      show_progress();
    }
  }
  seconds_ += clock.seconds();
  return true;
}

double RunRecorder::finish() {
  Stopwatch const clock;
  write_checkpoint();
  // The last row is not in the checkpoint, since a run that goes on from there wouldn't take it.
  add_row();
  write_diagnostics();
  double const error = error_of(measures()[0]);
  if (!wanted_.quiet) show_progress();
  seconds_ += clock.seconds();
  return error;
}

Measures const& RunRecorder::measures() {
  if (std::exchange(measured_step_, step_) != step_) {
    Stopwatch const clock;
    measured_ = measure_();
    measuring_seconds_ = clock.seconds();
    since_measured_ = {};
  }
  return measured_;
}

/// It is a share of the first energy or, where that is 0, of the first kinetic energy.
double RunRecorder::error_of(double energy) const {
  double const scale = history_[1] != 0 ? std::abs(history_[1]) : history_[2];
  return energy == history_[1] ? 0 : (energy - history_[1]) / scale;
}

void RunRecorder::record_step() {
  if (!wanted_.diagnostics.empty() && step_ % wanted_.diagnostics_every == 0) add_row();
  if (wanted_.snapshot_every > 0 && step_ % wanted_.snapshot_every == 0) {
    write_state(snapshot_name(wanted_, step_ / wanted_.snapshot_every), fetch_(),
                start_.run.time_at(step_), start_, share_);
  }
}

void RunRecorder::add_row() {
  auto const step = static_cast<double>(step_);
  if (!history_.empty() && *(history_.end() - std::ssize(headings_)) == step) return;
  history_.push_back(step);
  history_.insert(history_.end(), measures().begin(), measures().end());
}

void RunRecorder::write_checkpoint() const {
  if (wanted_.checkpoint.empty()) return;
  particles::StepOptions run = start_.run;
  run.steps -= step_ - std::exchange(run.steps_before, step_);
  io::write_checkpoint(wanted_.checkpoint,
                       {fetch_(), run, start_.single_precision, history_, start_.info}, share_);
}

void RunRecorder::save() {
  write_checkpoint();
  if (wanted_.diagnostics != "-") write_diagnostics();
  since_saved_ = {};
}

void RunRecorder::write_diagnostics() const {
  auto const format = io::table_format(wanted_.diagnostics);
  if (!format || share_.part != 0) return;
  std::vector<std::int64_t> steps;
  std::vector<double> times;
  std::vector<double> errors;
  for (std::size_t row = 0; row < history_.size(); row += headings_.size()) {
    steps.push_back(static_cast<Index>(history_[row]));
    times.push_back(start_.run.time_at(steps.back()));
    errors.push_back(error_of(history_[row + 1]));
  }
  auto columns = columns_of(headings_, history_);
  columns[0] = {"step", steps.data()};
  columns.insert(columns.begin() + 1, {"time", times.data()});
  columns.insert(columns.begin() + 3, {"energy_error", errors.data()});
  io::OutputFile file(wanted_.diagnostics);
  io::write_table(file, *format, std::ssize(steps), columns);
  file.commit();
}

void RunRecorder::show_progress() {
  // The energy costs a force evaluation, so it may take only a twentieth of the time.
  if (share_.any(measured_step_ < 0 || since_measured_.seconds() > 20 * measuring_seconds_))
    measures();
  if (share_.part != 0) return;
  progress_.show(step_, concat("energy error ", std::scientific, std::setprecision(1),
                               error_of(measured_[0])));
}

}  // namespace korral::driver
