#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace korral::io {

struct CloudFile {
  /// x, y and z of each point in turn: float where a PCD file declares that, and otherwise double.
  std::variant<std::vector<float>, std::vector<double>> xyz;
  std::vector<std::string> notes;  ///< What was skipped or assumed, for the user to see.
};

/// Reads the coordinates of a PCD file or a text file of points. Points that aren't finite are
/// kept. An error names the file, the line or byte, and the cause.
CloudFile read_cloud(std::filesystem::path const& path);

}  // namespace korral::io
