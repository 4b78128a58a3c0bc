// Near-far shortest paths. Vertices nearer than a limit are relaxed until none improves; the others
// wait in a far pile. The limit then moves on by Δ, and the pile is split again. Δ starts small
// enough that few vertices are relaxed twice, and grows while splitting costs more than relaxing.
// Davidson, Baxter, Garland and Owens, "Work-efficient parallel GPU methods for single-source
// shortest paths", 2014.
#pragma once

#include <korral/graph/detail/frontier_queues.hpp>

namespace korral::graph::detail {

template <class Distance>
KOKKOS_FUNCTION constexpr Distance no_path() {
  return Kokkos::Experimental::infinity_v<Distance>;
}

template <class Distance>
struct Band {
  WorkCount near;
  Index far_added = 0;
  /// No far vertex is nearer. It is kept as a double's bits, for which a GPU has an atomic minimum.
  std::uint64_t far_bound = ~std::uint64_t{0};

  struct Plan {
    Distance limit = 0;
    double delta = 0;
    Index far_kept = 0;
    Index last_split = 0;  ///< The size of the pile when it was last split.
    Index arcs = 0;        ///< Relaxed since the limit last moved.
    Index steps = 0;       ///< Likewise.
    int near_side = 0;
    int far_side = 0;
  } plan;

  KOKKOS_FUNCTION Index far() const { return plan.far_kept + far_added; }
};

template <class Vertex, class Weight, class Distance>
struct RelaxArc {
  Vertex const* neighbors;
  Strided<Weight const> weights;
  Strided<Distance> distances;
  Bitmap near;
  Distance limit;
  Distance* far_bound;  ///< This thread's own.

  KOKKOS_FORCEINLINE_FUNCTION Distance through(Vertex v, Index arc) const {
    return backend::load_cached(&distances[static_cast<Index>(v)]) +
           static_cast<Distance>(weights[arc]);
  }

  void prefetch(Vertex v, Index arc) const {
    backend::prefetch(&distances[static_cast<Index>(v)]);
    for (Index const ahead : {0, 16}) {
      backend::prefetch(neighbors + arc + ahead);
      backend::prefetch(weights.data + (arc + ahead) * weights.stride);
    }
  }
  void prefetch_test(Index arc) const {
    backend::prefetch(&weights[arc]);
    backend::prefetch(&distances[static_cast<Index>(neighbors[arc])]);
  }
  void prefetch_visit(Vertex /*v*/, Index /*arc*/) const {}

  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex v, Index arc) const {
    return through(v, arc) < backend::load_cached(&distances[static_cast<Index>(neighbors[arc])]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& found) const {
    found = neighbors[arc];
    auto const u = static_cast<Index>(found);
    Distance const distance = through(v, arc);
    Distance const before = backend::fetch_min_nonnegative(&distances[u], distance);
    if (!(distance < before)) return Destination::none;
    if (distance < limit) return enqueue_if(near.claim(u));
    *far_bound = Min{}(*far_bound, distance);
    // The limit only rises, so a far vertex that had a distance is in the pile already.
    return before == no_path<Distance>() ? Destination::deferred : Destination::none;
  }
};

template <class Vertex, class Offset, class Weight, class Distance>
struct NearFarStep {
  using State = Band<Distance>;
  using Plan = typename State::Plan;

  FrontierQueues<Vertex, Offset> queues;
  Strided<Weight const> weights;
  Strided<Distance> distances;
  Vertex* far_piles;
  double least_delta;
  Index min_arcs_per_step;

  KOKKOS_FUNCTION bool stops_at(State const& band) const {
    return band.near.segments == 0 && band.far() == 0;
  }

  Index work(State const& band) const {
    return band.near.segments > 0 ? band.near.items : band.far();
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, State const& now,
                                              State& next) const {
    Distance far_bound = no_path<Distance>();
    if (now.near.segments > 0) {
      relax(worker, now, next, far_bound);
    } else {
      split(worker, now, next, far_bound);
    }
    if (far_bound == no_path<Distance>()) return;
    auto const bits = Kokkos::bit_cast<std::uint64_t>(static_cast<double>(far_bound));
    if (bits < backend::load_relaxed(&next.far_bound)) Kokkos::atomic_min(&next.far_bound, bits);
  }

  KOKKOS_FUNCTION Queues<Vertex, Offset> outputs(Plan const& plan, State& next) const {
    return {queues.list(plan.near_side, &next.near),
            {far_piles + plan.far_side * queues.vertices + plan.far_kept, &next.far_added}};
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void relax(Worker const& worker, State const& now, State& next,
                                         Distance& far_bound) const {
    Plan plan = now.plan;
    plan.far_kept = now.far();
    plan.arcs += now.near.items;
    plan.steps += 1;
    plan.near_side = 1 - plan.near_side;
    if (worker.is_leader()) {
      next.plan = plan;
      Kokkos::atomic_min(&next.far_bound, now.far_bound);
    }
    queues.clear_members(worker, now.plan.near_side, now.near.segments);
    worker.expand(
        queues.list(now.plan.near_side), now.near,
        RelaxArc<Vertex, Weight, Distance>{queues.out.neighbors, weights, distances,
                                           queues.members(plan.near_side), plan.limit, &far_bound},
        outputs(plan, next));
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void split(Worker const& worker, State const& now, State& next,
                                         Distance& far_bound) const {
    Plan plan{.delta = next_delta(now),
              .last_split = now.far(),
              .near_side = now.plan.near_side,
              .far_side = 1 - now.plan.far_side};
    auto const nearest = static_cast<Distance>(Kokkos::bit_cast<double>(now.far_bound));
    plan.limit = Max{}(static_cast<Distance>(nearest + plan.delta),
                       Kokkos::nextafter(nearest, no_path<Distance>()));
    if (worker.is_leader()) next.plan = plan;
    // A large pile is found faster among all the distances, and then comes out in order.
    bool const is_large = now.far() > queues.vertices / 16;
    worker.filter(
        is_large ? queues.vertices : now.far(),
        [is_large, pile = far_piles + now.plan.far_side * queues.vertices, known = distances,
         settled = now.plan.limit, limit = plan.limit, &far_bound](Index i, Vertex& found) {
          found = is_large ? static_cast<Vertex>(i) : pile[i];
          Distance const distance = known[static_cast<Index>(found)];
          bool const is_far = distance >= limit;
          far_bound = Min{}(far_bound, is_far ? distance : no_path<Distance>());
          auto const waits = static_cast<int>(distance >= settled) &
                             static_cast<int>(distance < no_path<Distance>());
          return static_cast<Destination>(
              waits << static_cast<int>(is_far));  // A branch would be mispredicted.
        },
        outputs(plan, next));
  }

  KOKKOS_FUNCTION double next_delta(State const& now) const {
    Plan const& last = now.plan;
    if (last.steps == 0) return last.delta;
    Index const idle = last.steps * min_arcs_per_step;
    // A pile that grows fast is the start of an explosion, which a wide band would swallow whole.
    if (now.far() > 2 * last.last_split || last.arcs > 2 * (2 * now.far() + idle)) {
      return Max{}(last.delta / 2, least_delta);
    }
    // Steps too thin to fill the machine widen the band only so far: what follows may be dense.
    bool const widen = last.arcs < now.far() || (last.arcs < idle && last.delta < 64 * least_delta);
    return widen ? 2 * last.delta : last.delta;
  }
};

}  // namespace korral::graph::detail
