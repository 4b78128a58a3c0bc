// The pull of a periodic box's far images, for every method. The box's bodies are expanded in
// Chebyshev polynomials, a lattice sum turns those moments into a polynomial, and each target
// evaluates it. Taylor's series would hardly converge in the box's corners. All is in double. Fong
// and Darve, "The black-box fast multipole method", 2009.
#pragma once

#include <functional>

#include <korral/core/detail/support/copies.hpp>
#include <korral/core/detail/support/lane_group.hpp>
#include <korral/core/detail/support/static_int.hpp>
#include <korral/core/loops.hpp>
#include <korral/particles/detail/checks.hpp>
#include <korral/spatial/detail/index_state.hpp>

namespace korral::particles::detail {

inline constexpr int highest_box_degree = 19;

/// Each degree divides the error by about 5.
inline int box_degree_for(double tolerance) {
  return std::min(static_cast<int>(std::ceil(-std::log(tolerance) / std::log(5.0))) + 2,
                  highest_box_degree);
}

/// A degree is an int, or this one of the default tolerance, whose loops are unrolled.
using UsualBoxDegree = StaticInt<8>;

template <class Degree>
inline constexpr int most_box_terms = highest_box_degree + 1;
template <int N>
inline constexpr int most_box_terms<StaticInt<N>> = N + 1;

/// Calls run(degree). Unrolled terms stay in a GPU's registers.
template <class Exec, class Run>
void with_box_degree(int degree, Run const& run) {
  if constexpr (backend::Traits<Exec>::is_gpu) {
    if (degree == UsualBoxDegree{}) return run(UsualBoxDegree{});
  }
  run(degree);
}

/// Calls visit(c) for the terms T_a T_b T_c that are kept. They lie within a sphere, since a limit
/// on a + b + c converges half as fast. Trefethen, "Multivariate polynomial approximation in the
/// hypercube", 2017.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_line(int degree, int a, int b, Visit const& visit) {
  for (int c = 0, room = degree * degree - a * a - b * b; c * c <= room; ++c) visit(c);
}

template <int N, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_line(StaticInt<N> degree, int a, int b,
                                                  Visit const& visit) {
  repeat(degree + One{}, [&](int c) {
    if (a * a + b * b + c * c <= N * N) visit(c);
  });
}

template <class T>
BoxSides sides_of(ForceOptions const& options) {
  Vector3<T> const box = box_of<T>(options);
  return {box.x, box.y, box.z};
}

/// The lanes hold one coordinate of the points from `first` up to `end`, and then the last again,
/// as it runs from -1 to 1 across the box.
template <class Group, class T>
KOKKOS_FORCEINLINE_FUNCTION auto load_across_box(Group const& group, Strided<T const> const& axis,
                                                 double side, Index first, Index end) {
  using Real = typename Group::Real;
  Real const x =
      group.make([&](int lane) { return double{axis[Kokkos::min(first + lane, end - 1)]}; });
  return x * Real(2 / side) - Real(1.0);
}

/// `first` times T_0(x) to T_degree(x).
template <class Degree, class Real>
KOKKOS_FORCEINLINE_FUNCTION void chebyshev(Degree degree, Real const& first, Real const& x,
                                           Real* values) {
  values[0] = first;
  values[1] = first * x;
  repeat(degree - One{}, [&](int n) { values[n + 2] = (x + x) * values[n + 1] - values[n]; });
}

/// A group sums the moments of one power of x over one part of the bodies.
template <class T, class Degree>
struct SumBoxMoments {
  Sources<T> bodies;
  Vector3<double> box;
  Degree degree;
  Index parts;
  double* moments;  ///< For each part, as `sum_far_images` takes them.

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index item) const {
    using Real = typename Group::Real;
    constexpr int most = most_box_terms<Degree>;
    auto const n = degree + One{};
    Index const part = item / int{n};
    auto const a = static_cast<int>(item % int{n});
    Real sums[most][most];
    repeat(n, [&](int b) { repeat(n, [&](int c) { sums[b][c] = 0.0; }); });
    Index const end = part_begin(bodies.masses.size, parts, part + 1);
    for (Index first = part_begin(bodies.masses.size, parts, part); first < end;
         first += Group::lanes) {
      Real const mass = group.make(
          [&](int lane) { return first + lane < end ? double{bodies.masses[first + lane]} : 0; });
      Real y[most];
      Real z[most];
      chebyshev(degree, mass, load_across_box(group, bodies.positions.x, box.x, first, end), z);
      Real weight = mass;  // It is z[a], but that index would take z out of the registers.
      repeat(n, [&](int k) {
        if (k == a) weight = z[k];
      });
      chebyshev(degree, weight, load_across_box(group, bodies.positions.y, box.y, first, end), y);
      chebyshev(degree, Real(1.0), load_across_box(group, bodies.positions.z, box.z, first, end),
                z);
      repeat(n, [&](int b) {
        for_each_in_line(degree, a, b, [&](int c) { sums[b][c] = sums[b][c] + y[b] * z[c]; });
      });
    }
    repeat(n, [&](int b) {
      repeat(n, [&](int c) {
        double const sum = group.sum(sums[b][c]);
        if (group.thread() == 0) moments[(item * int{n} + b) * int{n} + c] = sum;
      });
    });
  }
};

template <class T, class Degree>
struct EvaluateFarImages {
  static constexpr Index tile = 128;

