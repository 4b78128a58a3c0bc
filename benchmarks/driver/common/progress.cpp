#include "common/progress.hpp"
#include "common/text.hpp"

#include <cmath>
#include <iomanip>
#include <iostream>

#include <unistd.h>

namespace korral::driver {
namespace {

std::string clock_time(double seconds) {
  auto const whole = std::llround(std::fmin(seconds, 1e15));
  return concat(whole / 3600, ':', std::setfill('0'), std::setw(2), whole / 60 % 60, ':',
                std::setw(2), whole % 60);
}

}  // namespace

Progress::Progress(std::string unit, Index first, Index last)
    : unit_(std::move(unit)),
      first_(first),
      last_(last),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_time_(on_terminal_ ? 0 : 5) {}

Progress::~Progress() {
  if (on_terminal_ && has_drawn_) std::cerr << '\n';
}

void Progress::show(Index done, std::string const& remark) {
  constexpr int bar_width = 16;
  double const now = clock_.seconds();
  double const share = last_ == 0 ? 1 : static_cast<double>(done) / static_cast<double>(last_);
  double const left = now * static_cast<double>(last_ - done) /
                      static_cast<double>(std::max<Index>(done - first_, 1));
  std::string const text = concat(unit_, ' ', done, '/', last_, ", ", clock_time(left), " left",
                                  remark.empty() ? "" : ", ", remark);
  if (on_terminal_) {
    std::string bar(static_cast<std::size_t>(share * bar_width), '#');
    bar.resize(bar_width, '-');
    std::cerr << concat("\r[", bar, "] ", text, "\033[K");
  } else {
    std::cerr << text + '\n';
  }
  has_drawn_ = true;
  // A log gets fewer lines as the job gets longer.
  next_time_ = now + (on_terminal_ ? 0.1 : std::fmax(5, now / 10));
}

}  // namespace korral::driver
