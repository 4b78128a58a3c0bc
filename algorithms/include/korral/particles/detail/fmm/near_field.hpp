// Sums the pairs between a leaf's bodies, which lie in a group's lanes, and those of its near
// leaves (P2P), adds the far field, and stores the result. As in the direct sum, the loop has no
// guards, and a target whose sum isn't finite is done again with care.
#pragma once

#include <korral/core/detail/support/static_int.hpp>
#include <korral/particles/detail/fmm/tree_pair.hpp>

namespace korral::particles::detail {

template <class T, class Pair>
struct SumNearField {
  static constexpr bool has_splines = std::is_same_v<Pair, SplineGravity>;

  TreePair<T> trees;
  Interactions const* lists;
  Packed<T, 4> const* far_fields;
  std::uint32_t const* order;
  Units<T> units;
  ForceProblem<T> problem;

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index c) const {
    CellLinks const leaf = trees.targets[c].links;
    if (leaf.child != 0 || !trees.targets[c].is_wanted()) return;
    if (trees.is_crowd(leaf)) return sum_crowd(group, c, leaf);
    for (auto first = leaf.begin; first < leaf.end; first += 64) {
      Wanted wanted = wanted_from(group, first, static_cast<int>(Min{}(leaf.end - first, 64U)));
      // Two vectors at a time share each source's load, and hide each other's latency.
      for (; wanted.count - wanted.done > Group::lanes; wanted.done += 2 * Group::lanes)
        sum_targets<2>(group, c, wanted);
      if (wanted.done < wanted.count) sum_targets<1>(group, c, wanted);
    }
  }

  /// The active ones of up to 64 bodies from `first` on, so that only they take up lanes.
  struct Wanted {
    std::uint32_t first;
    int count;
    std::uint64_t bits = 0;  ///< 0 if they all are.
    int done = 0;

    /// How far from `first` the k-th that isn't done lies, or else the last.
    KOKKOS_FORCEINLINE_FUNCTION int offset(int k) const {
      int const place = Min{}(done + k, count - 1);
      if (bits == 0) return place;
      std::uint64_t rest = bits;
      repeat(place, [&](int) { rest &= rest - 1; });
      return Kokkos::Experimental::countr_zero_builtin(rest);
    }
  };

  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION Wanted wanted_from(Group const& group, std::uint32_t first,
                                                 int bodies) const {
    if (!problem.is_subset) return {first, bodies};
    std::uint64_t bits = 0;
    for (int k = 0; k < bodies; k += Group::threads) {
      int const own = k + group.thread();
      bits |= std::uint64_t{group.ballot(own < bodies && problem.wants(order[first + own]))} << k;
    }
    return {first, Kokkos::Experimental::popcount_builtin(bits), bits};
  }

