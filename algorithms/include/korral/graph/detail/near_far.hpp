// Near-far shortest paths. Vertices nearer than a limit are relaxed until none improves; the others
// wait in a far pile. The limit then moves on by Δ, and the pile is split again. Δ starts small
// enough that few vertices are relaxed twice, and grows while splitting costs more than relaxing.
// Where lengths shrink, a band takes more and more hops and arcs; it is then given up for a
// narrower one.
// Davidson, Baxter, Garland and Owens, "Work-efficient parallel GPU methods for single-source
// shortest paths", 2014.
#pragma once

#include <korral/graph/detail/frontier_queues.hpp>

namespace korral::graph::detail {

template <class Distance>
KOKKOS_FUNCTION constexpr Distance no_path() {
  return Kokkos::Experimental::infinity_v<Distance>;
}

/// About how many arcs a path should have within a band. With more, vertices are relaxed many
/// times.
inline constexpr int band_hops = 32;

/// What workers did beyond a step's own frontier.
struct OwnHops {
  Index most = 0;
  Index vertices = 0;
};

template <class Distance>
struct Band {
  WorkCount near;
  OwnHops own_hops;
  Index far_added = 0;
  /// No far vertex is nearer. It is kept as a double's bits, for which a GPU has an atomic minimum.
  std::uint64_t far_bound = ~std::uint64_t{0};

  struct Plan {
    Distance limit = 0;
    double delta = 0;
    double least_delta = 0;  ///< Only too many hops make a band narrower than this.
    Index far_kept = 0;
    Index last_split = 0;  ///< The size of the pile when it was last split.
    Index arcs = 0;        ///< Relaxed since the limit last moved.
    Index steps = 0;       ///< Likewise, as are the hops.
    Index hops = 0;
    int near_side = 0;
    int far_side = 0;
    /// Until a band is given up the limit only rises, so a distance tells who is in the pile. From
    /// then on a bitmap does, which costs an atomic each way.
    bool marks_pile = false;
  } plan;

  KOKKOS_FUNCTION Index far() const { return plan.far_kept + far_added; }
};

template <class Vertex, class Weight, class Distance>
struct RelaxArc {
  Vertex const* neighbors;
  Strided<Weight const> weights;
  Strided<Distance> distances;
  Bitmap near;
  Bitmap far;  ///< Without words, unless the pile is marked.
  Distance limit;
  Distance* far_bound;  ///< This thread's own.
  int most_hops;
  OwnHops* own_hops;

  KOKKOS_FORCEINLINE_FUNCTION bool admits(Vertex u) const {
    return near.claim(static_cast<Index>(u));
  }

  KOKKOS_FORCEINLINE_FUNCTION void count_hops(Index hops, Index vertices) const {
    Kokkos::atomic_max(&own_hops->most, hops);
    Kokkos::atomic_add(&own_hops->vertices, vertices);
  }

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
    if (distance < limit) return Destination::frontier;
    *far_bound = Min{}(*far_bound, distance);
    bool const is_new =
        far.words == nullptr ? before == no_path<Distance>() : far.seems_absent(u) && far.claim(u);
    return is_new ? Destination::deferred : Destination::none;
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit_urgently(Vertex v, Index arc, Vertex& found) const {
    return visit(v, arc, found);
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
  Bitmap in_pile;
  Index min_arcs_per_step;
  Index degree;  ///< The graph's mean, rounded up.
  double narrowest;
  int width;  ///< Bands may have this many times `band_hops`.

  /// Once a band has been given up, lengths are uneven, and wide bands waste more than they save.
  KOKKOS_FUNCTION int wanted_hops(Plan const& plan) const {
    return plan.marks_pile ? band_hops : width * band_hops;
  }

  /// Only short rows give a worker so few vertices that it should go on with them itself.
  KOKKOS_FUNCTION int most_hops(Plan const& plan) const {
    return degree <= 16 ? wanted_hops(plan) : 0;
  }

  /// What a band costs whatever it relaxes, in arcs: its split, and its steps' barriers.
  KOKKOS_FUNCTION Index overhead(State const& band) const {
    return 2 * band.far() + band.plan.steps * min_arcs_per_step;
  }

  /// The waste grows with the volume that a band covers, so hops alone notice it late.
  KOKKOS_FUNCTION bool is_too_wide(State const& band) const {
    Plan const& plan = band.plan;
    return (plan.hops > 4 * Index{wanted_hops(plan)} && plan.arcs > band.far()) ||
           (plan.hops > band_hops && plan.arcs > 4 * overhead(band));
  }

  KOKKOS_FUNCTION bool stops_at(State const& band) const {
    return band.near.segments == 0 && band.far() == 0;
  }

  KOKKOS_FUNCTION Index work(State const& band) const {
    return band.near.segments == 0 ? band.far()
                                   : band.near.items * (most_hops(band.plan) > 0 ? 4 : 1);
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker, State now, State& next) const {
    now.plan.hops += now.own_hops.most;
    now.plan.arcs += now.own_hops.vertices * degree;
    Distance far_bound = no_path<Distance>();
    if (now.near.segments == 0) {
      split(worker, now, next, far_bound);
    } else {
      empty_near(worker, now, next, far_bound);
    }
    if (far_bound == no_path<Distance>()) return;
    auto const bits = Kokkos::bit_cast<std::uint64_t>(static_cast<double>(far_bound));
    if (bits < backend::load_relaxed(&next.far_bound)) Kokkos::atomic_min(&next.far_bound, bits);
  }

  KOKKOS_FUNCTION Queues<Vertex, Offset> outputs(Plan const& plan, State& next) const {
    return {queues.list(plan.near_side, &next.near),
            {far_piles + plan.far_side * queues.vertices + plan.far_kept, &next.far_added}};
  }

  /// Relaxes the near vertices' arcs or, if the band is too wide, puts them back in the pile.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void empty_near(Worker const& worker, State const& now, State& next,
                                              Distance& far_bound) const {
    bool const gives_up = is_too_wide(now);
    Plan plan = now.plan;
    plan.far_kept = now.far();
    if (gives_up && !plan.marks_pile) return mark_pile(worker, now, plan, next);
    plan.arcs += now.near.items;
    plan.steps = gives_up ? 0 : plan.steps + 1;
    plan.hops += 1;
    plan.near_side = 1 - plan.near_side;
    if (gives_up) plan.delta = Max{}(plan.delta / 8, narrowest);
    if (worker.is_leader()) {
      next.plan = plan;
      Kokkos::atomic_min(&next.far_bound, now.far_bound);
    }
    auto const near = queues.list(now.plan.near_side);
    queues.clear_members(worker, now.plan.near_side, now.near.segments);
    if (gives_up) {
      worker.filter(
          now.near.segments,
          [&](Index i, Vertex& found) {
            found = near.entries[i];
            far_bound = Min{}(far_bound, distances[static_cast<Index>(found)]);
            return in_pile.claim(static_cast<Index>(found)) ? Destination::deferred
                                                            : Destination::none;
          },
          outputs(plan, next));
    } else {
      worker.expand(near, now.near,
                    RelaxArc<Vertex, Weight, Distance>{
                        queues.out.neighbors, weights, distances, queues.members(plan.near_side),
                        plan.marks_pile ? in_pile : Bitmap{}, plan.limit, &far_bound,
                        most_hops(plan), &next.own_hops},
                    outputs(plan, next));
    }
  }

