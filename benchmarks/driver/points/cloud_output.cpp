#include "points/cloud_output.hpp"

#include <algorithm>

#include <korral/io/images.hpp>

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"
#include "points/cloud_input.hpp"

namespace korral::driver {
namespace {

void add_count_field(points::HostCloud& cloud, std::vector<Index> const& counts,
                     Share const& share) {
  std::string name = "count";
  while (std::ranges::any_of(cloud.fields, [&](auto const& f) { return f.names[0] == name; }))
    name.insert(0, "cell_");
  // PLY has no 64-bit integers.
  bool const is_small =
      !share.any(std::ranges::any_of(counts, [](Index n) { return n >> 32 != 0; }));
  cloud.fields.push_back(
      is_small ? points::host_field(name, std::vector<std::uint32_t>(counts.begin(), counts.end()))
               : points::host_field(name, counts));
}

void write_cloud(Request const& request, Summary& summary, points::HostCloud& cloud) {
  if (request.points.coordinates) cloud.stored_as = request.points.coordinates;
  summary.add_notes(io::write_cloud(request.output, cloud, request.points.write, request.share));
}

}  // namespace

DecimationOutput::DecimationOutput(Request const& request)
    : request_(request), sample_(request.share) {
  if (request.points.indices.empty()) return;
  io::OutputFile& file = indices_.emplace(request.points.indices, request.share);
  if (request.share.part == 0) file.write("index\n");
}

void DecimationOutput::add_input(points::HostCloud const& chunk) {
  points_ += chunk.size();
  is_float_ = std::holds_alternative<std::vector<float>>(chunk.xyz);
  stored_as_ = chunk.stored_as;
  viewpoint_ = chunk.viewpoint;
  if (!request_.points.image.empty()) sample_.add(chunk);
}

void DecimationOutput::add_indices(std::vector<Index> const& indices) {
  if (!indices_) return;
  io::write_table(*indices_, io::TableFormat::xyz, std::ssize(indices), {{"", indices.data()}});
  if (request_.verify) rows_.indices.insert(rows_.indices.end(), indices.begin(), indices.end());
}

void DecimationOutput::finish(Summary& summary, points::HostCloud rows, std::vector<Index> counts,
                              points::LeftOut const& left_out,
                              std::function<points::HostCloud()> const& whole_input) {
  PointRequest const& wanted = request_.points;
  rows_ = {std::move(rows), wanted.cells, std::move(counts), std::move(rows_.indices)};
  Share const& share = request_.share;
  points_ = share.sum(points_);
  summary.add("points", points_);
  summary.add("precision", is_float_ ? "float" : "double");
  summary.add("dropped_points", left_out.dropped);
  summary.add("cropped_points", left_out.cropped);
  summary.add("sparse_cells", left_out.sparse_cells);
  summary.add("cells", share.sum(rows_.cloud.size()));
  summary.set_rate(static_cast<double>(points_), "points");
  verify(request_, summary, [&] {
    auto const input = collected(share, whole_input());
    points::reference::Rows const all{collected(share, rows_.cloud), wanted.cells,
                                      collected(share, rows_.counts),
                                      collected(share, std::move(rows_.indices))};
    if (auto const fault = points::reference::find_fault(input, wanted.options, all))
      fail(request_.input, "--verify failed: ", *fault);
  });
  if (indices_) indices_->flush();
  if (!request_.output.empty()) summary.timed("write", [&] { write_rows(summary); });
  if (indices_) indices_->commit();
  if (!wanted.image.empty()) summary.timed("image", [&] { draw(); });
}

void DecimationOutput::draw() {
  PointRequest const& wanted = request_.points;
  if (wanted.cells) {
    auto const& [voxel, grid, keep, origin, min_count, crop] = wanted.options;
    auto& xyz = std::get<std::vector<double>>(rows_.cloud.xyz);
    for (std::size_t k = 0; k < xyz.size(); ++k) {
      xyz[k] = origin.at(k % 3) + (xyz[k] + (grid == points::Grid::floor ? 0.5 : 0)) *
                                      std::array{voxel.x, voxel.y, voxel.z}.at(k % 3);
    }
  }
  CloudSample kept(request_.share);
  kept.add(rows_.cloud);
  auto const before = collected(request_.share, sample_.cloud());
  auto const after = collected(request_.share, kept.cloud());
  if (request_.share.part == 0) io::write_cloud_image(wanted.image, before, after);
}

void DecimationOutput::write_rows(Summary& summary) {
  PointRequest const& wanted = request_.points;
  points::HostCloud& cloud = rows_.cloud;
  cloud.viewpoint = viewpoint_;
  if (wanted.options.keep == points::Keep::first || wanted.options.keep == points::Keep::nearest)
    cloud.stored_as = stored_as_;
  if (wanted.cells) cloud.stored_as = points::Scalar::int64;
  if (wanted.counts) add_count_field(cloud, rows_.counts, request_.share);
  write_cloud(request_, summary, cloud);
}

void run_convert_cloud(Request const& request, Summary& summary) {
  CloudInput input(request);
  points::HostCloud cloud = summary.timed("load", [&] { return input.read_all(); });
  summary.add_notes(input.notes());
  summary.add("points", request.share.sum(cloud.size()));
  summary.timed("write", [&] { write_cloud(request, summary, cloud); });
}

}  // namespace korral::driver
