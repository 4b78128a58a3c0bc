#include "points/cloud_input.hpp"

#include <algorithm>
#include <numeric>

#include <korral/io/bodies.hpp>
#include <korral/points/generators.hpp>

#include "command_line.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"
#include "particles/body_input.hpp"

namespace korral::driver {
namespace {

void set_merge(std::string const& input, char const* flag, std::vector<std::string> const& names,
               points::Merge merge, points::HostCloud& cloud) {
  for (std::string const& name : names) {
    bool is_found = false;
    std::string all;
    for (points::HostField& field : cloud.fields) {
      for (std::string const& known : field.names) all += (all.empty() ? "" : ", ") + known;
      if (std::ranges::count(field.names, name) == 0) continue;
      field.merge = merge;
      is_found = true;
    }
    if (is_found) continue;
    fail(input, flag, " names '", name, "', but its fields beside x, y and z are ",
         all.empty() ? "none" : all);
  }
}

/// With the velocities and masses as fields.
points::HostCloud cloud_of(particles::HostBodies bodies) {
  points::HostCloud cloud{std::move(bodies.positions)};
  std::vector<double> values(bodies.masses.size());
  for (char const* const name : {"vx", "vy", "vz"}) {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = bodies.velocities[3 * i + cloud.fields.size()];
    cloud.fields.push_back(points::host_field(name, values));
  }
  cloud.fields.push_back(points::host_field("mass", bodies.masses));
  return cloud;
}

points::HostCloud with_identities(Request const& request, io::BodiesFile file) {
  Index const size = file.bodies.size();
  if (file.info.ids.empty()) {
    file.info.ids.resize(size);
    std::iota(file.info.ids.begin(), file.info.ids.end(), request.share.sum_before(size) + 1);
  }
  file.info.types.resize(size, 1);
  points::HostCloud cloud = cloud_of(std::move(file.bodies));
  cloud.fields.push_back(points::host_field("id", file.info.ids, points::Merge::majority));
  cloud.fields.push_back(points::host_field("type", file.info.types, points::Merge::majority));
  return cloud;
}

}  // namespace

CloudInput::CloudInput(Request const& request) : request_(request) {
  std::vector<std::string> generators = body_generators();
  generators.insert(generators.begin(), "surface");
  auto const generated = parse_generated(request.input, generators);
  // Only these need its box. The others take it as a table, with all its columns.
  bool const takes_box = request.job == Job::neighbors || request.job == Job::cluster;
  bool const is_whole =
      generated || io::is_snapshot(request.input) ||
      (takes_box && request.columns.empty() && io::is_extended_xyz(request.input));
  if (is_whole && (!request.more_tiles.empty() || !request.points.read.classes.empty()))
    throw UsageError(
        concat(generated ? "a generated cloud" : "a snapshot", " has neither tiles nor classes"));
  if (generated && generated->name == "surface") {
    require_host_memory(request, 12 * static_cast<double>(generated->size));
    whole_.xyz = points::wavy_surface(generated->size, request.seed, request.share);
  } else if (is_whole) {
    io::BodiesFile file =
        generated ? generate_bodies(request, *generated) : read_body_file(request);
    snapshot_notes_ = file.notes;
    box_ = file.info.box;
    whole_ =
        generated ? cloud_of(std::move(file.bodies)) : with_identities(request, std::move(file));
  } else {
    std::vector<std::filesystem::path> tiles{request.input};
    tiles.insert(tiles.end(), request.more_tiles.begin(), request.more_tiles.end());
    io::ReadCloudOptions options = request.points.read;
    options.columns = request.columns;
    options.drop_withheld = request.job != Job::convert_cloud && !request.points.keep_withheld;
    keeps_places_ = !request.points.indices.empty() || request.job == Job::neighbors;
    options.keep_places = keeps_places_;
    reader_.emplace(tiles, options, request.share);
  }
}

points::HostCloud CloudInput::read_chunk() {
  constexpr Index chunk_bytes = Index{1} << 28;
  return read(
      request_.points.chunk.value_or(reader_ ? 1 + chunk_bytes / reader_->point_bytes() : 0));
}

Index CloudInput::describe(Summary& summary) const {
  summary.add_notes(snapshot_notes_);
  if (!reader_) return 0;
  // The reader counts only its own share, so its last notes give way to the ranks' totals.
  auto notes = reader_->notes();
  notes.resize(notes.size() - int{reader_->withheld_points() > 0} -
               int{reader_->points_of_other_classes() > 0});
  Index const withheld = request_.share.sum(reader_->withheld_points());
  Index const others = request_.share.sum(reader_->points_of_other_classes());
  if (withheld > 0) {
    summary.add("withheld_points", withheld);
    notes.push_back(
        concat("dropped the withheld points: ", withheld, "; --keep-withheld keeps them"));
  }
  summary.add_notes(notes);
  if (!request_.points.read.classes.empty()) summary.add("other_class_points", others);
  return keeps_places_ ? withheld + others : 0;
}

points::HostCloud CloudInput::read(Index most) {
  points::HostCloud cloud = reader_ ? reader_->read(most) : std::move(whole_);
  set_merge(request_.input, "--means", request_.points.means, points::Merge::mean, cloud);
  set_merge(request_.input, "--labels", request_.points.labels, points::Merge::majority, cloud);
  return cloud;
}

}  // namespace korral::driver
