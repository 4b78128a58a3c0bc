#include "text/binary_signs.hpp"

#include <algorithm>

#include "text/line_reader.hpp"

namespace korral::io::detail {

void refuse_other_formats(std::string_view name, std::string_view start, std::string_view formats) {
  static constexpr std::pair<std::string_view, char const*> signatures[]{
      {"PAR1\025", "Parquet"},    {"\223NUMPY", "NumPy's .npy"},
      {{"ARROW1\0", 7}, "Arrow"}, {"PK\003\004", "a zip archive, such as .npz or .xlsx"},
      {"\211HDF", "HDF5"},        {"\3757zXZ", "xz"},
      {"BZh91AY", "bzip2"},       {"(\265/\375", "Zstandard"}};
  for (auto const& [signature, format] : signatures) {
    if (start.starts_with(signature))
      fail(name, "it is a binary file (", format, "), but only these are read: ", formats);
  }
}

void require_text(std::string_view name, std::string_view start, std::string_view formats) {
  refuse_other_formats(name, start, formats);
  start = LineReader(name, start).rest().substr(0, telling_bytes);
  // DOS ends a text with 26, and a terminal's colours begin with 27.
  auto const controls = std::ranges::count_if(start, [](unsigned char c) {
    return c < '\t' || (c > '\r' && c < ' ' && c != 26 && c != 27);
  });
  // A tenth of random bytes are, while text may have a few zeros after a name.
  if (controls > 2 && controls > std::ssize(start) / 32)
    fail(name, "it is a binary file, but only these are read: ", formats);
}

}  // namespace korral::io::detail
