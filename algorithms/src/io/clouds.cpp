#include <korral/io/clouds.hpp>

#include "file.hpp"
#include "pcd.hpp"
#include "text_table.hpp"

namespace korral::io {

CloudFile read_cloud(std::filesystem::path const& path) {
  std::string const extension = format_extension(path);
  for (char const* const other : {".ply", ".las", ".laz", ".bin", ".obj", ".off", ".e57"}) {
    if (extension == other) {
      detail::fail(path.string(), other, " files can't be read; use PCD or a text file of points");
    }
  }
  std::string const bytes = read_file(path);
  if (extension == ".pcd" || bytes.starts_with("# .PCD")) return read_pcd(path.native(), bytes);

  TextTable table(
      LineReader(path.native(), bytes),
      {{{"x", "posx", "positionx"}}, {{"y", "posy", "positiony"}}, {{"z", "posz", "positionz"}}});
  std::vector<double> xyz;
  while (table.next()) {
    for (std::size_t axis = 0; axis < 3; ++axis) xyz.push_back(table.real(axis));
  }
  return {std::move(xyz), table.notes()};
}

}  // namespace korral::io
