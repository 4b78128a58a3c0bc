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
    generated_size_ = generated->size;
    require_host_memory(request, 12 * static_cast<double>(generated_size_));
  } else {
    reader_.emplace(request.input, request.share);
  }
}

points::HostCloud CloudInput::read_chunk() {
  constexpr Index chunk_bytes = Index{1} << 28;
  return read(
      request_.points.chunk.value_or(reader_ ? 1 + chunk_bytes / reader_->point_bytes() : 0));
}

std::vector<std::string> CloudInput::notes() const {
  return reader_ ? reader_->notes() : std::vector<std::string>{};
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
