// Block time steps. Each body divides `dt` by its own power of two, so that many are due at once,
// and only those are evaluated, against the others' predicted positions. All meet at each `dt`,
// which starts afresh from positions and velocities. Makino, "A modified Aarseth code for GRAPE and
// vector processors", 1991.
#pragma once

#include <korral/particles/detail/block_steps/small_steps.hpp>

namespace korral::particles::detail {

template <class Exec, class T>
class BlockSteps {
  using Column = BlockColumns;

 public:
  explicit BlockSteps(Run<Exec, T> const& run)
      : run_(run),
        count_(run.bodies.size()),
        softenings_(run.force.terms[0].softenings),
        metric_(spatial::detail::metric_of(box_of<T>(run.options.forces), false)),
        all_bodies_(run.system.total(static_cast<double>(count_))),
        evaluated_in_small_steps_(upload(run.exec, std::vector<Index>(1), run.scratch)) {
    if (softenings_.size != 0)
      require_size("korral::particles::gravity", "softenings", softenings_.size, count_);
    Index const rows = ceil_div(count_, most_lanes) * most_lanes;
    scheme_ =
        BlockScheme{{run.scratch.template take<double>(run.exec, Column::count * rows), rows},
                    run.options.integrator == Integrator::hermite4,
                    run.options.dt,
                    run.options.eta,
                    std::abs(run.options.forces.G) * run.system.total(own_mass()) / all_bodies_,
                    std::numeric_limits<T>::max()};
  }

  Index evaluations() const {
    Index const own = evaluated_ + read_back(label("count"), run_.exec, evaluated_in_small_steps_);
    return static_cast<Index>(
        std::ceil(run_.system.total(static_cast<double>(own)) / std::max(all_bodies_, 1.0)));
  }

