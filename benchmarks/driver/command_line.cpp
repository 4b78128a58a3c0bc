#include "command_line.hpp"

#include <charconv>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>

#include <CLI/CLI.hpp>

#include <korral/core/error.hpp>
#include <korral/io/tables.hpp>

namespace korral::driver {
namespace {

/// Unlike CLI11's conversion, this doesn't read 010 as octal or wrap -1 round.
template <class T>
T to_number(std::string_view text, std::string_view what, char const* expected,
            std::function<bool(T)> const& is_valid) {
  T value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() ||
      !std::isfinite(static_cast<double>(value)) || !is_valid(value)) {
    throw UsageError(detail::concat(what, " is '", text, "', but must be ", expected));
  }
  return value;
}

template <class T>
struct Number {
  char const* expected;
  std::function<bool(T)> is_valid = [](T) { return true; };

  T operator()(std::string_view text, std::string_view what) const {
    return to_number<T>(text, what, expected, is_valid);
  }

  std::vector<T> list(std::string_view text, std::string_view what) const {
    std::vector<T> values;
    for (std::size_t begin = 0, end = 0; end != text.npos; begin = end + 1) {
      end = text.find(',', begin);
      values.push_back((*this)(text.substr(begin, end - begin), what));
    }
    return values;
  }
};

Number<Index> whole() {
  return {"a whole number, 0 or more", [](Index n) { return n >= 0; }};
}

Number<int> count_from_one() {
  return {"a whole number, 1 or more", [](int n) { return n >= 1; }};
}

CLI::Option* add_text(CLI::App& app, std::string const& name, std::string const& type,
                      std::string const& help, std::function<void(std::string const&)> const& use) {
  return app.add_option_function<std::string>(name, use, help)->type_name(type);
}

template <class T, class Target>
CLI::Option* add_number(CLI::App& app, std::string const& name, Target& target,
                        Number<T> const& number, std::string const& help) {
  return add_text(app, name, std::is_integral_v<T> ? "N" : "X", help,
                  [=, &target](auto const& text) { target = number(text, name); });
}

template <class T>
void add_choice(CLI::App& app, std::string const& name, std::string const& help,
                std::vector<std::pair<std::string, T>> const& choices,
                std::function<void(T)> const& use) {
  std::string names;
  for (auto const& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  add_text(app, name, names, help + " (default " + choices[0].first + ")", [=](auto const& text) {
    auto const choice = std::ranges::find(choices, text, &std::pair<std::string, T>::first);
    if (choice == choices.end()) {
      throw UsageError(detail::concat(name, " is '", text, "', but must be one of ", names));
    }
    use(choice->second);
  });
}

CLI::App& add_command(CLI::App& app, Request& request, Job job, std::string const& name,
                      std::string const& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&request, job] { request.job = job; });
  command.add_option("--json", request.json, "Write the summary as JSON")->type_name("FILE");
  return command;
}

CLI::App& add_job(CLI::App& app, Request& request, Job job, std::string const& name,
                  std::string const& help, std::string const& input_help) {
  CLI::App& command = add_command(app, request, job, name, help);
  command.add_option("input", request.input, input_help)->required()->type_name("");
  add_text(command, "-o,--output", "FILE", "Write the result; - is CSV on standard output",
           [&request, job](auto const& path) {
             auto const format = io::table_format(path);
             bool const for_clouds =
                 format == io::TableFormat::pcd || format == io::TableFormat::xyz;
             if (!format || (for_clouds && job != Job::decimate)) {
               throw UsageError("can't write '" + path + "': name a .csv, .tsv or .txt file" +
                                (job == Job::decimate ? ", or a .pcd or .xyz one" : ""));
             }
             request.output = path;
           });
  command.add_flag("--verify", request.verify, "Check the result against a serial reference");
  add_number(command, "--trials", request.trials, count_from_one(),
             "Run N times, and report the median time");
  add_number(command, "--seed", request.seed, Number<std::uint64_t>{"a whole number, 0 or more"},
             "The seed of a generated input (default 1)");
  return command;
}

CLI::App& add_graph_job(CLI::App& app, Request& request, Job job, std::string const& name,
                        std::string const& help) {
  CLI::App& command =
      add_job(app, request, job, name, help,
              "A Matrix Market file, an edge list, kron:SCALE, uniform:SCALE or grid:SIDE");
  GraphRequest& graph = request.graph;
  auto* const directed = command.add_flag_callback(
      "--directed", [&graph] { graph.directed = true; }, "Take each listed edge one way");
  command
      .add_flag_callback(
          "--undirected", [&graph] { graph.directed = false; }, "Take each listed edge both ways")
      ->excludes(directed);
  add_number(command, "--vertices", graph.vertices, whole(),
             "An edge list's vertices are 0 to N - 1");
  command.add_flag("--keep-self-loops", graph.keep_self_loops,
                   "Keep edges from a vertex to itself");
  command.add_flag("--keep-repeats", graph.keep_repeats, "Keep repeated edges");
  return command;
}

