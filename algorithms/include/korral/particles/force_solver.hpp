// Long-range forces from bodies that are kept: updated as they move, and evaluated at all of them,
// at some, or at other points.
#pragma once

#include <korral/core/detail/sequences/sequence_rules.hpp>
#include <korral/particles/force.hpp>

namespace korral::particles::detail {

template <class T>
struct CopyBody {
  Sources<T> from;
  Triples<T> positions;
  Strided<T> masses;
  Strided<T> softenings;

  KOKKOS_FUNCTION void operator()(Index i) const {
    positions.set(i, from.positions[i]);
    if (from.masses.size != 0) masses[i] = from.masses[i];
    if (from.softenings.size != 0) softenings[i] = from.softenings[i];
  }
};

/// A mark for each of `count` bodies. Fences `exec`.
template <class Exec, class Number>
KORRAL_HOLDS_LAMBDAS std::uint8_t const* mark_active(char const* function, Exec const& exec,
                                                     Strided<Number const> const& active,
                                                     Index count, Scratch<Exec>& scratch) {
  std::string const name = "korral::particles::solver::mark";
  auto* const marks = scratch.template take<std::uint8_t>(exec, count);
  korral::parallel_for(name, exec, 0, count, KOKKOS_LAMBDA(Index i) { marks[i] = 0; });
  Index const bad = korral::transform_reduce(
      name, exec, 0, active.size, active.size, Min{},
      KOKKOS_LAMBDA(Index k) {
        auto const i = static_cast<Index>(active[k]);
        if (i < 0 || i >= count) return k;
        marks[i] = 1;
        return active.size;
      },
      scratch);
  if (bad < active.size)
    fail(function, "active[", bad, "] is ", +read_back(name, exec, &active[bad]),
         ", but there are ", count, " bodies");
  return marks;
}

}  // namespace korral::particles::detail

namespace korral::particles {

/// A copy of some bodies, and their tree. The tree is built at the first evaluation, and after an
/// update it keeps its shape for as long as that is faster than building it again. Results are
/// those of `accelerations`, to within the method's error. Every call fences `exec`. Copies share
/// their state, which serves one host thread at a time, and must be gone before Kokkos::finalize.
template <class T, class Exec = DefaultExecutionSpace>
class ForceSolver {
  using System = detail::WholeSystem<Exec, T>;
  using Softenings = std::optional<detail::BodyNumbers<T, Exec>>;
  using Work = std::function<void(System const&)>;

 public:
  /// Masses may be charges, of either sign. `softenings` are as in `gravity`.
  template <class Positions, class Masses>
  ForceSolver(Exec const& exec, Positions const& positions, Masses const& masses,
              ForceOptions const& options = {}, Softenings const& softenings = {})
      : ForceSolver([](Work const& work) { work(System{}); }, exec, positions, masses, options,
                    softenings) {}

  Index size() const { return state_->bodies.masses.size; }

  /// Follows the same bodies to new positions, however far they went.
  template <class Positions>
  void update(Exec const& exec, Positions const& positions) {
    if constexpr (detail::accepts<detail::InputTriples<Exec, Positions>,
                                  detail::HasPrecisionOfForce<Positions, T>>) {
      state_->in_system([&](System const&) {
        copy_bodies(exec, {detail::triples<Exec>(name, "positions", positions).as_const(), {}});
      });
    }
  }

  /// And to new masses.
  template <class Positions, class Masses>
  void update(Exec const& exec, Positions const& positions, Masses const& masses) {
    if constexpr (takes<Positions, Masses>) {
      state_->in_system([&](System const&) {
        copy_bodies(exec, detail::checked_sources<Exec>(name, positions, masses));
      });
    }
  }

  /// At every body. `potentials` may be left out, here and below.
  template <class Accelerations, class... Potentials>
    requires(sizeof...(Potentials) <= 1)
  void accelerations(Exec const& exec, Accelerations const& result,
                     Potentials const&... potentials) {
    if constexpr (gives<Accelerations, Accelerations, Potentials...>) {
      state_->in_system(
          [&](System const& system) { solve(exec, system, at_bodies(), result, potentials...); });
    }
  }

  /// At the bodies whose indices `active` lists. The results have a row for every body, and the
  /// others' rows stay as they are.
  template <class Indices, class Accelerations, class... Potentials>
    requires(sizeof...(Potentials) <= 1)
  void accelerations_of(Exec const& exec, Indices const& active, Accelerations const& result,
                        Potentials const&... potentials) {
    if constexpr (detail::accepts<detail::InputArray<Exec, Indices>,
                                  detail::HoldsIntegers<Indices>> &&
                  gives<Accelerations, Accelerations, Potentials...>) {
      state_->in_system([&](System const& system) {
        detail::Scratch<Exec> scratch(state_->workspace);
        detail::ForceProblem<T> problem = at_bodies();
        problem.is_subset = true;
        problem.is_active = detail::mark_active(
            name, exec, detail::strided<Exec>(active).as_const(), size(), scratch);
        solve(exec, system, problem, result, potentials...);
      });
    }
  }

