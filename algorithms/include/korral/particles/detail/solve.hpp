// Chooses how a force problem on one rank is summed.
#pragma once

#include <korral/particles/detail/fmm/fmm_sum.hpp>

namespace korral::particles::detail {

/// Returns whether any mass is negative. Fences `exec`, unless the sum is a plain direct one.
template <class Exec, class T>
bool check_problem(char const* name, Exec const& exec, ForceProblem<T> const& problem,
                   Scratch<Exec> scratch) {
  if (problem.options.method != Method::direct) {
    require_tree_size(name, std::max(problem.sources.masses.size, problem.targets.size()));
  } else if (!is_periodic(problem.options) && !problem.has_own_softenings()) {
    return false;
  }
  bool const has_charges =
      require_valid_bodies(name, "body", exec, problem.sources, {}, scratch, true);
  if (!problem.at_sources)
    require_valid_bodies(name, "target", exec, Sources<T>{problem.targets, {}}, {}, scratch);
  return has_charges;
}

/// The method that does the work. Barnes-Hut's cells expand about a centre of mass, which charges
/// lack, and its error would swamp the weak field of a periodic box. So for those, and for bodies'
/// own softenings, the tree takes the FMM's walk. With few bodies a direct sum is faster than that.
inline Method working_method(ForceOptions const& options, bool suits_barnes_hut, Index sources,
                             Index targets) {
  if (options.method == Method::direct || sources == 0 || targets == 0) return Method::direct;
  if (options.method == Method::tree && suits_barnes_hut && !is_periodic(options))
    return Method::tree;
  bool const opens_all = options.method == Method::tree && options.theta == 0;
  constexpr Index few = 512;
  return opens_all || std::min(sources, targets) <= few ? Method::direct : Method::fmm;
}

template <class Exec, class T>
void solve(Exec const& exec, ForceProblem<T> problem, Scratch<Exec> scratch,
           std::type_identity_t<KeptTree<Exec, T>*> kept = nullptr) {
  bool const has_charges =
      check_problem("korral::particles::accelerations", exec, problem, scratch);
  double const tolerance = tolerance_of<T>(problem.options);
  TargetList const wanted = wanted_targets(exec, problem, scratch);
  if (wanted.count == 0) return;
  if (is_periodic(problem.options))
    problem = with_far_images(exec, problem, tolerance, {}, scratch);
  Method const method =
      working_method(problem.options, !has_charges && !problem.has_own_softenings(),
                     problem.sources.masses.size, wanted.count);
  if (method == Method::fmm) return sum_by_fmm(exec, problem, wanted, kept, scratch);
  // A handful of bodies isn't worth fitting the tree for.
  bool const walks = method == Method::tree &&
                     !(problem.is_subset && wanted.count <= 128 && !problem.wants_potentials());
  sum_for_wanted(
      exec, problem, wanted,
      [&](ForceProblem<T> const& part) {
        walks ? sum_by_tree(exec, part, kept, scratch)
              : sum_near_images_directly(exec, part, scratch);
      },
      scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_SOLVE(prefix, T)                                                               \
  prefix template void solve(DefaultExecutionSpace const&, ForceProblem<T>,                        \
                             Scratch<DefaultExecutionSpace>, KeptTree<DefaultExecutionSpace, T>*); \
  prefix template ForceProblem<T> with_far_images(DefaultExecutionSpace const&, ForceProblem<T>,   \
                                                  double, AddOverRanks const&,                     \
                                                  Scratch<DefaultExecutionSpace>&);                \
  prefix template void add_directly(DefaultExecutionSpace const&, ForceProblem<T> const&,          \
                                    FieldSum*, Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_SOLVE(extern, float);
KORRAL_IMPL_SOLVE(extern, double);

}  // namespace korral::particles::detail