  /// Takes the run from `step` steps to one more.
  void take_step(Index step) {
    // Leapfrog's last accelerations were found just as they would be now.
    bool const has_fields = std::exchange(has_begun_, true) && !scheme_.is_hermite;
    load(has_fields);
    if (!has_fields) evaluate(step, 0);
    for (;;) {
      BodyScore const next = run_.system.lowest(soonest());
      if (next.score < 0)
        throw BodyError(next.body, step + 1,
                        next.score == Column::collided ? collision_cause : non_finite_cause);
      if (next.score == Column::finished) break;
      evaluate(step, next.score);
    }
    store();
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS double own_mass() const {
    auto const masses = run_.bodies.masses;
    return korral::transform_reduce(
        label("mass"), run_.exec, 0, count_, KOKKOS_LAMBDA(Index i) { return double{masses[i]}; },
        run_.scratch);
  }

  KORRAL_HOLDS_LAMBDAS void load(bool has_fields) const {
    auto const bodies = run_.bodies;
    auto const softenings = softenings_;
    double const softening = run_.options.forces.softening;
    BlockScheme const scheme = scheme_;
    korral::parallel_for(
        label("load"), run_.exec, 0, scheme.bodies.rows, KOKKOS_LAMBDA(Index i) {
          BlockColumns const& columns = scheme.bodies;
          Vector3<double> const last =
              has_fields ? columns.get(Column::acceleration, i) : Vector3<double>{};
          for (int c = 0; c < Column::count; ++c) columns[c][i] = 0;
          if (i >= bodies.masses.size) {
            columns[Column::due][i] = Column::finished;
            return;
          }
          columns.set(Column::position, i, static_cast<Vector3<double>>(bodies.positions[i]));
          columns.set(Column::velocity, i, static_cast<Vector3<double>>(bodies.velocities[i]));
          columns[Column::mass][i] = bodies.masses[i];
          columns[Column::softening][i] = softenings.size != 0 ? softenings[i] : softening;
          columns[Column::inverse_support][i] = inverse_support(columns[Column::softening][i]);
          if (has_fields) scheme.begin(i, {last, {}, 0});
        });
  }

  /// Leapfrog has stored the positions already, to evaluate at them.
  KORRAL_HOLDS_LAMBDAS void store() const {
    auto const bodies = run_.bodies;
    BlockScheme const scheme = scheme_;
    korral::parallel_for(
        label("store"), run_.exec, 0, count_, KOKKOS_LAMBDA(Index i) {
          if (scheme.is_hermite)
            bodies.positions.set(i,
                                 static_cast<Vector3<T>>(scheme.bodies.get(Column::position, i)));
          bodies.velocities.set(i, static_cast<Vector3<T>>(scheme.bodies.get(Column::velocity, i)));
        });
    run_.exec.fence(label("store"));
  }

  KORRAL_HOLDS_LAMBDAS BodyScore soonest() const {
    double const* const due = scheme_.bodies[Column::due];
    return korral::transform_reduce(
        label("soonest"), run_.exec, 0, count_, BodyScore{Column::finished, 0}, Min{},
        KOKKOS_LAMBDA(Index i) { return BodyScore{due[i], i}; }, run_.scratch);
  }

  /// Ends the steps that are due `now`, and starts the next. If they are few, it goes on until many
  /// are due.
  KORRAL_HOLDS_LAMBDAS void evaluate(Index step, double now) {
    Scratch<Exec> scratch(run_.scratch);
    BlockScheme const scheme = scheme_;
    auto* const numbers = scratch.template take<Index>(run_.exec, count_);
    auto* const fields = scratch.template take<AccelerationAndJerk>(run_.exec, count_);
    TargetList const active{
        select_indices(
            label("select"), run_.exec, count_,
            KOKKOS_LAMBDA(Index i) { return scheme.bodies[Column::due][i] == now; },
            KOKKOS_LAMBDA(Index i, Index place) { numbers[place] = i; }, scratch),
        numbers};
    if (now > 0 && now < 1 && took_small_steps(active.count, scratch)) return;
    double const time =
        now == 1 ? run_.options.time_at(step + 1) : run_.options.time_at(step) + now * scheme.dt;
    if (scheme.is_hermite) {
      find_jerks(active, now, time, fields, scratch);
    } else {
      find_accelerations(step, active, now, time, fields, scratch);
    }
    korral::parallel_for(
        label("correct"), run_.exec, 0, active.count, KOKKOS_LAMBDA(Index k) {
          now == 0 ? scheme.begin(numbers[k], fields[k]) : scheme.correct(numbers[k], fields[k]);
        });
    evaluated_ += active.count;
  }

  KORRAL_HOLDS_LAMBDAS void find_jerks(TargetList const& active, double now, double time,
                                       AccelerationAndJerk* fields, Scratch<Exec> scratch) const {
    BlockScheme const scheme = scheme_;
    auto* const sources = scratch.template take<Phase>(run_.exec, count_);
    auto* const targets = scratch.template take<Phase>(run_.exec, count_);
    korral::parallel_for(
        label("predict"), run_.exec, 0, count_, KOKKOS_LAMBDA(Index i) {
          auto const next = scheme.predicted(now, i);
          sources[i] = {next.x, next.v, scheme.bodies[Column::mass][i]};
        });
    korral::parallel_for(
        label("predict"), run_.exec, 0, active.count,
        KOKKOS_LAMBDA(Index k) { targets[k] = sources[active[k]]; });
    run_.system.find_jerks(run_.exec, {active.count, targets, count_, sources, fields, false},
                           run_.options.forces, scratch);
    if (!run_.external) return;
    // The field's jerk is a difference over about the length of the steps that are due.
    double share = 1.0 / 64;
    while (std::fmod(now, share) != 0) share /= 2;
    add_external_jerks(run_.exec, active.count, targets, run_.external, time, share * scheme.dt,
                       fields, scratch);
  }

  KORRAL_HOLDS_LAMBDAS void find_accelerations(Index step, TargetList const& active, double now,
                                               double time, AccelerationAndJerk* fields,
                                               Scratch<Exec> scratch) {
    BlockScheme const scheme = scheme_;
    auto const positions = run_.bodies.positions;
    Metric<T> const metric = metric_;
    auto* const is_active = scratch.template take<std::uint8_t>(run_.exec, count_);
    BodyScore const lost = run_.system.lowest(korral::transform_reduce(
        label("predict"), run_.exec, 0, count_, BodyScore{0, 0}, Min{},
        KOKKOS_LAMBDA(Index i) {
          Vector3<double> const x = scheme.predicted(now, i).x;
          is_active[i] = scheme.bodies[Column::due][i] == now ? 1 : 0;
          if (is_active[i] != 0) scheme.bodies.set(Column::predicted_position, i, x);
          positions.set(i, spatial::detail::held(static_cast<Vector3<T>>(x), metric));
          return BodyScore{scheme.fits(x) ? 0.0 : -1.0, i};
        },
        scratch));
    if (lost.score < 0) throw BodyError(lost.body, step + 1, non_finite_cause);
    bool const is_subset = now != 0 && now != 1;
    is_subset ? tree_.bodies_moved() : tree_.forget();
    Triples<T> const pulls = take_triples<T>(run_.exec, count_, scratch);
    Sources<T> const sources{positions.as_const(), run_.bodies.masses, softenings_};
    run_.system.find_forces(run_.exec,
                            {sources,
                             sources.positions,
                             true,
                             {pulls, {}},
                             run_.options.forces,
                             {},
                             is_subset,
                             is_subset ? is_active : nullptr},
                            &tree_, scratch);
    Triples<T> const points = take_triples<T>(run_.exec, run_.external ? count_ : 0, scratch);
    Triples<T> const more = take_triples<T>(run_.exec, points.size(), scratch);
    if (run_.external) {
      korral::parallel_for(
          label("external"), run_.exec, 0, active.count,
          KOKKOS_LAMBDA(Index k) { points.set(k, positions[active[k]]); });
      Triples<T const> some = points.as_const();
      some.x.size = some.y.size = some.z.size = active.count;
      run_.external(run_.exec, some, time, more);
    }
    korral::parallel_for(
        label("gather"), run_.exec, 0, active.count, KOKKOS_LAMBDA(Index k) {
          Vector3<T> const pull = more.size() != 0 ? pulls[active[k]] + more[k] : pulls[active[k]];
          fields[k] = {static_cast<Vector3<double>>(pull), {}, 0};
        });
  }

 private:
  static std::string label(char const* phase) {
    return std::string("korral::particles::block_steps::") + phase;
  }

  /// A box's lattice sum, a field's time and other ranks all need the host at each step.
  bool took_small_steps(Index active, Scratch<Exec> scratch) const {
    ForceOptions const& forces = run_.options.forces;
    bool const fits_one_team = count_ <= 2048;
    int const limit = fits_one_team ? 32 : SmallSteps::most_active;
    if (active > limit || is_periodic(forces) || run_.external || !run_.system.is_all_here())
      return false;
    auto const steps = [&](int slices, int parts, int ways) {
      return SmallSteps{scheme_,
                        forces.G,
                        forces.softening,
                        softenings_.size != 0,
                        evaluated_in_small_steps_,
                        limit,
                        slices,
                        parts,
                        ways};
    };
    if (fits_one_team) {
      int const groups = groups_in_one_launch<Exec>;
      int const ways = std::min(groups, 2);  // For the two of a binary.
      run_chain_in_one_launch(label("small_steps"), run_.exec, steps(groups, groups / ways, ways),
                              scratch);
    } else {
      auto const parts = static_cast<int>(std::min<Index>(count_ / 256, 1024));
      run_chain_in_batches(label("small_steps"), run_.exec, steps(parts, parts, 4), scratch);
    }
    return true;
  }

  Run<Exec, T> run_;
  Index count_;
  Strided<T const> softenings_;
  Metric<T> metric_;
  double all_bodies_;
  Index* evaluated_in_small_steps_;
  BlockScheme scheme_{};
  KeptTree<Exec, T> tree_;
  bool has_begun_ = false;
  Index evaluated_ = 0;
};

}  // namespace korral::particles::detail
