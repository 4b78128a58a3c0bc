// Gravity by an adaptive fast multipole method, in time N. Cells far enough apart interact through
// Taylor expansions about both, and the rest body by body. Greengard and Rokhlin, "A fast algorithm
// for particle simulations", 1987.
#pragma once

#include <bit>

#include <korral/particles/detail/fmm/accuracy.hpp>
#include <korral/particles/detail/fmm/downward_pass.hpp>
#include <korral/particles/detail/fmm/far_cells.hpp>
#include <korral/particles/detail/fmm/near_field.hpp>
#include <korral/particles/detail/fmm/opening.hpp>
#include <korral/particles/detail/fmm/rough_field.hpp>
#include <korral/particles/detail/tree_sum.hpp>

namespace korral::particles::detail {

/// The expansions of a crowd that is too small for the units would overflow.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void require_wide_enough_cells(Exec const& exec, SortedBodies<T> const& tree,
                                                    double softening, Scratch<Exec> scratch) {
  constexpr bool is_float = sizeof(T) == 4;
  constexpr double least_share = is_float ? 1e-12 : 1e-80;
  TargetCell<T> const* const cells = tree.cells;
  T const none = Kokkos::Experimental::infinity_v<T>;
  T const narrowest = korral::transform_reduce(
      "korral::particles::fmm::check", exec, 0, tree.levels.back(), none, Min{},
      KOKKOS_LAMBDA(Index c) { return cells[c].links.child != 0 ? cells[c].radius : none; },
      scratch);
  if (narrowest + softening < least_share * (1 << Units<T>::length_exponent)) {
    fail("korral::particles::accelerations", "the FMM can't resolve a crowd of bodies within ",
         least_share, " of the largest coordinate; use ", is_float ? "double, " : "",
         "softening or the tree, or drop the far outliers");
  }
}

/// One tree of sources, ready to act.
template <class T>
struct ExpandedSources {
  SortedBodies<T> sorted;
  SourceCell<T> const* cells = nullptr;
  T const* multipoles = nullptr;
};

/// The stages of one evaluation, between which korral::mpi exchanges trees.
template <class Exec, class T>
class FmmStages {
 public:
  /// `device_units` are in the kernels' memory. Fences `exec`.
  FmmStages(Exec const& exec, ForceProblem<T> const& problem, Units<T> const* device_units,
            FmmPlan const& plan, bool has_splines, Scratch<Exec>& scratch);

  ExpandedSources<T> expand(OctreeOrigin<Exec, T> const& origin, Scratch<Exec>& scratch) const;

  /// Sorts the targets unless they are the sources, and points `trees` at both.
  void pair_with(ExpandedSources<T> const& sources, Scratch<Exec>& scratch);

  /// `other_ranks` is as in EstimateField, and `mass` that of all ranks' sources.
  void estimate(SourceCell<T> const* other_ranks, double mass) const;

  /// Stores the pull of the `cells` in `trees.sources`.
  void sum(Index cells, T const* multipoles, Scratch<Exec> scratch) const;

  OpeningRule<T> rule() const { return {trees, terms.degree, static_cast<T>(pair_error_)}; }

  Terms terms;
  TreePair<T> trees;
  SortedBodies<T> targets;

 private:
  Exec const& exec_;
  ForceProblem<T> problem_;
  Units<T> const* device_units_;
  Units<T> units_;
  double pair_error_;
};

template <class Exec, class T>
FmmStages<Exec, T>::FmmStages(Exec const& exec, ForceProblem<T> const& problem,
                              Units<T> const* device_units, FmmPlan const& plan, bool has_splines,
                              Scratch<Exec>& scratch)
    : terms{plan.degree, problem.options.softening == 0 ? 2 : plan.degree + 1},
      exec_(exec),
      problem_(problem),
      device_units_(device_units),
      units_(read_back("korral::particles::fmm", exec, device_units)),
      pair_error_(plan.pair_error) {
  double const softening = problem.options.softening * units_.length;
  trees.softening_squared = static_cast<T>(softening * softening);
  trees.has_splines = has_splines;
  trees.at_sources = problem.at_sources;
  if (!is_periodic(problem.options)) return;
  std::vector<Packed<T, 4>> shifts;
  for (auto const& [x, y, z] : near_image_shifts(sides_of<T>(problem.options))) {
    Vector3<T> const shift = static_cast<Vector3<T>>(Vector3<double>{x, y, z}) * units_.length;
    shifts.push_back({{shift.x, shift.y, shift.z, 0}});
  }
  trees.images = NearImages<T>{
      {static_cast<int>(shifts.size()), static_cast<int>(std::bit_width(shifts.size()))},
      upload(exec, shifts, scratch),
      box_of<T>(problem.options) * units_.length};
}

