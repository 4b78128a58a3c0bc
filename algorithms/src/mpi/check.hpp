// Turns an MPI status into an exception.
#pragma once

#include <array>

#include <korral/mpi/communicator.hpp>

namespace korral::mpi::detail {

/// Under MPI's default error handler, a failure ends the job before it gets here.
inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail("korral::mpi", text.data());
}

}  // namespace korral::mpi::detail
