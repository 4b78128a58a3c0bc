#include "common/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <png.h>

#include <korral/core/error.hpp>
#include <korral/core/index.hpp>
#include <korral/io/output_file.hpp>

namespace korral::io::detail {

double quantile(std::vector<double> values, double share) {
  auto const at = values.begin() +
                  static_cast<Index>(std::ceil(share * static_cast<double>(values.size() - 1)));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

void append_color(Colors& image, double level) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{0, 0, 8}, {60, 20, 110}, {190, 55, 90}, {250, 160, 40}, {255, 255, 235}}};
  auto const below = std::min<std::size_t>(static_cast<std::size_t>(4 * level), 3);
  for (int channel = 0; channel < 3; ++channel) {
    image.push_back(static_cast<png_byte>(std::lerp(stops.at(below).at(channel),
                                                    stops.at(below + 1).at(channel),
                                                    4 * level - static_cast<double>(below))));
  }
}

void write_png(std::filesystem::path const& path, int width, int height, Colors const& colors) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, colors.data(), 0, nullptr) == 0) {
    fail(path.string(), "can't encode the image: ", image.message);
  }
  OutputFile file(path);
  file.write(std::string_view(bytes).substr(0, size));
  file.commit();
}

}  // namespace korral::io::detail
