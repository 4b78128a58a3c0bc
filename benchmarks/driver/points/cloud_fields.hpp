// Edits a cloud on the host, with its fields.
#pragma once

#include <korral/points/host_cloud.hpp>

#include "common/summary.hpp"

namespace korral::driver {

/// Adds a field at the end. One of the same name, or another normal, gives way with a note.
void set_field(points::HostCloud& cloud, points::HostField field, Summary& summary);

/// `kept` ascends.
void keep_points(points::HostCloud& cloud, std::vector<std::int32_t> const& kept);

}  // namespace korral::driver
