// The commands on point clouds, and their flags.
#pragma once

#include "common/commands.hpp"
#include "common/text.hpp"

namespace korral::driver {

inline std::vector<double> numbers_of_flag(std::string const& text, char const* flag,
                                           std::size_t count) {
  auto values = Number<double>{"a finite number"}.list(text, flag);
  if (values.size() != count)
    throw UsageError(concat(flag, " is '", text, "', but takes ", count, " numbers"));
  return values;
}

inline void add_reading_flags(CLI::App& command, PointRequest& wanted) {
  add_text(command, "--classes", "N[,N...]", "Keep only the points of these classes",
           [&wanted](auto const& text) {
             wanted.read.classes = Number<int>{"a whole number"}.list(text, "--classes");
           });
  add_number(command, "--floats-per-point", wanted.read.floats_per_point, count_from_one(),
             "Of a .bin file; KITTI's have 4");
}

/// How a cloud is read and written.
inline void add_cloud_flags(CLI::App& command, PointRequest& wanted) {
  using io::CloudEncoding;
  add_reading_flags(command, wanted);
  add_text(command, "--shift", "X,Y,Z",
           "Subtract this from the coordinates that are written; auto takes their middle",
           [&wanted](auto const& text) {
             wanted.chooses_shift = text == "auto";
             auto& shift = wanted.shift.emplace();
             if (!wanted.chooses_shift)
               std::ranges::copy(numbers_of_flag(text, "--shift", 3), shift.begin());
           });
  add_choice<CloudEncoding>(
      command, "--encoding", "How a PCD or PLY file is written",
      {{"binary", CloudEncoding::binary},
       {"ascii", CloudEncoding::ascii},
       {"binary_compressed", CloudEncoding::binary_compressed},
       {"binary_big_endian", CloudEncoding::binary_big_endian}},
      [&wanted](CloudEncoding encoding) { wanted.write.encoding = encoding; });
  add_choice<std::optional<points::Scalar>>(
      command, "--coordinates", "The type that x, y and z are written in",
      {{"same", std::nullopt},
       {"float", points::Scalar::float32},
       {"double", points::Scalar::float64}},
      [&wanted](std::optional<points::Scalar> type) { wanted.coordinates = type; });
}

inline void require_cloud_name(Request const& request) {
  PointRequest const& wanted = request.points;
  std::string const extension = extension_of(request.output);
  if ((extension == ".las" || extension == ".laz") &&
      (wanted.shift || wanted.coordinates || wanted.cells))
    throw UsageError(
        "LAS keeps true coordinates on a scale of its own, so it takes no --shift, --coordinates "
        "or --keep cell");
  if (wanted.shift && wanted.cells) throw UsageError("--shift is not for --keep cell");
  if (extension == ".laz" && !io::supports_laz())
    throw UsageError(
        "LAZ needs the library LASzip, which this korral was built without; write LAS");
  if (request.output.empty() || io::can_write_cloud(request.output, request.points.write)) return;
  throw UsageError("can't write '" + request.output + "': " +
                   (io::can_write_cloud(request.output)
                        ? "binary_compressed is only for PCD, and binary_big_endian only for PLY"
                        : "name a .pcd, .ply, .las, .laz, .csv, .tsv, .txt or .xyz file"));
}

inline CLI::App& add_cloud_job(CLI::App& app, Request& request, Job job, std::string const& name,
                               std::string const& help) {
  CLI::App& command = add_job(app, request, job, name, help,
                              "A PCD, PLY, LAS, LAZ or KITTI file, a text file of points, a "
                              "snapshot, surface:N, cube:N, plummer:N, cold:N or collision:N");
  add_tiles(command, request, "More tiles of the same cloud");
  command.add_flag("--keep-withheld", request.points.keep_withheld,
                   "Don't drop the points that LAS marks as withheld");
  command.add_flag("--quiet", request.points.quiet, "Show no progress");
  return command;
}

inline void add_grid_flags(CLI::App& command, points::DecimateOptions& options) {
  using points::Grid;

  add_text(command, "--voxel", "H[,H,H]", "The size of a cell", [&options](auto const& text) {
    auto const h =
        Number<double>{"a positive number", [](double x) { return x > 0; }}.list(text, "--voxel");
    if (h.size() != 1 && h.size() != 3) {
      throw UsageError("--voxel is '" + text + "', but takes one size or three");
    }
    options.voxel = h.size() == 1 ? points::VoxelSize(h[0]) : points::VoxelSize(h[0], h[1], h[2]);
  })->required();
  add_choice<Grid>(command, "--grid", "How a point finds its cell",
                   {{"floor", Grid::floor}, {"round", Grid::round}},
                   [&options](Grid grid) { options.grid = grid; });
  add_text(command, "--origin", "X,Y,Z", "Where the grid starts (default 0,0,0)",
           [&options](auto const& text) {
             std::ranges::copy(numbers_of_flag(text, "--origin", 3), options.origin.begin());
           });
  add_number(command, "--min-count", options.min_count, whole(),
             "Leave out the cells with fewer points");
  add_text(command, "--crop", "X,Y,Z,X,Y,Z", "Keep only the box between a low and a high corner",
           [&options](auto const& text) {
             auto const c = numbers_of_flag(text, "--crop", 6);
             if (c[0] > c[3] || c[1] > c[4] || c[2] > c[5])
               throw UsageError("--crop is '" + text + "', but its low corner must come first");
             options.crop = {{c[0], c[1], c[2]}, {c[3], c[4], c[5]}};
           });
}

inline void add_point_jobs(CLI::App& app, Request& request) {
  using points::Keep;
  PointRequest& wanted = request.points;
  CLI::App& command =
      add_cloud_job(app, request, Job::decimate, "decimate", "One point for each occupied voxel");
  add_grid_flags(command, wanted.options);
  add_choice<std::optional<Keep>>(command, "--keep", "What stands for a cell",
                                  {{"centroid", Keep::centroid},
                                   {"center", Keep::center},
                                   {"first", Keep::first},
                                   {"nearest", Keep::nearest},
                                   {"cell", std::nullopt}},
                                  [&wanted](std::optional<Keep> keep) {
                                    wanted.cells = !keep;
                                    wanted.options.keep = keep.value_or(Keep::center);
                                  });
  auto const add_names = [&](char const* flag, std::vector<std::string>& names, char const* help) {
    add_text(command, flag, "NAME[,NAME...]", help,
             [&names](auto const& text) { names = CLI::detail::split(text, ','); });
  };
  add_names("--labels", wanted.labels, "Merge these fields by majority");
  add_names("--means", wanted.means, "Merge these fields by their mean");
  command.add_flag("--counts", wanted.counts, "Add a field with each cell's number of points");
  add_text(command, "--indices", "FILE", "Write each input point's row in the result, or -1",
           [&wanted](auto const& path) { require_table_name(wanted.indices = path); });
  add_cloud_flags(command, wanted);
  add_image(command, wanted.image, "Draw the cloud before and after as a PNG");
  add_number(command, "--chunk", wanted.chunk, count_from_one(),
             "Read a file N points at a time (default 256 MiB of them)");
  command.parse_complete_callback([&request] { require_cloud_name(request); });
}

}  // namespace korral::driver
