// Generates or reads the bodies that a job runs on.
#pragma once

#include <korral/io/snapshots.hpp>

#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

/// The state that a job starts from: generated, read or resumed. Describes it in the summary.
io::Checkpoint load_bodies(Request const& request, Summary& summary);

}  // namespace korral::driver
