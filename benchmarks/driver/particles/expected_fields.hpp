// The reference's field under a job's forces, and how far beyond rounding a right result may lie
// from it.
#pragma once

#include <korral/io/snapshots.hpp>
#include <korral/particles/reference.hpp>

namespace korral::driver {

/// The share of a sum of forces by which a method may be off.
double expansion_error(particles::ForceOptions const& options);

struct Expected : particles::reference::Field {
  double potential_scale = 0;
  double pull_slack = 0;
  double potential_slack = 0;
};

class ExpectedFields {
 public:
  /// Both must outlive it. Unless `as_accelerations`, charges give their field, and not q E / m.
  ExpectedFields(particles::HostBodies const& bodies, io::Checkpoint const& settings,
                 double epsilon, bool as_accelerations);

  Expected at(Index body) const;

 private:
  particles::reference::Field long_range_field(Index body) const;
  Expected long_range_at(Index body) const;
  Expected pairs_at(Index body, particles::LennardJonesOptions const& pair) const;

  particles::HostBodies const& bodies_;
  io::SnapshotInfo const& info_;
  particles::ForceOptions options_;
  double epsilon_;
  bool as_accelerations_;
  particles::HostBodies charged_;  ///< With their charges as masses, if they have any.
  std::vector<double> softenings_;
  /// Where terms cancel: a usual acceleration, and the depth that the terms would add up to.
  double usual_pull_ = 0;
  double unsigned_depth_ = 0;
};

}  // namespace korral::driver
