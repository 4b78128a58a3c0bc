#include <korral/points/generators.hpp>

#include <cmath>

#include <korral/core/detail/support/random.hpp>
#include <korral/core/error.hpp>

namespace korral::points {

std::vector<float> wavy_surface(Index count, std::uint64_t seed, Share const& share) {
  if (count < 0 || count > Index{1} << 60) {
    detail::fail("korral::points::wavy_surface", "the count is ", count, ", outside [0, 2^60]");
  }
  Index const first = share.begin(count);
  std::vector<float> xyz(3 * share.size(count));
  for (Index i = 0; 3 * i < std::ssize(xyz); ++i) {
    detail::RandomStream random(seed, first + i);
    // From 24 bits, so that rounding to float can't reach 20.
    auto const coordinate = [&] {
      return static_cast<float>(random.bits() >> 40) * (20 * 0x1p-24F);
    };
    double const x = xyz[3 * i] = coordinate();
    double const y = xyz[3 * i + 1] = coordinate();
    xyz[3 * i + 2] = static_cast<float>(std::sin(x) * std::cos(y) + 0.002 * random.uniform());
  }
  return xyz;
}

}  // namespace korral::points
