#include "command_line.hpp"

#include "common/run_files.hpp"
#include "common/text.hpp"
#include "convert_command.hpp"
#include "particles/particle_commands.hpp"
#include "spatial/spatial_commands.hpp"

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

/// CLI11 would only say that the word wasn't expected.
void check_command(CLI::App& app, std::string const& word) {
  std::vector<std::string> names;
  for (CLI::App const* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) != 0) return;
  throw UsageError(concat(word.empty() ? "name a command" : "there is no command '" + word + "'",
                          "; the commands are ", CLI::detail::join(names, ", ")));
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
  add_spatial_jobs(app, request);
  add_convert(app, request);

  std::vector<std::string> reversed;
  for (auto const& argument : arguments) {
    if (argument.starts_with("--kokkos-")) {
      check_kokkos_flag(argument);
    } else {
      reversed.insert(reversed.begin(), argument);
    }
  }
  check_command(app, reversed.empty() ? "" : reversed.back());
  try {
    app.parse(reversed);
  } catch (CLI::Success const& printed) {
    app.exit(printed);
    return {};
  } catch (CLI::ParseError const& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("name a command");
  if (!request.columns.empty() && request.input.find(':') != std::string::npos &&
      !std::filesystem::exists(request.input))
    throw UsageError("--columns applies only to a file");
  require_separate_files(request);
  return request;
}

std::optional<Generated> parse_generated(std::string const& input,
                                         std::vector<std::string> const& allowed) {
  static constexpr std::array generators{"kron", "uniform", "grid",   "road",      "mesh",
                                         "path", "plummer", "cold",   "hernquist", "collision",
                                         "cube", "fcc",     "surface"};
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
