// Writes clouds, and verifies the result of `korral decimate`.
#pragma once

#include <korral/io/output_file.hpp>
#include <korral/points/reference.hpp>

#include "common/request.hpp"
#include "common/summary.hpp"
#include "points/cloud_input.hpp"
#include "points/cloud_sample.hpp"

namespace korral::driver {

/// To the output, shifted and typed as the request says.
void write_cloud(Request const& request, Summary& summary, points::HostCloud& cloud);

/// Collects what a decimation gives, then checks and writes it as the request says.
class DecimationOutput {
 public:
  explicit DecimationOutput(Request const& request);

  /// Each chunk of the input, once and in order; and likewise their indices.
  void add_input(points::HostCloud const& chunk);
  void add_indices(std::vector<Index> const& indices);

  /// `whole_input` is called only for --verify.
  void finish(Summary& summary, CloudInput const& source, points::HostCloud rows,
              std::vector<Index> counts, points::LeftOut const& left_out,
              std::function<points::HostCloud()> const& whole_input);

 private:
  void write_rows(Summary& summary);
  /// For the picture, before writing can shift them.
  void sample_rows();
  void draw();

  Request const& request_;
  Index points_ = 0;
  bool is_float_ = true;
  std::optional<points::Scalar> stored_as_;
  decltype(points::HostCloud::viewpoint) viewpoint_{};
  std::shared_ptr<points::LasHeader const> las_;
  CloudSample sample_;
  points::HostCloud row_sample_;
  std::optional<io::OutputFile> indices_;
  points::reference::Rows rows_;
};

}  // namespace korral::driver
