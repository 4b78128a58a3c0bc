// The command that writes a graph or a cloud in another format.
#pragma once

#include <korral/io/graphs.hpp>

#include "graph/graph_commands.hpp"
#include "points/point_commands.hpp"

namespace korral::driver {

/// A text table can hold either, so it is a graph unless the other name says otherwise.
inline bool names_a_cloud(std::filesystem::path path) {
  static constexpr std::array extensions{".pcd", ".ply",  ".las",    ".laz", ".bin",
                                         ".xyz", ".xyzn", ".xyzrgb", ".pts"};
  if (extension_of(path) == ".gz") path.replace_extension();
  return path.string().starts_with("surface:") ||
         std::ranges::count(extensions, extension_of(path)) != 0;
}

inline void add_convert(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, Job::convert_graph, "convert",
                                  "Write a graph or a point cloud in another format");
  command.add_option("input", request.input, "A file or a generated input, as the jobs take them")
      ->required()
      ->type_name("");
  command.add_option("output", request.output, "The file to write; - is CSV on standard output")
      ->required()
      ->type_name("");
  add_seed(command, request);
  CLI::App& graphs = *command.add_option_group("Graphs");
  add_graph_flags(graphs, request.graph);
  add_weight_flags(graphs, request.graph);
  CLI::App& clouds = *command.add_option_group("Clouds");
  add_cloud_format_flags(clouds, request.points);
  command.callback([&] {
    bool const is_cloud = names_a_cloud(request.input) || names_a_cloud(request.output);
    request.job = is_cloud ? Job::convert_cloud : Job::convert_graph;
    for (auto const* const option : (is_cloud ? graphs : clouds).get_options()) {
      if (option->count() > 0)
        throw UsageError(option->get_name() + " is not for a " + (is_cloud ? "cloud" : "graph"));
    }
    if (is_cloud) return require_cloud_name(request);
    if (io::can_write_graph(request.output)) return;
    throw UsageError("can't write '" + request.output +
                     "': name a .mtx file, or an edge list (.csv, .tsv, .txt, .el, .wel, .edges or "
                     ".e); for a cloud, a .pcd, .ply or .xyz file");
  });
}

}  // namespace korral::driver
