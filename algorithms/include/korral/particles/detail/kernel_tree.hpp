// Builds and walks the octree of `tree_sum`, whose cells hold a user's moments about their middles.
#pragma once

#include <korral/particles/detail/tree_sum.hpp>

namespace korral::particles::detail {

template <class Load>
struct PositionOf {
  Load load;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index i) const {
    auto const values = load(i);
    return Vector3<typename decltype(values)::value_type>{values[0], values[1], values[2]};
  }
};

template <class Load>
struct LoadInOrder {
  Load load;
  std::uint32_t const* order;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index k) const { return load(Index{order[k]}); }
};

/// A cell's values are its centre, the square of its opening radius, and its moments.
template <class Far, std::size_t Moments>
struct FieldOfCell {
  Far far;

  template <class Real, std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<Real, Moments> moments_of(
      Kokkos::Array<Real, N> const& cell) {
    Kokkos::Array<Real, Moments> moments;
    KORRAL_UNROLL_WHOLE
    for (std::size_t k = 0; k < Moments; ++k) moments[k] = cell[4 + k];
    return moments;
  }

  template <class Real, std::size_t N>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Kokkos::Array<Real, N> const& target,
                                              Kokkos::Array<Real, 4 + Moments> const& cell) const {
    return far.field(target,
                     Vector3<Real>{cell[0] - target[0], cell[1] - target[1], cell[2] - target[2]},
                     moments_of(cell));
  }
};

template <class Source, class Far>
struct SumCellMoments {
  using T = typename Source::value_type;
  using Moments = decltype(std::declval<Far const&>().moments(std::declval<Source const&>()));
  using Field = FieldOfCell<Far, Moments::size()>;
  using Cell = TreeCell<T, 4 + Moments::size()>;

  Far far;
  double theta;
  CellLinks const* links;
  Source const* sources;
  Box<T>* boxes;
  Cell* cells;

  KOKKOS_FUNCTION void operator()(Index c) const {
    CellLinks const own = links[c];
    auto const place = [](auto const& values) {
      return Vector3<T>{values[0], values[1], values[2]};
    };
    Box<T> box;
    if (own.child != 0) for_each_child(links, own, [&](std::uint32_t k) { box = box + boxes[k]; });
    for (auto j = own.begin; own.child == 0 && j < own.end; ++j)
      box = box + Box<T>{place(sources[j]), place(sources[j])};
    Vector3<T> const center = box.low + (box.high - box.low) / 2;
    Moments sum{};
    if (own.child != 0) {
      for_each_child(links, own, [&](std::uint32_t k) {
        add_to(sum,
               far.shifted(Field::moments_of(cells[k].values), place(cells[k].values) - center));
      });
    }
    for (auto j = own.begin; own.child == 0 && j < own.end; ++j)
      add_to(sum, far.shifted(far.moments(sources[j]), place(sources[j]) - center));
    // However the centre was rounded, the sphere holds the cell's own sources.
    double const side = box.longest_side();
    auto const reach = static_cast<T>(side == 0 ? 0 : Max{}(side / theta, 1.75 * side));
    Cell cell{{center.x, center.y, center.z, reach * reach}, own};
    for (std::size_t k = 0; k < Moments::size(); ++k) cell.values[4 + k] = sum[k];
    cells[c] = cell;
    boxes[c] = box;
  }
};

template <class Exec, class Position>
KORRAL_HOLDS_LAMBDAS void require_finite_points(char const* noun, Exec const& exec, Index count,
                                                Position const& position, Scratch<Exec> scratch) {
  char const* const name = "korral::particles::tree_sum";
  if (count < 0) fail(name, "there are ", count, " ", noun, "s");
  require_tree_size(name, count);
  Index const bad = korral::transform_reduce(
      "korral::particles::tree_sum::check", exec, 0, count, count, Min{},
      KOKKOS_LAMBDA(Index i) { return is_finite(position(i)) ? count : i; }, scratch);
  if (bad < count) fail(name, noun, " ", bad, " has a position that is not finite");
}

template <class Exec, class Problem, class Far, class Store>
KORRAL_HOLDS_LAMBDAS void sum_over_own_tree(std::string const& label, Exec const& exec,
                                            Problem const& problem, Far const& far,
                                            Store const& store, double theta,
                                            Scratch<Exec> scratch) {
  using Source = typename Problem::Source;
  using Sum = typename Problem::Sum;
  using Cells = SumCellMoments<Source, Far>;
  using T = typename Cells::T;
  PositionOf<decltype(problem.source)> const source_position{problem.source};
  PositionOf<decltype(problem.target)> const target_position{problem.target};
  require_finite_points("source", exec, problem.sources, source_position, scratch);
  require_finite_points("target", exec, problem.targets, target_position, scratch);
  if (problem.sources == 0 || problem.targets == 0) {
    korral::parallel_for(
        label + "::store", exec, 0, problem.targets, KOKKOS_LAMBDA(Index i) { store(i, Sum{}); });
    return;
  }
  Box<T> const* const own_frame = nullptr;
  OctreeShape const shape =
      shape_octree(label, exec, problem.sources, source_position, own_frame, LeafRule{}, scratch);
  auto* const sources = scratch.template take<Source>(exec, problem.sources);
  LoadInOrder<decltype(problem.source)> const source{problem.source, shape.order};
  korral::parallel_for(
      label + "::gather", exec, 0, problem.sources,
      KOKKOS_LAMBDA(Index k) { sources[k] = source(k); });
  Cells const cells{far,
                    theta,
                    shape.links,
                    sources,
                    scratch.template take<Box<T>>(exec, shape.capacity),
                    scratch.template take<typename Cells::Cell>(exec, shape.capacity)};
  for (auto level = std::ssize(shape.levels) - 2; level >= 0; --level)
    korral::parallel_for(label + "::moments", exec, shape.levels[level], shape.levels[level + 1],
                         cells);

  std::uint32_t const* const order =
      problem.skip_diagonal
          ? shape.order
          : sort_along_curve(label, exec, problem.targets, target_position, own_frame, scratch)
                .order.current;
  using Pairs =
      PairProblem<LoadInOrder<decltype(problem.target)>, ReadArray<Source>, decltype(problem.pair)>;
  auto* const sums = scratch.template take<Sum>(exec, problem.targets);
  walk_tree(
      label, exec,
      TreeProblem<Pairs, typename Cells::Cell, typename Cells::Field>{{problem.targets,
                                                                       problem.sources,
                                                                       {problem.target, order},
                                                                       {sources},
                                                                       problem.pair,
                                                                       problem.skip_diagonal},
                                                                      cells.cells,
                                                                      {far},
                                                                      ~0U},
      sums, scratch);
  korral::parallel_for(
      label + "::store", exec, 0, problem.targets,
      KOKKOS_LAMBDA(Index k) { store(Index{order[k]}, sums[k]); });
}

}  // namespace korral::particles::detail
