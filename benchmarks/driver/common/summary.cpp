#include "common/summary.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <iomanip>
#include <utility>

#include <nlohmann/json.hpp>

namespace korral::driver {
namespace {

std::string as_text(Summary::Value const& value) {
  if (auto const* const yes = std::get_if<bool>(&value)) return *yes ? "yes" : "no";
  return std::visit([](auto const& plain) { return concat(plain); }, value);
}

}  // namespace

void Summary::add_notes(std::vector<std::string> const& notes) {
  notes_.insert(notes_.end(), notes.begin(), notes.end());
}

void Summary::set_rate(double work, std::string const& unit) {
  rate_ = compute_seconds_ > 0 ? work / compute_seconds_ : 0;
  rate_unit_ = unit + "/s";
}

void Summary::run_trials(int trials, std::function<void()> const& work,
                         std::function<void()> const& reset) {
  std::vector<double> times;
  Index bytes = 0;
  Index messages = 0;
  auto const sent = [&] { return sent_ ? sent_() : std::pair<Index, Index>{}; };
  for (int trial = 0; trial < trials; ++trial) {
    reset();
    share_.gather(0);  // So that the ranks start together.
    auto const before = sent();
    Stopwatch const clock;
    work();
    auto const after = sent();
    bytes = share_.sum(after.first - before.first);
    times.push_back(clock.seconds() - std::exchange(excluded_seconds_, 0));
    messages = share_.sum(after.second - before.second);
  }
  if (sent_) {
    add("bytes_sent", bytes);
    add("messages_sent", messages);
  }
  std::ranges::sort(times);
  compute_seconds_ = (times[(trials - 1) / 2] + times[trials / 2]) / 2;
  add("trials", Index{trials});
  add_time("compute", compute_seconds_);
}

void Summary::exclude(std::string const& phase, double seconds) {
  excluded_seconds_ += seconds;
  std::erase_if(phases_, [&](auto const& earlier) { return earlier.first == phase; });
  add_time(phase, seconds);
}

std::string Summary::text_of(std::string const& key) const {
  auto const fact = std::ranges::find(facts_, key, &std::pair<std::string, Value>::first);
  if (fact == facts_.end()) fail("summary", "it has no ", key);
  return as_text(fact->second);
}

std::string Summary::rate_text() const {
  static constexpr std::array prefixes{"", "k ", "M ", "G ", "T "};
  double rate = rate_;
  std::size_t step = 0;
  for (; rate >= 999.5 && step + 1 < prefixes.size(); ++step) rate /= 1000;
  return concat(std::setprecision(3), rate, ' ', prefixes[step], rate_unit_);
}

std::string Summary::to_text() const {
  std::string text;
  auto const line = [&](std::string key, std::string const& value) {
    std::ranges::replace(key, '_', ' ');
    text += concat(std::left, std::setw(21), key + ": ", value, '\n');
  };
  for (auto const& [key, value] : facts_) line(key, as_text(value));
  for (auto const& note : notes_) line("note", note);
  for (auto const& [phase, seconds] : phases_) {
    line(phase + " time", concat(std::fixed, std::setprecision(3), 1000 * seconds, " ms"));
  }
  if (!rate_unit_.empty()) line("rate", rate_text());
  return text;
}

std::string Summary::to_json() const {
  using Json = nlohmann::ordered_json;
  Json json;
  for (auto const& [key, value] : facts_) {
    json[key] = std::visit([](auto const& plain) { return Json(plain); }, value);
  }
  if (!phases_.empty() || !notes_.empty()) json["notes"] = notes_;
  for (auto const& [phase, seconds] : phases_) json["seconds"][phase] = seconds;
  if (!rate_unit_.empty()) {
    json["rate"] = rate_;
    json["rate_unit"] = rate_unit_;
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace korral::driver
