// The options of force evaluations and of time integration.
#pragma once

#include <cstdint>
#include <functional>

#include <korral/core/error.hpp>
#include <korral/core/index.hpp>
#include <korral/particles/detail/namespace.hpp>

namespace korral::particles {

enum class Method : std::uint8_t {
  direct,  ///< Every pair: exact to rounding, in time N².
  tree,    ///< Barnes-Hut with quadrupoles, in time N log N.
  fmm,     ///< The fast multipole method: to a stated tolerance, in time N.
};

struct ForceOptions {
  double softening = 0;  ///< Plummer's ε: a distance d counts as sqrt(d² + ε²).
  double G = 1;          ///< The gravitational constant.
  Method method = Method::direct;
  /// The tree's opening angle, from 0 to 1. A smaller one is slower and more accurate.
  double theta = 0.5;
  /// The FMM's root-mean-square error of the accelerations, over their root-mean-square size. From
  /// 1e-2 down to 1e-6 in float, and to 1e-10 in double.
  double tolerance = 1e-4;
  /// The sides of a periodic box that starts at the origin, or all 0 for open space.
  double box[3] = {0, 0, 0};
};

/// The settings of the built-in pair force, as files hold them.
struct LennardJonesOptions {
  double cutoff = 0;
  double sigma = 1;
  double epsilon = 1;
};

enum class Integrator : std::uint8_t {
  leapfrog,  ///< Kick, drift, kick: second order, and symplectic.
  taylor,    ///< x += v dt + a dt²/2, then v += a dt: first order.
  yoshida4,  ///< Three leapfrog steps in one: fourth order, and symplectic.
  hermite4,  ///< Fourth order, with shorter steps through close encounters. Needs direct forces.
};

struct StepOptions {
  double dt = 0;
  Index steps = 1;
  Integrator integrator = Integrator::leapfrog;
  ForceOptions forces = {};
  /// Aarseth's accuracy parameter, by which `hermite4` and block steps divide each step. At 0 they
  /// don't.
  double eta = 0.01;
  /// The steps that the run has already taken, and its time before any. They give the step that
  /// errors and `after_step` name, and the time that an external field sees.
  Index steps_before = 0;
  double start_time = 0;
  /// Called on the host with the run's number of steps so far, while the bodies are whole and may
  /// be read but not changed. Returning false ends the call early.
  std::function<bool(Index)> after_step = {};
  /// Each body divides `dt` by a power of two of its own. For gravity, by `leapfrog` or `hermite4`.
  bool block_steps = false;

  double time_at(Index step) const { return start_time + static_cast<double>(step) * dt; }
};

struct StepResult {
  Index steps = 0;
  /// How many times the forces were worked out. Under block steps, the mean for a body, rounded up.
  Index evaluations = 0;
};

/// What `advance` throws when a body's state stops being finite, it moves too far for a pair
/// force, or its steps shrink to nothing.
class BodyError : public Error {
 public:
  BodyError(Index faulty_body, Index failed_step, char const* what_happened)
      : Error(detail::concat("korral::particles::advance: body ", faulty_body, " ", what_happened,
                             " in step ", failed_step)),
        body(faulty_body),
        step(failed_step),
        cause(what_happened) {}

  Index body;
  Index step;  ///< Counted from 1.
  char const* cause;
};

}  // namespace korral::particles
