#include "points/cloud_output.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include <korral/io/images.hpp>

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"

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

void describe_merges(Summary& summary, points::HostCloud const& rows, points::Keep keep) {
  constexpr std::array keys{"merged_by_mean",     "merged_as_color",  "merged_as_normal",
                            "merged_by_majority", "from_first_point", "from_nearest_point"};
  std::array<std::string, keys.size()> lists;
  for (points::HostField const& field : rows.fields) {
    auto way =
        static_cast<std::size_t>(keep == points::Keep::first ? points::Merge::first : field.merge);
    if (keep == points::Keep::nearest) way = keys.size() - 1;
    for (std::string const& name : field.names)
      lists.at(way) += (lists.at(way).empty() ? "" : ", ") + name;
  }
  for (std::size_t way = 0; way < keys.size(); ++way) {
    if (!lists.at(way).empty()) summary.add(keys.at(way), lists.at(way));
  }
}

/// The middle of all ranks' finite coordinates, in whole numbers.
std::array<double, 3> middle_of(std::vector<double> const& xyz, Share const& share) {
  std::array<double, 3> middle{};
  for (std::size_t a = 0; a < 3; ++a) {
    double low = std::numeric_limits<double>::max();
    double high = -low;
    for (std::size_t k = a; k < xyz.size(); k += 3) {
      if (!std::isfinite(xyz[k])) continue;
      low = std::min(low, xyz[k]);
      high = std::max(high, xyz[k]);
    }
    middle.at(a) = 0 + std::round(std::ranges::min(gather_reals(share, low)) / 2 +
                                  std::ranges::max(gather_reals(share, high)) / 2);
  }
  return middle;
}

/// In double, so that a float loses nothing before it is written.
points::HostCloud shifted(Request const& request, Summary& summary, points::HostCloud cloud) {
  auto xyz = std::visit([](auto const& all) { return std::vector<double>(all.begin(), all.end()); },
                        cloud.xyz);
  auto const shift = request.points.chooses_shift
                         ? middle_of(xyz, request.share)
                         : request.points.shift.value_or(std::array<double, 3>{});
  for (std::size_t k = 0; k < xyz.size(); ++k) xyz[k] -= shift.at(k % 3);
  for (std::size_t a = 0; a < 3; ++a) cloud.viewpoint.at(a) -= shift.at(a);
  cloud.stored_as = cloud.xyz.index() == 0 ? points::Scalar::float32 : points::Scalar::float64;
  cloud.xyz = std::move(xyz);
  summary.add_notes({concat("subtracted ", std::setprecision(15), shift[0], ',', shift[1], ',',
                            shift[2], " from the coordinates; add that to put them back")});
  return cloud;
}

}  // namespace

void write_cloud(Request const& request, Summary& summary, points::HostCloud& cloud) {
  if (request.points.shift) cloud = shifted(request, summary, std::move(cloud));
  if (request.points.coordinates) cloud.stored_as = request.points.coordinates;
  summary.add_notes(io::write_cloud(request.output, cloud, request.points.write, request.share));
}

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
  las_ = chunk.las;
  if (!request_.points.image.empty()) sample_.add(chunk);
}

void DecimationOutput::add_indices(std::vector<Index> const& indices) {
  if (!indices_) return;
  io::write_table(*indices_, io::TableFormat::xyz, std::ssize(indices), {{"", indices.data()}});
  if (request_.verify) rows_.indices.insert(rows_.indices.end(), indices.begin(), indices.end());
}

void DecimationOutput::finish(Summary& summary, CloudInput const& source, points::HostCloud rows,
                              std::vector<Index> counts, points::LeftOut const& left_out,
                              std::function<points::HostCloud()> const& whole_input) {
  PointRequest const& wanted = request_.points;
  rows_ = {std::move(rows), wanted.cells, std::move(counts), std::move(rows_.indices)};
  Share const& share = request_.share;
  Index const placeholders = source.describe(summary);
  points_ = share.sum(points_) - placeholders;
  summary.add("points", points_);
  summary.add("precision", is_float_ ? "float" : "double");
  summary.add("dropped_points", left_out.dropped - placeholders);
  summary.add("cropped_points", left_out.cropped);
  summary.add("sparse_cells", left_out.sparse_cells);
  summary.add("cells", share.sum(rows_.cloud.size()));
  describe_merges(summary, rows_.cloud, wanted.options.keep);
  summary.set_rate(static_cast<double>(points_), "points");
  verify(request_, summary, [&] {
    auto const input = collected(share, whole_input());
    points::reference::Rows const all{collected(share, rows_.cloud), wanted.cells,
                                      collected(share, rows_.counts),
                                      collected(share, std::move(rows_.indices))};
    if (auto const fault = points::reference::find_fault(input, wanted.options, all))
      fail(request_.input, "--verify failed: ", *fault);
  });

  if (!wanted.image.empty()) sample_rows();
  if (indices_) indices_->flush();
  if (!request_.output.empty()) summary.timed("write", [&] { write_rows(summary); });
  if (indices_) indices_->commit();
  if (!wanted.image.empty()) summary.timed("image", [&] { draw(); });
}

void DecimationOutput::sample_rows() {
  CloudSample kept(request_.share);
  kept.add(rows_.cloud);
  row_sample_ = kept.cloud();
  if (!request_.points.cells) return;
  auto const& [voxel, grid, keep, origin, min_count, crop] = request_.points.options;
  auto& xyz = std::get<std::vector<double>>(row_sample_.xyz);
  for (std::size_t k = 0; k < xyz.size(); ++k) {
    xyz[k] = origin.at(k % 3) + (xyz[k] + (grid == points::Grid::floor ? 0.5 : 0)) *
                                    std::array{voxel.x, voxel.y, voxel.z}.at(k % 3);
  }
}

void DecimationOutput::draw() {
  auto const before = collected(request_.share, sample_.cloud());
  auto const after = collected(request_.share, row_sample_);
  if (request_.share.part == 0) io::write_cloud_image(request_.points.image, before, after);
}

void DecimationOutput::write_rows(Summary& summary) {
  PointRequest const& wanted = request_.points;
  points::HostCloud& cloud = rows_.cloud;
  cloud.viewpoint = viewpoint_;
  cloud.las = las_;
  if (wanted.options.keep == points::Keep::first || wanted.options.keep == points::Keep::nearest)
    cloud.stored_as = stored_as_;
  if (wanted.cells) cloud.stored_as = points::Scalar::int64;
  if (wanted.counts) add_count_field(cloud, rows_.counts, request_.share);
  write_cloud(request_, summary, cloud);
}

void run_convert_cloud(Request const& request, Summary& summary) {
  CloudInput input(request);
  points::HostCloud cloud = summary.timed("load", [&] { return input.read_all(); });
  input.describe(summary);
  summary.add("points", request.share.sum(cloud.size()));
  summary.timed("write", [&] { write_cloud(request, summary, cloud); });
}

}  // namespace korral::driver
