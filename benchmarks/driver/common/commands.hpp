// What the commands share. Only command_line.cpp includes these headers, since CLI11 is slow to
// compile.
#pragma once

#include <korral/io/snapshots.hpp>
#include <korral/io/tables.hpp>

#include "common/flags.hpp"

namespace korral::driver {

inline std::string extension_of(std::filesystem::path const& path) {
  return CLI::detail::to_lower(path.extension());
}

inline void require_table_name(std::string const& path, char const* other_choices = "") {
  if (io::table_format(path).value_or(io::TableFormat::xyz) != io::TableFormat::xyz) return;
  throw UsageError("can't write '" + path + "': name a .csv, .tsv or .txt file" + other_choices);
}

inline CLI::App& add_command(CLI::App& app, Request& request, Job job, std::string const& name,
                             std::string const& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&request, job] { request.job = job; });
  command.add_option("--json", request.json, "Write the summary as JSON")->type_name("FILE");
  return command;
}

inline void add_seed(CLI::App& command, Request& request) {
  add_number(command, "--seed", request.seed, Number<std::uint64_t>{"a whole number, 0 or more"},
             "The seed of a generated input (default 1)");
}

inline void add_columns(CLI::App& command, Request& request) {
  add_text(command, "--columns", "NAME[,NAME...]",
           "A text table's columns in order, with _ to skip one; or some of its header's, as "
           "NAME=HEADING",
           [&request](auto const& text) { request.columns = split_list(text); });
}

/// The input of a job on clouds may be several tiles.
inline void add_tiles(CLI::App& command, Request& request, std::string const& help) {
  command.add_option("tiles", request.more_tiles, help)->type_name("");
}

inline CLI::App& add_job(CLI::App& app, Request& request, Job job, std::string const& name,
                         std::string const& help, std::string const& input_help) {
  CLI::App& command = add_command(app, request, job, name, help);
  command.add_option("input", request.input, input_help)->required()->type_name("");
  add_text(command, "-o,--output", "FILE", "Write the result; - is CSV on standard output",
           [&request, job](auto const& path) {
             bool const writes_cloud = job == Job::decimate || job == Job::cluster ||
                                       job == Job::normals || job == Job::outliers;
             if (!writes_cloud && !(job == Job::nbody &&
                                    (io::is_snapshot_name(path) || io::is_extended_xyz_name(path))))
               require_table_name(path, job == Job::nbody ? ", or a .hdf5 or .xyz one" : "");
             request.output = path;
           });
  command.add_flag("--verify", request.verify, "Check the result against a serial reference");
  add_number(command, "--trials", request.trials, count_from_one(),
             "Run N times, and report the median time");
  add_seed(command, request);
  add_columns(command, request);
  return command;
}

inline void add_box(CLI::App& command, Request& request) {
  add_text(command, "--box", "L[,L,L]",
           "The sides of a periodic box, in place of the input's own; 0 leaves an axis open",
           [&request](auto const& text) {
             auto const sides = not_negative().list(text, "--box");
             if (sides.size() != 1 && sides.size() != 3)
               throw UsageError("--box is '" + text + "', but takes one side or three");
             request.box = {sides.front(), sides[sides.size() / 2], sides.back()};
           });
}

inline void add_image(CLI::App& command, std::string& image, std::string const& help) {
  add_text(command, "--image", "FILE", help, [&image](auto const& path) {
    if (extension_of(path) != ".png")
      throw UsageError("can't write '" + path + "': name a .png file");
    image = path;
  });
}

}  // namespace korral::driver