template <class Exec, class T>
ExpandedSources<T> FmmStages<Exec, T>::expand(OctreeOrigin<Exec, T> const& origin,
                                              Scratch<Exec>& scratch) const {
  auto const sorted = sort_bodies(exec_, problem_.sources, device_units_, origin, scratch);
  if (sorted.count == 0) return {};
  require_wide_enough_cells(exec_, sorted, problem_.options.softening * units_.length, scratch);
  TreePair<T> own = trees;
  own.sources = weigh_cells(exec_, sorted, terms.degree, scratch);
  own.source_bodies = sorted.bodies;
  return {sorted, own.sources, expand_sources(exec_, sorted.levels, own, terms, scratch)};
}

template <class Exec, class T>
void FmmStages<Exec, T>::pair_with(ExpandedSources<T> const& sources, Scratch<Exec>& scratch) {
  targets = problem_.at_sources
                ? sources.sorted
                : sort_bodies(exec_, Sources<T>{problem_.targets, {}}, device_units_, {}, scratch);
  trees.targets = targets.cells;
  trees.target_bodies = targets.bodies;
  trees.target_inverse_supports = targets.inverse_supports;
  trees.sources = sources.cells;
  trees.source_bodies = sources.sorted.bodies;
  trees.source_inverse_supports = sources.sorted.inverse_supports;
}

template <class Exec, class T>
void FmmStages<Exec, T>::estimate(SourceCell<T> const* other_ranks, double mass) const {
  auto const box = static_cast<Vector3<double>>(trees.images.box);
  double const background = box.x > 0 ? std::abs(mass) / (box.x * box.y * box.z) : 0;
  estimate_fields(exec_, targets.levels,
                  EstimateField<T>{trees, targets.cells, targets.order, problem_.is_active,
                                   other_ranks, background});
}

template <class Exec, class T>
void FmmStages<Exec, T>::sum(Index cells, T const* multipoles, Scratch<Exec> scratch) const {
  std::string const name = "korral::particles::fmm";
  if (targets.count == 0) return;
  if (Index const most = Index{1} << (31 - trees.images.bits); cells > most) {
    fail("korral::particles::accelerations", "the FMM's tree has ", cells, " cells, but with ",
         trees.images.count, " near images of the box it takes ", most);
  }
  T* const locals = scratch.template take<T>(exec_, targets.levels.back() * terms.size());
  auto const sum_far = [&](Interactions const* found, Index begin, Index end) {
    sum_far_cells(exec_, begin, end, trees, terms, found, multipoles, locals);
  };
  auto const* const lists =
      walk_dual_trees(name + "::walk", exec_, targets.levels, rule(), sum_far, scratch);
  auto const* const far_fields =
      pass_down(exec_, targets, trees, terms, lists, multipoles, locals, scratch);
  auto const sum_near = [&]<class Pair>(Pair) {
    for_each_lane_group<T>(
        name + "::near_field", exec_, 0, targets.levels.back(),
        SumNearField<T, Pair>{trees, lists, far_fields, targets.order, units_, problem_});
  };
  trees.has_splines ? sum_near(SplineGravity{}) : with_gravity(problem_, sum_near);
}

extern template class FmmStages<DefaultExecutionSpace, float>;
extern template class FmmStages<DefaultExecutionSpace, double>;

template <class Exec, class T>
void sum_by_plan(Exec const& exec, ForceProblem<T> const& problem, FmmPlan const& plan,
                 KeptTree<Exec, T>* kept, Scratch<Exec> scratch) {
  Units<T> const* const units = choose_units(exec, problem, scratch);
  FmmStages<Exec, T> stages(exec, problem, units, plan, problem.has_own_softenings(), scratch);
  auto const expand = [&](OctreeOrigin<Exec, T> const& origin, Scratch<Exec>& memory) {
    return stages.expand(origin, memory);
  };
  ExpandedSources<T> const sources =
      kept != nullptr
          ? kept->fitted(exec, problem.sources.positions, units, plan.degree, expand, scratch)
          : expand({}, scratch);
  stages.pair_with(sources, scratch);
  stages.estimate(nullptr, is_periodic(problem.options)
                               ? read_back("korral::particles::fmm", exec, &sources.cells->mass)
                               : 0);
  stages.sum(sources.sorted.levels.back(), sources.multipoles, scratch);
}

template <class Exec, class T>
void sum_by_fmm(Exec const& exec, ForceProblem<T> const& problem, TargetList const& wanted,
                KeptTree<Exec, T>* kept, Scratch<Exec> scratch) {
  meet_tolerance(
      problem, kept != nullptr ? &kept->proven_aim : nullptr,
      [&](FmmPlan const& plan) { sum_by_plan(exec, problem, plan, kept, scratch); },
      [&] {
        return sampled_error(
            exec, problem, wanted,
            draw_sample(exec, problem, wanted, sample_size(problem.options), scratch), {}, scratch);
      });
}

}  // namespace korral::particles::detail
