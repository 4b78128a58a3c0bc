#include "common/kokkos_session.hpp"

#include <cstdlib>

#include <Kokkos_Core.hpp>

namespace korral::driver {

KokkosSession::KokkosSession(std::vector<std::string> const& arguments) {
  // Kokkos' advice on thread binding would otherwise come before every summary and error.
  setenv("KOKKOS_DISABLE_WARNINGS", "1", 0);
  std::vector<std::string> flags{"korral"};
  for (auto const& argument : arguments) {
    if (argument.starts_with("--kokkos-")) flags.push_back(argument);
  }
  std::vector<char*> pointers(flags.size() + 1);
  for (std::size_t k = 0; k < flags.size(); ++k) pointers[k] = flags[k].data();
  auto count = static_cast<int>(flags.size());
  Kokkos::initialize(count, pointers.data());
}

KokkosSession::~KokkosSession() { Kokkos::finalize(); }

}  // namespace korral::driver
