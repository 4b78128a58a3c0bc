#pragma once

#include <cstdint>

#include <korral/core/index.hpp>

namespace korral::particles {

struct ForceOptions {
  double softening = 0;  ///< Plummer's ε: a distance d counts as sqrt(d² + ε²).
  double G = 1;          ///< The gravitational constant.
};

enum class Integrator : std::uint8_t {
  leapfrog,  ///< Kick, drift, kick: second order, and symplectic.
  taylor,    ///< x += v dt + a dt²/2, then v += a dt: first order.
};

struct StepOptions {
  double dt = 0;
  Index steps = 1;
  Integrator integrator = Integrator::leapfrog;
  ForceOptions forces = {};
};

}  // namespace korral::particles
