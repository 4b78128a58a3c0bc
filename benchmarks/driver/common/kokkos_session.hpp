// Starts and ends Kokkos for the program.
#pragma once

#include <string>
#include <vector>

namespace korral::driver {

/// Keeps Kokkos initialised, with the `--kokkos-*` flags among `arguments`.
class KokkosSession {
 public:
  explicit KokkosSession(std::vector<std::string> const& arguments);
  KokkosSession(KokkosSession const&) = delete;
  KokkosSession& operator=(KokkosSession const&) = delete;
  ~KokkosSession();
};

}  // namespace korral::driver
