// Cuts space into a box for each rank, by recursive coordinate bisection of sample points.
// Berger and Bokhari, "A partitioning strategy for nonuniform problems on multiprocessors", 1987.
#pragma once

#include <array>
#include <vector>

#include <korral/mpi/detail/namespace.hpp>

namespace korral::mpi::detail {

/// The box of some consecutive ranks. In a list of these, the lower half's comes next, and all the
/// parts of a box of n ranks take 2n - 1 places.
struct DomainNode {
  double low[3];
  double high[3];
  int first_rank;
  int ranks;
  int axis = 0;  ///< Along which it is cut.
};

/// Every rank gets about as many samples. `box` has the periodic sides, and 0 for an open axis.
std::vector<DomainNode> bisect_space(std::vector<std::array<double, 3>> samples,
                                     std::array<double, 3> const& box, int ranks);

}  // namespace korral::mpi::detail
