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

inline void take_last_as_output(Request& request) {
  if (request.more_tiles.empty()) throw UsageError("output is required");
  request.output = request.more_tiles.back();
  request.more_tiles.pop_back();
  // "korral convert *.laz" would lose the last tile.
  if (!request.more_tiles.empty() && std::filesystem::exists(request.output))
    throw UsageError("'" + request.output +
                     "' exists, and could be one more tile; name the output with -o");
}

inline void add_convert(CLI::App& app, Request& request) {
  CLI::App& command = add_command(app, request, Job::convert_graph, "convert",
                                  "Write a graph or a point cloud in another format");
  command.add_option("input", request.input, "A file or a generated input, as the jobs take them")
      ->required()
      ->type_name("");
  add_tiles(command, request,
            "More tiles of a cloud, and then the file to write unless -o names it");
  command
      .add_option("-o,--output", request.output, "The file to write; - is CSV on standard output")
      ->type_name("FILE");
  add_columns(command, request);
  add_seed(command, request);
  CLI::App& graphs = *command.add_option_group("Graphs");
  add_graph_flags(graphs, request.graph);
  add_weight_flags(graphs, request.graph);
  CLI::App& clouds = *command.add_option_group("Clouds");
  add_cloud_flags(clouds, request.points);
  command.callback([&] {
    if (request.output.empty()) take_last_as_output(request);
    bool const is_cloud = names_a_cloud(request.input) || names_a_cloud(request.output);
    if (!is_cloud && !request.more_tiles.empty())
      throw UsageError("only a cloud can have several files");
    request.job = is_cloud ? Job::convert_cloud : Job::convert_graph;
    for (auto const* const option : (is_cloud ? graphs : clouds).get_options()) {
      if (option->count() > 0)
        throw UsageError(option->get_name() + " is not for a " + (is_cloud ? "cloud" : "graph"));
    }
    if (is_cloud) return require_cloud_name(request);
    if (io::can_write_graph(request.output)) return;
    throw UsageError("can't write '" + request.output +
                     "': name a .mtx file, or an edge list (.csv, .tsv, .txt, .el, .wel, .edges or "
                     ".e); for a cloud, a .pcd, .ply, .las, .laz or .xyz file");
  });
}

}  // namespace korral::driver
