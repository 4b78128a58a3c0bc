// Generates or reads the cloud that a job runs on, in chunks.
#pragma once

#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

/// One pass over a job's cloud, with its fields merged as the request says. A generated cloud,
/// or a snapshot, is one chunk.
class CloudInput {
 public:
  explicit CloudInput(Request const& request);

  points::HostCloud read_chunk();
  points::HostCloud read_all() { return read(std::numeric_limits<Index>::max()); }

  /// The periodic box of generated or stored bodies, with 0 for an open axis.
  std::array<double, 3> const& box() const { return box_; }
  bool at_end() const { return !reader_ || reader_->at_end(); }
  double fraction_read() const { return reader_ && !at_end() ? reader_->fraction_read() : 1; }
  /// Adds the reader's notes and counts, once all is read. Returns how many of all ranks' points
  /// are NaN only to hold the place of one that was left out.
  Index describe(Summary& summary) const;

 private:
  points::HostCloud read(Index most);

  Request const& request_;
  std::optional<io::CloudReader> reader_;
  points::HostCloud whole_;  ///< Without a reader, until it is taken.
  std::vector<std::string> snapshot_notes_;
  std::array<double, 3> box_{};
  bool keeps_places_ = false;
};

}  // namespace korral::driver
