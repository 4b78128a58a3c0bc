#include <algorithm>
#include <iostream>

#include "command_line.hpp"
#include "common/jobs.hpp"
#include "common/kokkos_session.hpp"
#include "common/launch.hpp"
#include "common/process.hpp"

namespace korral::driver {
namespace {

void write_whole(std::string const& path, std::string const& text) {
  io::OutputFile file(path);
  file.write(text);
  file.commit();
}

void run(std::vector<std::string> const& arguments, Launch const& launch) {
  auto request = parse_command_line(arguments);
  if (!request) return;
  launch.assign_rank(*request);
  // Finds out now, not after a long run, that a result can't be written.
  for (auto const& [flag, path] : request->outputs()) {
    if (!std::filesystem::is_fifo(path)) io::OutputFile const probe(path, request->share);
  }
  KokkosSession const session(arguments);
  Summary const summary = run_job(*request);
  if (request->share.part != 0) return;
  if (!request->json.empty()) write_whole(request->json, summary.to_json());
  if (request->job != Job::info) {
    std::cerr << summary.to_text();
  } else if (request->json != "-") {
    write_whole("-", summary.to_text());
  }
}

int report(Launch const& launch, std::string message, int status) {
  std::ranges::replace(message, '\n', ' ');
  if (launch.reports()) std::cerr << "korral: " + message + '\n';
  return launch.shared_status(status);
}

}  // namespace
}  // namespace korral::driver

int main(int argc, char** argv) {
  using korral::driver::report;
  korral::driver::prepare_process();
  korral::driver::Launch const launch;
  try {
    launch.together([&] { korral::driver::run({argv + 1, argv + argc}, launch); });
    return 0;
  } catch (korral::driver::UsageError const& error) {
    return report(launch, std::string(error.what()) + " (see korral --help)", 2);
  } catch (korral::driver::Terminated const& stop) {
    return report(launch, stop.what(), 128 + stop.signal);
  } catch (std::exception const& error) {
    return report(launch, error.what(), 1);
  }
}
