// Direct sums that are added up from parts: a periodic box's near images, or other ranks' bodies.
#pragma once

#include <korral/particles/detail/direct_sum.hpp>
#include <korral/particles/detail/periodic/far_images.hpp>
#include <korral/particles/detail/subset.hpp>

namespace korral::particles::detail {

/// Adds the pull of the sources and their near images to `results`, and stores nothing.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void add_directly(Exec const& exec, ForceProblem<T> const& problem,
                                       FieldSum* results, Scratch<Exec> scratch) {
  std::string const name = "korral::particles::accelerations::images";
  Index const count = problem.targets.size();
  if (count == 0) return;
  std::vector<Vector3<T>> all_shifts;
  for (auto const& [x, y, z] : near_image_shifts(sides_of<T>(problem.options)))
    all_shifts.push_back(static_cast<Vector3<T>>(Vector3<double>{x, y, z}));
  Vector3<T> const* const shifts = upload(exec, all_shifts, scratch);
  // An image acts as the box does on a moved target. Few targets take many images in one sum.
  Index const most_images = std::max<Index>(1, (Index{1} << 18) / count);
  for (Index first = 0, images = 0; first < std::ssize(all_shifts); first += images) {
    bool const at_sources = problem.at_sources && first == 0;
    images = at_sources ? 1 : std::min(most_images, std::ssize(all_shifts) - first);
    Index const size = images * count;
    Scratch<Exec> inner(scratch);
    SeparateTargets<T> moved = take_targets(exec, problem, size, inner);
    moved.problem.at_sources = at_sources;
    korral::parallel_for(
        name, exec, 0, size, KOKKOS_LAMBDA(Index k) {
          moved.positions.set(k, problem.targets[k % count] - shifts[first + k / count]);
          moved.softenings[k] = problem.softening_of_target(k % count);
        });
    sum_directly(exec, moved.problem, inner);
    korral::parallel_for(
        name, exec, 0, count, KOKKOS_LAMBDA(Index i) {
          for (Index k = i; k < size; k += count) results[i] = results[i] + moved.problem.stored(k);
        });
  }
}

/// Stores what add_parts(results) adds up from 0.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_in_parts(Exec const& exec, ForceProblem<T> const& problem,
                                       std::function<void(FieldSum*)> const& add_parts,
                                       Scratch<Exec> scratch) {
  std::string const name = "korral::particles::accelerations::parts";
  Index const count = problem.targets.size();
  auto* const results = scratch.template take<FieldSum>(exec, count);
  korral::parallel_for(name, exec, 0, count, KOKKOS_LAMBDA(Index i) { results[i] = FieldSum{}; });
  add_parts(results);
  korral::parallel_for(
      name, exec, 0, count, KOKKOS_LAMBDA(Index i) { problem.store_result(i, results[i]); });
}

template <class Exec, class T>
void sum_near_images_directly(Exec const& exec, ForceProblem<T> const& problem,
                              Scratch<Exec> scratch) {
  if (!is_periodic(problem.options)) return sum_directly(exec, problem, scratch);
  sum_in_parts(
      exec, problem, [&](FieldSum* results) { add_directly(exec, problem, results, scratch); },
      scratch);
}

}  // namespace korral::particles::detail
