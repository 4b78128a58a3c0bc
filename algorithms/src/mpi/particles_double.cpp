#include <korral/mpi/particles.hpp>

template class korral::mpi::detail::SystemOnRanks<korral::DefaultExecutionSpace, double>;
