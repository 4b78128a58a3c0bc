// The second line of a frame of extended XYZ.
#pragma once

#include <map>

#include <korral/io/bodies.hpp>

#include "text/line_reader.hpp"

namespace korral::io::detail {

/// Keys are in lower case, and values lose their quotes or brackets. Words without a value are left
/// out.
std::map<std::string, std::string> xyz_keys(std::string_view line);

/// Where a row has each quantity, or -1.
struct XyzColumns {
  Index width = 0;
  Index species = -1;
  Index atomic_number = -1;
  Index position = -1;
  Index velocity = -1;
  Index momentum = -1;
  Index mass = -1;
  Index id = -1;
  Index charge = -1;
  Index softening = -1;
};

/// Reads the current line. Gives `frame` its box, time, pair force and notes, and room for
/// any charges and softenings.
XyzColumns read_xyz_header(LineReader const& lines, ReadBodiesOptions const& options,
                           BodiesFile& frame);

}  // namespace korral::io::detail
