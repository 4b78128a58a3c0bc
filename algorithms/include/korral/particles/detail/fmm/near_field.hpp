// Sums the pairs between a leaf's bodies, which lie in a group's lanes, and those of its near
// leaves (P2P), adds the far field, and stores the result. As in the direct sum, the loop has no
// guards, and a target whose sum isn't finite is done again with care.
#pragma once

#include <korral/core/detail/dual_trees/dual_walk.hpp>
#include <korral/core/detail/support/static_int.hpp>
#include <korral/particles/detail/fmm/trees.hpp>

namespace korral::particles::detail {

template <class T, class Pair>
struct SumNearField {
  TreePair<T> trees;
  Interactions const* lists;
  Packed<T, 4> const* far_fields;
  std::uint32_t const* order;
  Units<T> units;
  ForceProblem<T> problem;

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index c) const {
    CellLinks const leaf = trees.targets[c].links;
    if (leaf.child != 0) return;
    if (leaf.end - leaf.begin > trees.leaf_bodies) return sum_crowd(group, c, leaf);
    std::uint32_t first = leaf.begin;
    // Two vectors at a time share each source's load, and hide each other's latency.
    for (; first + Group::lanes < leaf.end; first += 2 * Group::lanes)
      sum_targets<2>(group, c, first, leaf.end);
    if (first < leaf.end) sum_targets<1>(group, c, first, leaf.end);
  }

  template <int Vectors, class Group>
  [[gnu::flatten]] KOKKOS_FUNCTION void sum_targets(Group const& group, Index c,
                                                    std::uint32_t first, std::uint32_t end) const {
    using Real = typename Group::Real;
    using Sum = typename Gravity<Pair::with_potential>::template Terms<Real>;
    constexpr int components = Pair::with_potential ? 4 : 3;
    int const count = static_cast<int>(end - first);
    Kokkos::Array<Real, 4> targets[Vectors];
    Sum sums[Vectors];
    auto const clear = [](Sum& sum) {
      repeat(StaticInt<components>{}, [&](int k) { sum[k] = T(0); });
    };
    repeat(StaticInt<Vectors>{}, [&](int v) {
      targets[v] = load_bodies(group, trees.target_bodies + first + v * Group::lanes,
                               count - v * Group::lanes);
      targets[v][3] = Max{}(trees.softening_squared, units.least_square);
      clear(sums[v]);
    });
    auto const pull = [&](int v, Packed<T, 4> const& body) {
      auto const& source = body.values;
      return Pair{}(targets[v], Kokkos::Array<Real, 4>{source[0], source[1], source[2], source[3]});
    };
    lists[c].near.for_each([&](Index s) {
      CellLinks const leaf = trees.sources[s].links;
      // A sum for each leaf keeps the rounding errors of a long list small.
      Sum parts[Vectors];
      repeat(StaticInt<Vectors>{}, [&](int v) { clear(parts[v]); });
      if (leaf.end - leaf.begin > trees.leaf_bodies) {
        repeat(StaticInt<Vectors>{}, [&](int v) { parts[v] = pull(v, as_one_body(s)); });
      } else if (trees.at_sources && s == c) {
        Real const lanes = group.make([](int lane) { return static_cast<T>(lane); });
        for (auto j = leaf.begin; j < leaf.end; ++j) {
          repeat(StaticInt<Vectors>{}, [&](int v) {
            Real const off =
                lanes - Real(static_cast<T>(static_cast<int>(j - first) - v * Group::lanes));
            Sum const term = pull(v, trees.source_bodies[j]);
            repeat(StaticInt<components>{}, [&](int k) {
              parts[v][k] = parts[v][k] + select(Real(T(0)) < off * off, term[k], Real(T(0)));
            });
          });
        }
      } else {
        KORRAL_UNROLL(4)
        for (auto j = leaf.begin; j < leaf.end; ++j) {
          Packed<T, 4> const body = trees.source_bodies[j];
          repeat(StaticInt<Vectors>{}, [&](int v) { add_to(parts[v], pull(v, body)); });
        }
      }
      repeat(StaticInt<Vectors>{}, [&](int v) { add_to(sums[v], parts[v]); });
    });
    repeat(StaticInt<Vectors>{}, [&](int v) {
      for (int lane = group.thread(); lane < Group::lanes && v * Group::lanes + lane < count;
           lane += Group::threads) {
        Kokkos::Array<T, components> sum;
        repeat(StaticInt<components>{}, [&](int k) { sum[k] = group.in_lane(sums[v][k], lane); });
        std::uint32_t const i = first + v * Group::lanes + lane;
        FieldSum const far = widened(far_fields[i].values);
        FieldSum const all = far + widened(sum);
        problem.store(order[i],
                      all.is_finite() ? units.unscaled(all) : units.unscaled(far) + guarded(c, i));
      }
    });
  }

  KOKKOS_FUNCTION Packed<T, 4> as_one_body(Index crowd) const {
    SourceCell<T> const& cell = trees.sources[crowd];
    return {{cell.center.x, cell.center.y, cell.center.z, cell.mass}};
  }

  /// The near field of target i, in the caller's units, without its own leaf if that is a crowd.
  KOKKOS_FUNCTION FieldSum guarded(Index c, std::uint32_t i) const {
    auto const place = [&](Packed<T, 4> const& body) {
      return static_cast<Vector3<double>>(position_of(body)) / units.length;
    };
    GuardedSum sum{place(trees.target_bodies[i]), problem.options.softening};
    lists[c].near.for_each([&](Index s) {
      CellLinks const leaf = trees.sources[s].links;
      bool const is_crowd = leaf.end - leaf.begin > trees.leaf_bodies;
      for (auto j = leaf.begin; j < leaf.begin + trees.distinct_bodies(leaf); ++j) {
        Packed<T, 4> const body = is_crowd ? as_one_body(s) : trees.source_bodies[j];
        if (!trees.at_sources || j != i) sum.add(place(body), double{body.values[3]} / units.mass);
      }
    });
    return sum.field;
  }

  /// Bodies at one position differ only in the softened potential of their companions.
  template <class Group>
  KOKKOS_FUNCTION void sum_crowd(Group const& group, Index c, CellLinks const& leaf) const {
    FieldSum const shared =
        units.unscaled(widened(far_fields[leaf.begin].values)) + guarded(c, leaf.begin);
    for (auto i = leaf.begin + group.thread(); i < leaf.end; i += Group::threads) {
      FieldSum own = shared;
      if (trees.at_sources && problem.options.softening > 0) {
        own.potential += (double{trees.sources[c].mass} - trees.source_bodies[i].values[3]) /
                         units.mass / problem.options.softening;
      }
      problem.store(order[i], own);
    }
  }
};

}  // namespace korral::particles::detail
