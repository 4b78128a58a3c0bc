// What a field's name says about it, however a tool spells that.
#pragma once

#include <string>

#include <korral/points/field_types.hpp>

namespace korral::io::detail {

/// "GpsTime", "gps_time" and CloudCompare's "scalar_Gps Time" all become "gpstime".
std::string bare_name(std::string_view name);

/// The mean, unless it would be a value that no point could have.
points::Merge merge_by_name(std::string_view name);

}  // namespace korral::io::detail
