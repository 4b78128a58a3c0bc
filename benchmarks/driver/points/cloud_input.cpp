#include "points/cloud_input.hpp"

#include <algorithm>

#include <korral/points/generators.hpp>

#include "command_line.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"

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

}  // namespace

CloudInput::CloudInput(Request const& request) : request_(request) {
  if (auto const generated = parse_generated(request.input, {"surface"})) {
    if (!request.more_tiles.empty() || !request.points.read.classes.empty())
      throw UsageError("a generated cloud has neither tiles nor classes");
    generated_size_ = generated->size;
    require_host_memory(request, 12 * static_cast<double>(generated_size_));
  } else {
    std::vector<std::filesystem::path> tiles{request.input};
    tiles.insert(tiles.end(), request.more_tiles.begin(), request.more_tiles.end());
    io::ReadCloudOptions options = request.points.read;
    options.columns = request.columns;
    options.drop_withheld = request.job == Job::decimate && !request.points.keep_withheld;
    options.keep_places = !request.points.indices.empty();
    reader_.emplace(tiles, options, request.share);
  }
}

points::HostCloud CloudInput::read_chunk() {
  constexpr Index chunk_bytes = Index{1} << 28;
  return read(
      request_.points.chunk.value_or(reader_ ? 1 + chunk_bytes / reader_->point_bytes() : 0));
}

Index CloudInput::describe(Summary& summary) const {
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
  return request_.points.indices.empty() ? 0 : withheld + others;
}

points::HostCloud CloudInput::read(Index most) {
  auto cloud =
      reader_
          ? reader_->read(most)
          : points::HostCloud{points::wavy_surface(generated_size_, request_.seed, request_.share)};
  set_merge(request_.input, "--means", request_.points.means, points::Merge::mean, cloud);
  set_merge(request_.input, "--labels", request_.points.labels, points::Merge::majority, cloud);
  return cloud;
}

}  // namespace korral::driver
