// Settles a job's forces and periodic box, from its flags and what its input holds.
#pragma once

#include <korral/io/snapshots.hpp>

#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

/// Flags override the input's settings. Throws if the result can't run.
void settle_forces(Request const& request, io::Checkpoint& start, Summary& summary);

/// Whether the bodies feel gravity or their charges, and not only a pair force.
inline bool has_long_range(io::SnapshotInfo const& info) { return !info.pair || info.charges; }

void describe_box(std::array<double, 3> const& box, Summary& summary);

/// NaN unless every axis is periodic.
double volume_of(std::array<double, 3> const& box);

}  // namespace korral::driver
