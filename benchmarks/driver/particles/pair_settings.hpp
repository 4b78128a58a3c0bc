// Settles a job's pair force and periodic box, from its flags and what its input holds.
#pragma once

#include <korral/io/snapshots.hpp>

#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

/// Flags override the input's settings. Throws if the result can't run.
void settle_pair_force(Request const& request, io::Checkpoint& start, Summary& summary);

void describe_box(std::array<double, 3> const& box, Summary& summary);

/// NaN unless every axis is periodic.
double volume_of(std::array<double, 3> const& box);

}  // namespace korral::driver
