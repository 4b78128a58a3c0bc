// The sum over a box's far images, without an FFT. 1/r is an integral over Gaussians exp(-t² r²),
// and a Gaussian's sum over the lattice is a product of one sum for each axis. So each node of a
// quadrature in t acts on the moments by three small matrices. The result is Ewald's sum for
// conducting boundaries, less the near images. Lengths are in units of the longest side.
#include <numbers>
#include <utility>

#include <korral/particles/detail/periodic/images.hpp>

namespace korral::particles::detail {
namespace {

using std::numbers::pi;
using Numbers = std::vector<double>;

/// Below this t the whole lattice's sum is the background, to rounding.
constexpr double smooth_t = 0.5;
/// Above this the far images add nothing.
constexpr double sharp_t = 6 / far_image_gap;

/// Calls visit(x, weight) for the nodes of Gauss-Legendre quadrature.
template <class Visit>
void integrate(int nodes, double from, double to, Visit const& visit) {
  for (int k = 0; k < nodes; ++k) {
    double x = std::cos(pi * (k + 0.75) / (nodes + 0.5));
    double slope = 0;
    for (int newton = 0; newton < 6; ++newton) {
      double below = 1;
      double value = x;
      for (int n = 2; n <= nodes; ++n)
        below = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * below) / n);
      slope = nodes * (x * value - below) / (x * x - 1);
      x -= value / slope;
    }
    visit(from + (to - from) * (x + 1) / 2, (to - from) / ((1 - x * x) * slope * slope));
  }
}

/// Applies an n × n matrix to the slowest index of `tensor`, which becomes the fastest. The matrix
/// is stored by columns.
Numbers apply_and_turn(std::size_t n, Numbers const& matrix, Numbers const& tensor) {
  std::size_t const rest = tensor.size() / n;
  Numbers turned(tensor.size());
  for (std::size_t l = 0; l < n; ++l) {
    for (std::size_t j = 0; j < rest; ++j) {
      double const factor = tensor[l * rest + j];
      if (factor == 0) continue;
      for (std::size_t k = 0; k < n; ++k) turned[j * n + k] += matrix[l * n + k] * factor;
    }
  }
  return turned;
}

/// The Chebyshev coefficients in x and y of Σ exp(-t² (x - y + i side)²), for |i| up to `reach`.
Numbers axis_matrix(std::size_t n, double side, double t, int reach) {
  auto const points = static_cast<double>(n);
  auto const angle = [&](std::size_t i) { return pi * (static_cast<double>(i) + 0.5) / points; };
  Numbers values(n * n);
  Numbers transform(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      transform[i * n + j] =
          (j == 0 ? 1 : 2) * std::cos(static_cast<double>(j) * angle(i)) / points;
      double const d = (std::cos(angle(i)) - std::cos(angle(j))) / 2;
      for (int image = -reach; image <= reach; ++image)
        values[i * n + j] += std::exp(-std::pow(t * side * (d + image), 2));
    }
  }
  return apply_and_turn(n, transform, apply_and_turn(n, transform, values));
}

struct Gaussian {
  double weight;
  std::array<Numbers, 3> matrices;
};

struct Lattice {
  BoxSides sides{};
  std::size_t n = 0;
  std::vector<Gaussian> gaussians = {};
};

Lattice build_lattice(BoxSides const& box, std::size_t n) {
  Lattice lattice{box, n};
  auto const add = [&](double t, double weight, bool is_near) {
    Gaussian gaussian{2 / std::sqrt(pi) * (is_near ? -weight : weight), {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double const side = box.at(axis) / std::ranges::max(box);
      int const near = near_image_reach(box, axis);
      int const all = std::max(near, static_cast<int>(6 / (t * side)) + 2);
      gaussian.matrices.at(axis) = axis_matrix(n, side, t, is_near ? near : all);
    }
    lattice.gaussians.push_back(std::move(gaussian));
  };
  int const nodes = static_cast<int>(n) + 15;
  integrate(nodes / 2, 0, smooth_t, [&](double t, double weight) { add(t, weight, true); });
  integrate(nodes, std::log(smooth_t), std::log(sharp_t), [&](double log_t, double weight) {
    double const t = std::exp(log_t);
    for (bool const is_near : {false, true}) add(t, weight * t, is_near);
  });
  return lattice;
}

}  // namespace

std::vector<double> sum_far_images(BoxSides const& box, int degree,
                                   std::vector<double> const& moments) {
  auto const n = static_cast<std::size_t>(degree) + 1;
  thread_local Lattice lattice;  // A run asks for the same one at every step.
  if (lattice.sides != box || lattice.n != n) lattice = build_lattice(box, n);
  double const unit = std::ranges::max(box);
  Numbers coefficients(moments.size());
  for (Gaussian const& gaussian : lattice.gaussians) {
    Numbers term = moments;
    for (Numbers const& matrix : gaussian.matrices) term = apply_and_turn(n, matrix, term);
    for (std::size_t k = 0; k < term.size(); ++k)
      coefficients[k] += gaussian.weight / unit * term[k];
  }
  double const volume = box[0] / unit * box[1] / unit * box[2] / unit;
  coefficients[0] -= moments[0] * pi / (volume * smooth_t * smooth_t) / unit;
  return coefficients;
}

}  // namespace korral::particles::detail
