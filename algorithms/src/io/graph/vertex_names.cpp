#include <korral/io/vertex_names.hpp>

#include "text/line_reader.hpp"

namespace korral::io {

void VertexNames::append(std::string_view name) {
  if (!empty() && name <= name_of(size() - 1)) {
    detail::fail("korral::io::VertexNames", detail::excerpt(name), " doesn't come after ",
                 detail::excerpt(name_of(size() - 1)));
  }
  if (starts_.empty()) starts_.push_back(0);
  text_ += name;
  starts_.push_back(std::ssize(text_));
}

std::optional<Index> VertexNames::vertex_of(std::string_view name) const {
  for (Index low = 0, high = size(); low < high;) {
    Index const middle = low + (high - low) / 2;
    int const order = name_of(middle).compare(name);
    if (order == 0) return middle;
    if (order < 0) low = middle + 1;
    if (order > 0) high = middle;
  }
  return {};
}

}  // namespace korral::io
