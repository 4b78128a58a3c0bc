#include <korral/core/device.hpp>
#include <korral/core/lanes.hpp>

#include "common/jobs.hpp"
#include "common/text.hpp"

namespace korral::driver {

void describe_machine(Summary& summary) {
  DefaultExecutionSpace const exec;
  summary.add("backend", DefaultExecutionSpace::name());
  summary.add("threads", Index{exec.concurrency()});
  summary.add("device", device_name(exec));
  summary.add("simd_width", Index{simd_width<float>});
  summary.add("kokkos",
              concat(KOKKOS_VERSION_MAJOR, '.', KOKKOS_VERSION_MINOR, '.', KOKKOS_VERSION_PATCH));
  summary.add("korral", KORRAL_VERSION);
}

}  // namespace korral::driver
