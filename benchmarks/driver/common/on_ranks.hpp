// Lets one job run on a single node or across MPI ranks.
#pragma once

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/communicator.hpp>
#endif

#include "common/request.hpp"

namespace korral::driver {

/// Returns work(communicator) under MPI, and otherwise work(). korral::mpi's functions differ from
/// the plain ones only by that argument, so one unqualified call serves both.
template <class Work>
auto on_ranks([[maybe_unused]] Request const& request, Work const& work) {
#if defined(KORRAL_HAS_MPI)
  if (request.ranks != nullptr) return work(*request.ranks);
#endif
  return work();
}

}  // namespace korral::driver
