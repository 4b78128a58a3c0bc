#include "particles/pair_settings.hpp"

#include <cmath>

#include "command_line.hpp"
#include "common/text.hpp"

namespace korral::driver {
namespace {

void refuse_flags(ParticleRequest const& wanted, std::initializer_list<char const*> flags,
                  char const* reason) {
  for (char const* const flag : flags) {
    if (wanted.given.contains(flag)) throw UsageError(concat(flag, reason));
  }
}

void require_runnable(Request const& request, io::Checkpoint const& start, double cutoff) {
  if (start.run.integrator == particles::Integrator::hermite4)
    throw UsageError("hermite4 is for gravity; with a pair force, use leapfrog or yoshida4");
  for (double const side : start.info.box) {
    if (side > 0 && cutoff > side / 2)
      fail(request.input, "the cutoff of ", cutoff,
           " is more than half the periodic box's side of ", side,
           ", so a body could meet another twice");
  }
  auto const& masses = start.bodies.masses;
  Index const before = request.share.sum_before(std::ssize(masses));
  if (auto const found = std::ranges::find(masses, 0.0); found != masses.end())
    fail(request.input, "body ", before + (found - masses.begin()) + 1,
         " has no mass, which a pair force needs");
}

}  // namespace

void settle_pair_force(Request const& request, io::Checkpoint& start, Summary& summary) {
  ParticleRequest const& wanted = request.particles;
  auto& pair = start.info.pair;
  if (!wanted.has_pair.value_or(pair.has_value())) {
    refuse_flags(wanted, {"--cutoff", "--sigma", "--epsilon", "--skin"}, " needs --pair lj");
    if (request.box && std::ranges::max(*request.box) > 0)
      throw UsageError("--box needs --pair lj, since gravity has no periodic form");
    if (!request.box && std::ranges::max(start.info.box) > 0)
      summary.add_notes(
          {"ignored the periodic box; under gravity the bodies are an isolated system"});
    pair.reset();
    start.info.box = {};
    return;
  }
  refuse_flags(wanted, {"--method", "--theta", "--softening", "--G"},
               wanted.has_pair
                   ? " is for gravity, which --pair replaces"
                   : " is for gravity, but the input has a pair force; add --pair none");
  if (!wanted.has_pair)
    summary.add_notes({"took the input's pair force; --pair none gives gravity"});
  if (!pair && !wanted.cutoff) throw UsageError("--pair lj needs --cutoff");
  auto const stored = pair.value_or(particles::LennardJonesOptions{});
  pair = {wanted.cutoff.value_or(stored.cutoff), wanted.sigma.value_or(stored.sigma),
          wanted.epsilon.value_or(stored.epsilon)};
  start.info.box = request.box.value_or(start.info.box);
  require_runnable(request, start, pair->cutoff);
}

void describe_box(std::array<double, 3> const& box, Summary& summary) {
  if (std::ranges::max(box) > 0) summary.add("box", concat(box[0], ',', box[1], ',', box[2]));
}

double volume_of(std::array<double, 3> const& box) {
  return std::ranges::min(box) > 0 ? box[0] * box[1] * box[2] : std::nan("");
}

}  // namespace korral::driver
