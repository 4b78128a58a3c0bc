// Friends-of-friends across ranks. Each rank finds the groups of its domain and halo. A group that
// crosses a border has a point on both sides, so the least number spreads through the ghosts.
#pragma once

#include <korral/core/transform_reduce.hpp>
#include <korral/mpi/domains.hpp>
#include <korral/spatial/clusters.hpp>

namespace korral::mpi::detail {

/// Gives each of `numbers` the least of its group's, on any rank. `groups` has the local ones.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void spread_least_numbers(Exec const& exec, Neighborhood<Exec> const& near,
                                               std::int32_t const* groups, std::int64_t* numbers,
                                               Scratch<Exec> scratch) {
  std::string const label = "korral::mpi::friends_of_friends::spread";
  Index const size = near.size();
  auto* const least = scratch.template take<std::int64_t>(exec, size);
  copy_values(exec, least, numbers, size);
  for (;;) {
    backend::for_each_index(
        label, exec, size, KOKKOS_LAMBDA(Index i) {
          if (groups[i] >= 0 && numbers[i] < backend::load_relaxed(least + groups[i]))
            Kokkos::atomic_min(least + groups[i], numbers[i]);
        });
    Index const changes = korral::transform_reduce(
        label, exec, 0, near.halo.owned,
        KOKKOS_LAMBDA(Index i)->Index {
          std::int64_t const before = numbers[i];
          numbers[i] = groups[i] < 0 ? std::int64_t{spatial::noise} : least[groups[i]];
          return numbers[i] != before ? 1 : 0;
        },
        scratch);
    if (near.map.ranks.sum(changes) == 0) return;
    fill_ghosts<Exec, std::int64_t>(exec, near.map.ranks, near.halo, {numbers}, scratch);
  }
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Index link_friends(Exec const& exec, Communicator const& ranks,
                                        PointColumns<T> const& points, double linking_length,
                                        Strided<std::int64_t> const& labels,
                                        DomainOptions const& options, Scratch<Exec> scratch) {
  char const* const name = "korral::mpi::friends_of_friends";
  std::string const label = std::string(name) + "::number";
  Index const count = points.size();
  require_size(name, "labels", labels.size, count);
  Neighborhood<Exec> near{
      {ranks, {options.box[0], options.box[1], points.is_planar ? 0 : options.box[2]}}};
  spatial::NeighborIndex<T, Exec> index(
      {linking_length, {near.map.box[0], near.map.box[1], near.map.box[2]}});
  spatial::detail::require_one_image(name, "a radius", linking_length,
                                     near.map.template metric<double>(false));
  cut_domains(exec, points, near.map, scratch);
  plan_migration(exec, near.map, points, near.migration, scratch);
  near.plan_ghosts(exec, points, linking_length, scratch);

  using Memory = typename Exec::memory_space;
  Kokkos::View<T* [3], Kokkos::LayoutRight, Memory> const xyz(
      scratch.template take<T>(exec, 3 * near.size()), near.size());
  Kokkos::View<std::int32_t*, Memory> const groups(
      scratch.template take<std::int32_t>(exec, near.size()), near.size());
  auto* const numbers = scratch.template take<std::int64_t>(exec, near.size());
  {
    Scratch<Exec> packing = scratch;
    near.fetch(exec, near.packed_points(exec, points, packing), xyz.data(), packing);
  }
  index.rebuild(exec, xyz, scratch);
  spatial::friends_of_friends(exec, index, linking_length, groups, scratch);

  Index const first = ranks.starts(count)[ranks.rank()];
  StridedRows<std::int64_t> const own{labels.data, 1, labels.stride};
  backend::for_each_index(label, exec, count, KOKKOS_LAMBDA(Index i) { labels[i] = first + i; });
  near.fetch(exec, own.as_const(), numbers, scratch);
  spread_least_numbers(exec, near, groups.data(), numbers, scratch);
  send_rows_back<Exec, std::int64_t>(exec, ranks, near.migration, {numbers}, own, scratch);
  return ranks.sum(korral::transform_reduce(
      label, exec, 0, count,
      KOKKOS_LAMBDA(Index i)->Index { return labels[i] == first + i ? 1 : 0; }, scratch));
}

#define KORRAL_IMPL_LINK_FRIENDS(T)                                                         \
  template Index link_friends(DefaultExecutionSpace const&, Communicator const&,            \
                              PointColumns<T> const&, double, Strided<std::int64_t> const&, \
                              DomainOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_LINK_FRIENDS(float);
extern KORRAL_IMPL_LINK_FRIENDS(double);

template <class Labels>
struct HoldsPointNumbers {
  static constexpr bool value = std::is_same_v<ElementOf<Labels>, std::int64_t>;
  static_assert(value, "korral::mpi::friends_of_friends: the labels must be std::int64_t");
};

}  // namespace korral::mpi::detail

namespace korral::mpi {

/// spatial::friends_of_friends for points of which each rank has some, or none. They stay where
/// they are, and are numbered through the ranks in turn. Returns the number of all ranks' groups.
/// Fences `exec`.
template <class Exec, class Points, class Labels>
Index friends_of_friends(Exec const& exec, Communicator const& ranks, Points const& points,
                         double linking_length, Labels const& labels,
                         DomainOptions const& options = {},
                         OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>, spatial::detail::InputPoints<Exec, Points>,
                    detail::OutputArray<Exec, Labels>, detail::HoldsPointNumbers<Labels>>) {
    return ranks.together([&] {
      return detail::link_friends(
          exec, ranks,
          spatial::detail::point_columns<Exec>("korral::mpi::friends_of_friends", points),
          linking_length, detail::writable<Exec>(labels), options, workspace);
    });
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(friends_of_friends,
                  "friends_of_friends(exec, ranks, points, linking_length, labels[, options])");

}  // namespace korral::mpi