  /// Leaves the near vertices for the next step.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void mark_pile(Worker const& worker, State const& now, Plan plan,
                                             State& next) const {
    Vertex const* const pile = far_piles + plan.far_side * queues.vertices;
    worker.for_each(now.far(), [&](Index i) { in_pile.claim(static_cast<Index>(pile[i])); });
    if (!worker.is_leader()) return;
    plan.marks_pile = true;
    next.plan = plan;
    next.near = now.near;
    next.far_bound = now.far_bound;
  }

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void split(Worker const& worker, State const& now, State& next,
                                         Distance& far_bound) const {
    auto const nearest = static_cast<Distance>(Kokkos::bit_cast<double>(now.far_bound));
    Plan plan;
    plan.delta =
        Max{}(next_delta(now), double{nearest * Kokkos::Experimental::epsilon_v<Distance>});
    plan.least_delta = Min{}(now.plan.least_delta, plan.delta);
    plan.marks_pile = now.plan.marks_pile;
    plan.last_split = now.far();
    plan.near_side = now.plan.near_side;
    plan.far_side = 1 - now.plan.far_side;
    plan.limit = Max{}(static_cast<Distance>(nearest + plan.delta),
                       Kokkos::nextafter(nearest, no_path<Distance>()));
    if (worker.is_leader()) next.plan = plan;
    // A large pile is found faster among all the distances, and then comes out in order.
    bool const is_large = now.far() > queues.vertices / 16;
    worker.filter(
        is_large ? queues.vertices : now.far(),
        [is_large, pile = far_piles + now.plan.far_side * queues.vertices, known = distances,
         members = in_pile, is_marked = plan.marks_pile, settled = Min{}(now.plan.limit, nearest),
         limit = plan.limit, &far_bound](Index i, Vertex& found) {
          found = is_large ? static_cast<Vertex>(i) : pile[i];
          auto const v = static_cast<Index>(found);
          Distance const distance = known[v];
          auto const waits = static_cast<int>(distance >= settled) &
                             static_cast<int>(is_marked ? !members.seems_absent(v)
                                                        : distance < no_path<Distance>());
          auto const is_far = static_cast<int>(distance >= limit);
          far_bound = Min{}(far_bound, (waits & is_far) != 0 ? distance : no_path<Distance>());
          if (is_marked && (waits & ~is_far) != 0) members.remove(v);
          return static_cast<Destination>(waits << is_far);  // A branch would be mispredicted.
        },
        outputs(plan, next));
  }

  KOKKOS_FUNCTION double next_delta(State const& now) const {
    Plan const& last = now.plan;
    if (last.steps == 0) return last.delta;
    if (last.hops > 2 * Index{wanted_hops(last)} && last.arcs > 2 * now.far())
      return Max{}(last.delta / 2, narrowest);
    Index const idle = last.steps * min_arcs_per_step;
    // A pile that grows fast is the start of an explosion, which a wide band would swallow whole.
    if (now.far() > 2 * last.last_split || last.arcs > 2 * overhead(now)) {
      return Max{}(last.delta / 2, last.least_delta);
    }
    // Steps too thin to fill the machine widen the band only so far: what follows may be dense.
    bool const widen = last.arcs < now.far() || (last.arcs < idle && last.hops < wanted_hops(last));
    return widen ? 2 * last.delta : last.delta;
  }
};

}  // namespace korral::graph::detail