  ForceProblem<T> problem;
  Vector3<double> box;
  Degree degree;
  double const* coefficients;
  Kokkos::Array<T, 4>* results;

  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index t) const {
    using Real = typename Group::Real;
    Index const end = Kokkos::min((t + 1) * tile, problem.targets.size());
    for (Index first = t * tile; first < end; first += Group::lanes) {
      Real values[3][most_box_terms<Degree>];
      Real slopes[3][most_box_terms<Degree>];
      auto const tabulate = [&](int axis, Strided<T const> const& coordinates, double side) {
        Real const x = load_across_box(group, coordinates, side, first, end);
        Real* const slope = slopes[axis];
        chebyshev(degree, Real(1.0), x, values[axis]);
        slope[0] = 0.0;
        slope[1] = 1.0;
        repeat(degree - One{}, [&](int n) {
          slope[n + 2] = Real(2.0) * (values[axis][n + 1] + x * slope[n + 1]) - slope[n];
        });
      };
      tabulate(0, problem.targets.x, box.x);
      tabulate(1, problem.targets.y, box.y);
      tabulate(2, problem.targets.z, box.z);
      Real const zero(0.0);
      Kokkos::Array<Real, 4> sum{zero, zero, zero, zero};
      auto const n = degree + One{};
      repeat(n, [&](int a) {
        repeat(n, [&](int b) {
          if (a * a + b * b > int{degree} * int{degree}) return;
          double const* const line = coefficients + Index{a * int{n} + b} * int{n};
          Real value = zero;
          Real slope = zero;
          for_each_in_line(degree, a, b, [&](int c) {
            value = value + Real(line[c]) * values[2][c];
            slope = slope + Real(line[c]) * slopes[2][c];
          });
          Real const across = values[0][a] * values[1][b];
          add_to(sum, {slopes[0][a] * values[1][b] * value, values[0][a] * slopes[1][b] * value,
                       across * slope, across * value});
        });
      });
      for (int lane = group.thread(); lane < Group::lanes && first + lane < end;
           lane += Group::threads) {
        auto const part = [&](int k, double unit) {
          return static_cast<T>(problem.options.G * group.in_lane(sum[k], lane) / unit);
        };
        results[first + lane] = {part(0, box.x / 2), part(1, box.y / 2), part(2, box.z / 2),
                                 part(3, -1)};
      }
    }
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Triples<T const> wrapped_into_box(Exec const& exec,
                                                       Triples<T const> const& points,
                                                       ForceOptions const& options,
                                                       Scratch<Exec>& scratch) {
  Metric<T> const metric = spatial::detail::metric_of(box_of<T>(options), false);
  Triples<T> const inside = take_triples<T>(exec, points.size(), scratch);
  korral::parallel_for(
      "korral::particles::periodic::wrap", exec, 0, points.size(),
      KOKKOS_LAMBDA(Index i) { inside.set(i, spatial::detail::held(points[i], metric)); });
  return inside.as_const();
}

/// As `sum_far_images` takes them. Fences `exec`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::vector<double> box_moments(Exec const& exec, Sources<T> const& bodies,
                                                     Vector3<double> const& box, int degree,
                                                     Scratch<Exec> scratch) {
  std::string const name = "korral::particles::periodic::moments";
  Index const n = degree + 1;
  Index const size = n * n * n;
  Index const parts = std::min<Index>(bodies.masses.size / 1024 + 1, 512);
  auto* const sums = scratch.template take<double>(exec, parts * size);
  with_box_degree<Exec>(degree, [&]<class Degree>(Degree same) {
    for_each_lane_group<double>(name, exec, 0, parts * n,
                                SumBoxMoments<T, Degree>{bodies, box, same, parts, sums});
  });
  korral::parallel_for(
      name, exec, 0, size, KOKKOS_LAMBDA(Index k) {
        double sum = 0;
        for (Index part = 0; part < parts; ++part) sum += sums[part * size + k];
        sums[k] = sum;
      });
  return download(exec, sums, size);
}

/// Adds each of some numbers up over the ranks. It is empty on one.
using AddOverRanks = std::function<void(std::vector<double>&)>;

/// The same problem with its points inside the box, and the pull of the far images known to this
/// relative error. Fences `exec`.
template <class Exec, class T>
ForceProblem<T> with_far_images(Exec const& exec, ForceProblem<T> problem, double tolerance,
                                AddOverRanks const& add_over_ranks, Scratch<Exec>& scratch) {
  BoxSides const sides = sides_of<T>(problem.options);
  if (!std::ranges::all_of(sides, [](double side) { return std::isnormal(static_cast<T>(side)); }))
    fail("korral::particles::accelerations", "the box is beyond the range of the bodies' type");
  Vector3<double> const box{sides[0], sides[1], sides[2]};
  problem.sources.positions =
      wrapped_into_box(exec, problem.sources.positions, problem.options, scratch);
  problem.targets = problem.at_sources
                        ? problem.sources.positions
                        : wrapped_into_box(exec, problem.targets, problem.options, scratch);
  auto* const results = scratch.template take<Kokkos::Array<T, 4>>(exec, problem.targets.size());
  int const degree = box_degree_for(tolerance);
  auto moments = box_moments(exec, problem.sources, box, degree, scratch);
  if (add_over_ranks) add_over_ranks(moments);
  double const* const coefficients = upload(exec, sum_far_images(sides, degree, moments), scratch);
  with_box_degree<Exec>(degree, [&]<class Degree>(Degree same) {
    using Evaluate = EvaluateFarImages<T, Degree>;
    for_each_lane_group<double>("korral::particles::periodic::evaluate", exec, 0,
                                ceil_div(problem.targets.size(), Evaluate::tile),
                                Evaluate{problem, box, same, coefficients, results});
  });
  problem.known = results;
  return problem;
}

}  // namespace korral::particles::detail