  /// At other points, which have no softening of their own.
  template <class Targets, class Accelerations, class... Potentials>
    requires(sizeof...(Potentials) <= 1)
  void accelerations_at(Exec const& exec, Targets const& targets, Accelerations const& result,
                        Potentials const&... potentials) {
    if constexpr (gives<Targets, Accelerations, Potentials...>) {
      state_->in_system([&](System const& system) {
        solve(exec, system,
              {state_->bodies,
               detail::triples<Exec>(name, "targets", targets).as_const(),
               false,
               {},
               state_->options},
              result, potentials...);
      });
    }
  }

  /// For korral::mpi. in_system(work) calls work(system).
  template <class... Arguments>
  static ForceSolver impl_in(std::function<void(Work const&)> const& in_system,
                             Arguments const&... arguments) {
    return ForceSolver(in_system, arguments...);
  }

 private:
  static constexpr char const* name = "korral::particles::ForceSolver";

  template <class Positions, class Masses>
  static constexpr bool takes = detail::accepts<detail::InputBodies<Exec, Positions, Masses>,
                                                detail::HasPrecisionOfForce<Positions, T>>;
  template <class Targets, class Accelerations, class... Potentials>
  static constexpr bool gives =
      detail::accepts<detail::ForceArrays<Exec, Targets, detail::BodyNumbers<T, Exec>, Targets,
                                          Accelerations, Potentials...>>;

  struct State {
    std::function<void(Work const&)> in_system;
    ForceOptions options;
    Kokkos::View<T* [5], Kokkos::LayoutLeft, typename Exec::memory_space> columns;
    detail::Sources<T> bodies;
    detail::KeptTree<Exec, T> tree;
    Workspace<Exec> workspace;
  };

  template <class Positions, class Masses>
  ForceSolver(std::function<void(Work const&)> const& in_system, Exec const& exec,
              Positions const& positions, Masses const& masses, ForceOptions const& options,
              Softenings const& softenings) {
    state_->in_system = in_system;
    state_->options = options;
    if constexpr (takes<Positions, Masses>) {
      in_system([&](System const&) {
        detail::check_force_options(name, options);
        auto given = detail::checked_sources<Exec>(name, positions, masses);
        if (softenings) {
          detail::require_one_softening(name, options);
          given.softenings = detail::strided<Exec>(*softenings);
          detail::require_size(name, "softenings", given.softenings.size, given.masses.size);
        }
        state_->columns = detail::allocate<decltype(State::columns)>(
            "korral::particles::solver::bodies", exec, given.masses.size);
        state_->bodies = {{column(0).as_const(), column(1).as_const(), column(2).as_const()},
                          column(3).as_const(),
                          softenings ? column(4).as_const() : detail::Strided<T const>{}};
        copy_bodies(exec, given);
      });
    }
  }

  detail::Strided<T> column(Index c) const {
    auto const rows = static_cast<Index>(state_->columns.extent(0));
    return {state_->columns.data() + c * rows, rows};
  }

  /// Empty masses and softenings stay as they are.
  void copy_bodies(Exec const& exec, detail::Sources<T> const& given) {
    detail::require_size(name, "positions", given.positions.size(), size());
    detail::require_valid_bodies(name, "body", exec, given, {},
                                 detail::Scratch<Exec>(state_->workspace), true);
    state_->tree.bodies_moved();
    backend::for_each_index(
        "korral::particles::solver::copy", exec, size(),
        detail::CopyBody<T>{given, {column(0), column(1), column(2)}, column(3), column(4)});
    exec.fence(name);
  }

  detail::ForceProblem<T> at_bodies() const {
    return {state_->bodies, state_->bodies.positions, true, {}, state_->options};
  }

  template <class Accelerations, class... Potentials>
  void solve(Exec const& exec, System const& system, detail::ForceProblem<T> problem,
             Accelerations const& result, Potentials const&... potentials) {
    problem.fields = {detail::writable_triples<Exec>(name, "accelerations", result),
                      {detail::writable<Exec>(potentials)...}};
    detail::require_size(name, "accelerations", problem.fields.accelerations.size(),
                         problem.targets.size());
    if (sizeof...(potentials) != 0)
      detail::require_size(name, "potentials", problem.fields.potentials.size,
                           problem.targets.size());
    system.find_forces(exec, problem, &state_->tree, state_->workspace);
    exec.fence(name);
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

template <class Exec, class Positions, class Masses>
ForceSolver(Exec, Positions, Masses) -> ForceSolver<detail::ElementOf<Masses>, Exec>;
template <class Exec, class Positions, class Masses>
ForceSolver(Exec, Positions, Masses, ForceOptions) -> ForceSolver<detail::ElementOf<Masses>, Exec>;
template <class Exec, class Positions, class Masses, class Softenings>
ForceSolver(Exec, Positions, Masses, ForceOptions, Softenings)
    -> ForceSolver<detail::ElementOf<Masses>, Exec>;

}  // namespace korral::particles
