#include "particles/force_settings.hpp"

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

void settle_pair_force(Request const& request, io::SnapshotInfo& info, Summary& summary) {
  ParticleRequest const& wanted = request.particles;
  auto& pair = info.pair;
  if (!wanted.has_pair.value_or(pair.has_value())) {
    refuse_flags(wanted, {"--cutoff", "--sigma", "--epsilon", "--skin"}, " needs --pair lj");
    return pair.reset();
  }
  if (!info.charges) {
    refuse_flags(wanted, {"--method", "--theta", "--softening", "--softenings", "--G"},
                 wanted.has_pair
                     ? " is for gravity, which --pair replaces"
                     : " is for gravity, but the input has a pair force; add --pair none");
  }
  if (!wanted.has_pair)
    summary.add_notes({"took the input's pair force; --pair none leaves it out"});
  if (!pair && !wanted.cutoff) throw UsageError("--pair lj needs --cutoff");
  auto const stored = pair.value_or(particles::LennardJonesOptions{});
  pair = {wanted.cutoff.value_or(stored.cutoff), wanted.sigma.value_or(stored.sigma),
          wanted.epsilon.value_or(stored.epsilon)};
  for (double const side : info.box) {
    if (side > 0 && pair->cutoff > side / 2)
      fail(request.input, "the cutoff of ", pair->cutoff,
           " is more than half the periodic box's side of ", side,
           ", so a body could meet another twice");
  }
}

void settle_charges(ParticleRequest const& wanted, io::SnapshotInfo& info, Summary& summary) {
  if (wanted.given.contains("--coulomb") && !wanted.coulomb) info.charges.reset();
  if (info.charges && !wanted.coulomb)
    summary.add_notes({"took the input's charges; --no-coulomb leaves them out"});
  if (info.charges)
    refuse_flags(wanted, {"--softenings"}, " is for gravity; charges take --softening");
}

void settle_softenings(Request const& request, io::Checkpoint& start, Summary& summary) {
  ParticleRequest const& wanted = request.particles;
  io::SnapshotInfo& info = start.info;
  if (wanted.given.contains("--softening") || info.pair || info.charges)
    return info.softenings.reset();
  if (info.softenings && !wanted.given.contains("--softenings"))
    summary.add_notes({"took the input's softenings; --softening gives one for all"});
  auto const& by_type = wanted.softenings_by_type;
  if (by_type.empty()) return;
  auto& softenings = info.softenings.emplace(start.bodies.size());
  for (std::size_t i = 0; i < softenings.size(); ++i) {
    std::size_t const type = info.types.empty() ? 1 : info.types[i];
    if (type >= by_type.size())
      fail(request.input, "it has bodies of type ", type,
           ", but --softenings goes from type 0 only to ", by_type.size() - 1);
    softenings[i] = by_type[type];
  }
}

void require_fitting_integrator(io::Checkpoint const& start) {
  io::SnapshotInfo const& info = start.info;
  if (start.run.block_steps && (info.pair || info.charges))
    throw UsageError("--block-steps is for gravity");
  if (start.run.integrator != particles::Integrator::hermite4) return;
  if (info.pair || info.charges)
    throw UsageError(
        "hermite4 is for gravity; with a pair force or charges, use leapfrog or yoshida4");
  if (info.softenings) throw UsageError("hermite4 takes one --softening for all bodies");
  if (info.box[0] > 0)
    throw UsageError("hermite4 takes no periodic box; --box 0 opens the input's");
}

void require_masses(Request const& request, io::Checkpoint const& start) {
  auto const& masses = start.bodies.masses;
  Index const before = request.share.sum_before(std::ssize(masses));
  if (auto const found = std::ranges::find(masses, 0.0); found != masses.end())
    fail(request.input, "body ", before + (found - masses.begin()) + 1, " has no mass, which ",
         start.info.pair ? "a pair force" : "a moving charge", " needs");
}

}  // namespace

void settle_forces(Request const& request, io::Checkpoint& start, Summary& summary) {
  io::SnapshotInfo& info = start.info;
  info.box = request.box.value_or(info.box);
  settle_charges(request.particles, info, summary);
  settle_pair_force(request, info, summary);
  settle_softenings(request, start, summary);
  if (has_long_range(info) && std::ranges::max(info.box) > 0) {
    if (std::ranges::min(info.box) == 0)
      fail(request.input,
           "the box has an open axis, but gravity and charges take three periodic axes or none; "
           "give --box");
    if (!request.box && !info.pair)
      summary.add_notes({"took the input's periodic box; --box 0 gives an isolated system"});
    std::ranges::copy(info.box, start.run.forces.box);
  }
  require_fitting_integrator(start);
  if (info.pair || (info.charges && request.job == Job::nbody)) require_masses(request, start);
}

void describe_box(std::array<double, 3> const& box, Summary& summary) {
  if (std::ranges::max(box) > 0) summary.add("box", concat(box[0], ',', box[1], ',', box[2]));
}

double volume_of(std::array<double, 3> const& box) {
  return std::ranges::min(box) > 0 ? box[0] * box[1] * box[2] : std::nan("");
}

}  // namespace korral::driver
