#include <korral/particles.hpp>

#include "particles/errors.hpp"

namespace korral::test {
namespace {

template <class T>
FieldViews<T> softened_fields(particles::HostBodies const& bodies,
                              std::vector<double> const& softenings,
                              particles::ForceOptions const& options = {}) {
  auto const positions = to_device<3>(Exec{}, as<T>(bodies.positions));
  FieldViews<T> const found(bodies.size());
  particles::evaluate_force(Exec{}, positions, positions, device(as<T>(bodies.masses)),
                            particles::gravity<T>(options, device(as<T>(softenings))), found.pulls,
                            found.depths);
  return found;
}

TEST(OwnSoftenings, AreSymmetricAndNewtonianBeyondTheGreater) {
  for (double const r : {0.0, 0.3, 0.7, 1.2, 1.4, 3.0}) {
    auto const found = softened_fields<double>({{0, 0, 0, r, 0, 0}, {}, {2, 3}}, {0, 0.5});
    auto const pulls = host(found.pulls);
    EXPECT_NEAR(2 * pulls[0], -3 * pulls[3], 1e-14);
    if (r == 0) {
      EXPECT_NEAR(host(found.depths)[0], -3 / 0.5, 1e-14);
    } else if (r < 1.4) {
      EXPECT_LT(pulls[0], 3 / (r * r));
    } else {
      EXPECT_NEAR(pulls[0], 3 / (r * r), 1e-13);
    }
  }
}

TEST(OwnSoftenings, MatchTheReferenceByEachMethod) {
  using enum particles::Method;
  auto bodies = in_float(particles::plummer_sphere(5000));
  for (Index k = 0; k < 300; ++k) bodies.positions[k] = bodies.positions[k % 3];  // A crowd.
  auto by_body = random_values<double>(5000, 0, 0.05);
  by_body[4000] = 5;
  std::vector<double> by_type(5000);
  std::fill(by_type.begin() + 2000, by_type.end(), 0.0625);
  for (auto const& softenings : {by_body, by_type}) {
    ReferenceFields const expected(bodies, {.G = 2}, 40, softenings);
    EXPECT_LT(expected.error_of(softened_fields<double>(bodies, softenings, {.G = 2})), 1e-13);
    EXPECT_LT(expected.error_of(softened_fields<float>(bodies, softenings, {.G = 2})), 1e-5);
    EXPECT_LT(
        expected.error_of(softened_fields<float>(bodies, softenings, {.G = 2, .method = tree})),
        1e-3);
    EXPECT_LT(
        expected.error_of(softened_fields<float>(bodies, softenings, {.G = 2, .method = fmm})),
        1e-4);
    EXPECT_LT(expected.error_of(softened_fields<double>(
                  bodies, softenings, {.G = 2, .method = fmm, .tolerance = 1e-8})),
              1e-8);
  }
}

TEST(OwnSoftenings, NameWhatTheyRefuse) {
  auto const bodies = particles::plummer_sphere(2);
  EXPECT_TRUE(fails_with("body 1 has a softening that is negative",
                         [&] { softened_fields<float>(bodies, {0, -1}); }));
  EXPECT_TRUE(fails_with("softenings", [&] { softened_fields<float>(bodies, {}); }));
  EXPECT_TRUE(fails_with("the options' must be 0",
                         [&] { softened_fields<float>(bodies, {1, 1}, {.softening = 1}); }));
}

}  // namespace
}  // namespace korral::test