  template <int Vectors, class Group>
  [[gnu::flatten]] KOKKOS_FUNCTION void sum_targets(Group const& group, Index c,
                                                    Wanted const& wanted) const {
    using Real = typename Group::Real;
    using Sum = typename Gravity<Pair::with_potential>::template Terms<Real>;
    constexpr int components = Pair::with_potential ? 4 : 3;
    constexpr int own_lanes = Group::lanes / Group::threads;
    std::uint32_t const first = wanted.first;
    std::int32_t offsets[Vectors][own_lanes] = {};
    auto const offset = [&](int v, int lane) { return offsets[v][own_lanes == 1 ? 0 : lane]; };
    Kokkos::Array<Real, 4> unshifted[Vectors];
    Sum sums[Vectors];
    auto const clear = [](Sum& sum) {
      repeat(StaticInt<components>{}, [&](int k) { sum[k] = T(0); });
    };
    repeat(StaticInt<Vectors>{}, [&](int v) {
      for (int k = 0; k < own_lanes; ++k)
        offsets[v][k] = wanted.offset(v * Group::lanes + k + group.thread());
      unshifted[v] = group.gather(trees.target_bodies[first].values.data(), 4, offsets[v]);
      unshifted[v][3] = Max{}(trees.softening_squared, units.least_square);
      if constexpr (has_splines) {
        unshifted[v][3] = group.make(
            [&](int lane) { return inverse_support_of_target(first + offset(v, lane)); });
      }
      clear(sums[v]);
    });
    lists[c].near.for_each([&](std::int32_t entry) {
      Index const s = trees.images.cell(entry);
      Vector3<T> const shift = trees.images.shift(trees.images.copy(entry));
      Kokkos::Array<Real, 4> targets[Vectors];
      repeat(StaticInt<Vectors>{}, [&](int v) {
        auto const& own = unshifted[v];
        targets[v] = {own[0] - Real(shift.x), own[1] - Real(shift.y), own[2] - Real(shift.z),
                      own[3]};
      });
      auto const pull = [&](int v, Packed<T, 4> const& body, std::uint32_t j) {
        return Pair{}(targets[v], as_source<Real>(body.values, j));
      };
      CellLinks const leaf = trees.sources[s].links;
      // A sum for each leaf keeps the rounding errors of a long list small.
      Sum parts[Vectors];
      repeat(StaticInt<Vectors>{}, [&](int v) { clear(parts[v]); });
      if (!has_splines && trees.is_crowd(leaf)) {
        repeat(StaticInt<Vectors>{},
               [&](int v) { parts[v] = pull(v, as_one_body(s), leaf.begin); });
      } else if (trees.holds_targets_in(trees.images.copy(entry)) && s == c) {
        Real own[Vectors];
        repeat(StaticInt<Vectors>{}, [&](int v) {
          own[v] = group.make([&](int lane) { return static_cast<T>(offset(v, lane)); });
        });
        for (auto j = leaf.begin; j < leaf.end; ++j) {
          repeat(StaticInt<Vectors>{}, [&](int v) {
            Real const off = own[v] - Real(static_cast<T>(static_cast<int>(j - first)));
            Sum const term = pull(v, trees.source_bodies[j], j);
            repeat(StaticInt<components>{}, [&](int k) {
              parts[v][k] = parts[v][k] + select(Real(T(0)) < off * off, term[k], Real(T(0)));
            });
          });
        }
      } else {
        KORRAL_UNROLL(4)
        for (auto j = leaf.begin; j < leaf.end; ++j) {
          Packed<T, 4> const body = trees.source_bodies[j];
          repeat(StaticInt<Vectors>{}, [&](int v) { add_to(parts[v], pull(v, body, j)); });
        }
      }
      repeat(StaticInt<Vectors>{}, [&](int v) { add_to(sums[v], parts[v]); });
    });
    repeat(StaticInt<Vectors>{}, [&](int v) {
      for (int lane = group.thread();
           lane < Group::lanes && wanted.done + v * Group::lanes + lane < wanted.count;
           lane += Group::threads) {
        Kokkos::Array<T, components> sum;
        repeat(StaticInt<components>{}, [&](int k) { sum[k] = group.in_lane(sums[v][k], lane); });
        std::uint32_t const i = first + offset(v, lane);
        FieldSum const far = widened(far_fields[i].values);
        FieldSum const all = far + widened(sum);
        problem.store(order[i],
                      all.is_finite() ? units.unscaled(all) : units.unscaled(far) + guarded(c, i));
      }
    });
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION auto as_source(Kokkos::Array<T, 4> const& body,
                                             [[maybe_unused]] std::uint32_t j) const {
    if constexpr (has_splines) {
      return Kokkos::Array<Real, 5>{body[0], body[1], body[2], body[3],
                                    trees.source_inverse_supports[j]};
    } else {
      return Kokkos::Array<Real, 4>{body[0], body[1], body[2], body[3]};
    }
  }

  KOKKOS_FUNCTION T inverse_support_of_target(std::uint32_t i) const {
    return trees.target_inverse_supports != nullptr ? trees.target_inverse_supports[i]
                                                    : inverse_support(T(0));
  }

  KOKKOS_FUNCTION Packed<T, 4> as_one_body(Index crowd) const {
    SourceCell<T> const& cell = trees.sources[crowd];
    return {{cell.center.x, cell.center.y, cell.center.z, cell.mass}};
  }

  /// The near field of target i, in the caller's units, without its own leaf if that is a crowd.
  KOKKOS_FUNCTION FieldSum guarded(Index c, std::uint32_t i) const {
    auto const place = [&](Vector3<T> const& scaled) {
      return static_cast<Vector3<double>>(scaled) / units.length;
    };
    GuardedSum sum{{}, problem.options.softening};
    lists[c].near.for_each([&](std::int32_t entry) {
      Index const s = trees.images.cell(entry);
      int const image = trees.images.copy(entry);
      sum.target = place(position_of(trees.target_bodies[i]) - trees.images.shift(image));
      CellLinks const leaf = trees.sources[s].links;
      for (auto j = leaf.begin; j < leaf.begin + trees.distinct_bodies(leaf); ++j) {
        if (trees.holds_targets_in(image) && j == i) continue;
        Packed<T, 4> const body = trees.is_crowd(leaf) ? as_one_body(s) : trees.source_bodies[j];
        double const support =
            has_splines
                ? 1 / double{Min{}(inverse_support_of_target(i), trees.source_inverse_supports[j])}
                : 0;
        sum.add(place(position_of(body)), double{body.values[3]} / units.mass,
                support / units.length);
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