void add_graph_jobs(CLI::App& app, Request& request) {
  GraphRequest& graph = request.graph;
  CLI::App& bfs =
      add_graph_job(app, request, Job::bfs, "bfs", "Each vertex's depth from the sources");
  add_text(bfs, "--source", "V[,V...]", "Where to start, by the input's own ids",
           [&graph](auto const& text) { graph.sources = whole().list(text, "--source"); })
      ->required();
  add_number(bfs, "--max-depth", graph.max_depth, whole(), "Leave deeper vertices unreached");
  bfs.add_flag("--parents", graph.parents, "Also find each vertex's parent");
  add_graph_job(app, request, Job::degree_sum, "degree-sum",
                "Each vertex's degree plus its neighbours' degrees");
}

CLI::App& add_particle_job(CLI::App& app, Request& request, Job job, std::string const& name,
                           std::string const& help) {
  CLI::App& command = add_job(app, request, job, name, help, "A text file of bodies, or plummer:N");
  ParticleRequest& wanted = request.particles;
  add_choice<bool>(command, "--method", "How forces are summed", {{"direct", true}}, [](bool) {});
  add_choice<bool>(command, "--precision", "The type to compute in",
                   {{"double", false}, {"float", true}},
                   [&wanted](bool single) { wanted.single_precision = single; });
  add_number(command, "--softening", wanted.step.forces.softening,
             Number<double>{"a number, 0 or more", [](double x) { return x >= 0; }},
             "The softening length (default 0)");
  add_number(command, "--G", wanted.step.forces.G, Number<double>{"a finite number"},
             "The gravitational constant (default 1)");
  return command;
}

void add_particle_jobs(CLI::App& app, Request& request) {
  using particles::Integrator;
  particles::StepOptions& step = request.particles.step;
  add_particle_job(app, request, Job::forces, "forces", "Each body's acceleration and potential");
  CLI::App& nbody =
      add_particle_job(app, request, Job::nbody, "nbody", "Move bodies under their own gravity");
  add_number(nbody, "--dt", step.dt,
             Number<double>{"a finite number other than 0", [](double x) { return x != 0; }},
             "The time step")
      ->required();
  add_number(nbody, "--steps", step.steps, whole(), "The number of steps")->required();
  add_choice<Integrator>(nbody, "--integrator", "How a step is taken",
                         {{"leapfrog", Integrator::leapfrog}, {"taylor", Integrator::taylor}},
                         [&step](Integrator integrator) { step.integrator = integrator; });
}

void add_point_jobs(CLI::App& app, Request& request) {
  using points::Grid;
  using points::Keep;
  PointRequest& wanted = request.points;
  CLI::App& command =
      add_job(app, request, Job::decimate, "decimate", "One point for each occupied voxel",
              "A PCD file, a text file of points, or surface:N");
  add_text(command, "--voxel", "H[,H,H]", "The size of a cell", [&wanted](auto const& text) {
    auto const h =
        Number<double>{"a positive number", [](double x) { return x > 0; }}.list(text, "--voxel");
    if (h.size() != 1 && h.size() != 3) {
      throw UsageError("--voxel is '" + text + "', but takes one size or three");
    }
    wanted.options.voxel =
        h.size() == 1 ? points::VoxelSize(h[0]) : points::VoxelSize(h[0], h[1], h[2]);
  })->required();
  add_choice<Grid>(command, "--grid", "How a point finds its cell",
                   {{"floor", Grid::floor}, {"round", Grid::round}},
                   [&wanted](Grid grid) { wanted.options.grid = grid; });
  add_choice<std::optional<Keep>>(
      command, "--keep", "What stands for a cell",
      {{"centroid", Keep::centroid}, {"center", Keep::center}, {"cell", std::nullopt}},
      [&wanted](std::optional<Keep> keep) {
        wanted.cells = !keep;
        wanted.options.keep = keep.value_or(Keep::center);
      });
}

/// Kokkos aborts on a bad value and carries on after an unknown flag, so both are caught first.
void check_kokkos_flag(std::string_view argument) {
  static constexpr std::array known{
      "num-threads",    "device-id",  "map-device-id-by", "disable-warnings", "print-configuration",
      "tune-internals", "tools-libs", "tools-args",       "tools-help",       "help"};
  std::string_view const name = argument.substr(0, argument.find('='));
  std::string_view const value = argument.substr(std::min(name.size() + 1, argument.size()));
  if (std::ranges::count(known, name.substr(std::string_view("--kokkos-").size())) == 0) {
    throw UsageError(detail::concat("Kokkos has no flag ", name));
  }
  if (name == "--kokkos-map-device-id-by" && value != "random" && value != "mpi_rank") {
    throw UsageError(detail::concat(name, " is '", value, "', but must be random or mpi_rank"));
  }
  std::string const what = std::string(name) + "=N";
  if (name == "--kokkos-num-threads") count_from_one()(value, what);
  if (name == "--kokkos-device-id") whole()(value, what);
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
  auto const place = [](std::string const& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  for (std::string const& other : {request.input, request.output}) {
    if (!request.json.empty() && !other.empty() && place(request.json) == place(other)) {
      throw UsageError("--json would overwrite '" + other + "'");
    }
  }
  return request;
}

std::optional<Generated> parse_generated(std::string const& input,
                                         std::vector<std::string> const& allowed) {
  static constexpr std::array generators{"kron", "uniform", "grid", "plummer", "surface"};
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
