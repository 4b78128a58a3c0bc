// Names the hardware that an execution space runs on, for logs and benchmark reports.
#pragma once

#include <string>

#include <korral/core/backend/device_name.hpp>

namespace korral {

/// The model of the GPU or CPU that `exec` runs on, or "unknown".
template <class Exec>
std::string device_name(Exec const& exec) {
  return backend::device_name(exec);
}

}  // namespace korral
