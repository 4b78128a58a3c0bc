// The commands that search a cloud for neighbours, and their flags.
#pragma once

#include "points/point_commands.hpp"

namespace korral::driver {

inline CLI::App& add_spatial_job(CLI::App& app, Request& request, Job job, std::string const& name,
                                 std::string const& help) {
  using points::Scalar;
  CLI::App& command = add_cloud_job(app, request, job, name, help);
  add_choice<std::optional<Scalar>>(
      command, "--precision", "The type that distances are computed in",
      {{"same", std::nullopt}, {"float", Scalar::float32}, {"double", Scalar::float64}},
      [&request](std::optional<Scalar> type) { request.spatial.precision = type; });
  add_number(command, "--radius", request.spatial.radius,
             job == Job::normals ? positive() : not_negative(),
             "Neighbours are the points within this distance")
      ->required(job == Job::cluster);
  if (job != Job::cluster) {
    add_number(
        command, "--k", request.spatial.k,
        job == Job::normals
            ? Number<int>{"a whole number from 3 to 256", [](int k) { return k >= 3 && k <= 256; }}
            : Number<int>{"a whole number from 1 to 256", [](int k) { return k >= 1 && k <= 256; }},
        job == Job::normals ? "Or the N nearest, with the point itself" : "Or the N nearest");
  }
  if (job == Job::neighbors) {
    add_reading_flags(command, request.points);
  } else {
    add_cloud_flags(command, request.points);
  }
  command.parse_complete_callback([&request, job] {
    SpatialRequest const& wanted = request.spatial;
    if (wanted.k.has_value() == wanted.radius.has_value())
      throw UsageError("give either --radius or --k");
    if (job == Job::outliers && (wanted.k.has_value() != wanted.std_ratio.has_value() ||
                                 wanted.k.has_value() == wanted.min_neighbors.has_value()))
      throw UsageError("give --k with --std-ratio, or --radius with --min-neighbors");
    if (job != Job::neighbors) require_cloud_name(request);
  });
  return command;
}

inline void add_spatial_jobs(CLI::App& app, Request& request) {
  SpatialRequest& wanted = request.spatial;
  CLI::App& neighbors = add_spatial_job(app, request, Job::neighbors, "neighbors",
                                        "Each point's neighbours and their distances");
  add_box(neighbors, request);

  CLI::App& cluster = add_spatial_job(app, request, Job::cluster, "cluster",
                                      "Clusters by DBSCAN, or friends-of-friends groups");
  add_number(cluster, "--min-points", wanted.min_points, count_from_one(),
             "A core point has this many within the radius, itself included (default 1)");
  add_box(cluster, request);

  CLI::App& normals =
      add_spatial_job(app, request, Job::normals, "normals", "Surface normals and curvature");
  add_text(normals, "--viewpoint", "X,Y,Z",
           "Normals face this, or else a PCD file's VIEWPOINT, or the origin",
           [&wanted](auto const& text) {
             std::ranges::copy(numbers_of_flag(text, "--viewpoint", 3),
                               wanted.viewpoint.emplace().begin());
           });

  CLI::App& outliers =
      add_spatial_job(app, request, Job::outliers, "outliers", "The cloud without its outliers");
  add_number(outliers, "--std-ratio", wanted.std_ratio, Number<double>{"a finite number"},
             "With --k: drop points whose mean distance is this many deviations above the mean");
  add_number(outliers, "--min-neighbors", wanted.min_neighbors, count_from_one(),
             "With --radius: drop points that have fewer neighbours");
}

}  // namespace korral::driver
