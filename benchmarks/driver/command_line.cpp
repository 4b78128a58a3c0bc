#include "command_line.hpp"

#include <filesystem>

#include "common/text.hpp"
#include "convert_command.hpp"
#include "particles/particle_commands.hpp"

namespace korral::driver {
namespace {

/// Kokkos aborts on a bad value and carries on after an unknown flag, so both are caught first.
void check_kokkos_flag(std::string_view argument) {
  static constexpr std::array known{
      "num-threads",    "device-id",  "map-device-id-by", "disable-warnings", "print-configuration",
      "tune-internals", "tools-libs", "tools-args",       "tools-help",       "help"};
  std::string_view const name = argument.substr(0, argument.find('='));
  std::string_view const value = argument.substr(std::min(name.size() + 1, argument.size()));
  if (std::ranges::count(known, name.substr(std::string_view("--kokkos-").size())) == 0) {
    throw UsageError(concat("Kokkos has no flag ", name));
  }
  if (name == "--kokkos-map-device-id-by" && value != "random" && value != "mpi_rank") {
    throw UsageError(concat(name, " is '", value, "', but must be random or mpi_rank"));
  }
  std::string const what = std::string(name) + "=N";
  if (name == "--kokkos-num-threads") count_from_one()(value, what);
  if (name == "--kokkos-device-id") whole()(value, what);
}

/// Only the result may replace the input, and only a checkpoint the one that the run resumed from.
void check_no_overwrite(Request const& request) {
  auto const place = [](std::string const& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  auto const outputs = request.outputs();
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    std::vector<std::string> others;
    if (output->first != "-o") others.push_back(request.input);
    if (output->first != "--checkpoint") others.push_back(request.particles.resume);
    for (auto earlier = outputs.begin(); earlier != output; ++earlier)
      others.push_back(earlier->second);
    for (std::string const& other : others) {
      if (!other.empty() && place(other) == place(output->second)) {
        throw UsageError(output->first + " would overwrite '" + other + "'");
      }
    }
  }
}

}  // namespace

std::optional<Request> parse_command_line(std::vector<std::string> const& arguments) {
  Request request;
  CLI::App app("Runs one of Korral's jobs on a file or a generated input, and times it.", "korral");
  app.set_version_flag("--version", "korral " KORRAL_VERSION);
  app.footer("Every command also takes Kokkos' own flags, such as --kokkos-num-threads=N.");
  app.require_subcommand(0, 1);
  add_command(app, request, Job::info, "info", "The backend, threads, device and SIMD width");
  add_graph_jobs(app, request);
  add_particle_jobs(app, request);
  add_point_jobs(app, request);
  add_convert(app, request);

  std::vector<std::string> reversed;
  for (auto const& argument : arguments) {
    if (argument.starts_with("--kokkos-")) {
      check_kokkos_flag(argument);
    } else {
      reversed.insert(reversed.begin(), argument);
    }
  }
  try {
    app.parse(reversed);
  } catch (CLI::Success const& printed) {
    app.exit(printed);
    return {};
  } catch (CLI::ParseError const& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command");
  check_no_overwrite(request);
  return request;
}

std::optional<Generated> parse_generated(std::string const& input,
                                         std::vector<std::string> const& allowed) {
  static constexpr std::array generators{"kron", "uniform",   "grid",   "plummer",
                                         "cold", "collision", "surface"};
  std::size_t const colon = input.find(':');
  std::string const name = input.substr(0, colon);
  if (colon == std::string::npos || std::ranges::count(generators, name) == 0) return {};
  if (std::ranges::count(allowed, name) == 0) {
    throw UsageError("this command can't use " + input + "; it generates only " +
                     CLI::detail::join(allowed, ", "));
  }
  return Generated{name, whole()(input.substr(colon + 1), "the size of " + name)};
}

}  // namespace korral::driver
