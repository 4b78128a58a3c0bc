#include "support/conduct.hpp"

namespace korral::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

struct Record {
  std::uint32_t instance = 0;
  Fences allowed = Fences::own_instance;
  bool warm = false;
  int kernels = 0;
  int fences = 0;
  bool forbids_default_instance = false;
  std::uint64_t largest_allocation = 0;
  std::string faults;
};

Record& record() {
  static Record current;
  return current;
}

void check_label(char const* label) {
  if (!std::string_view(label).starts_with("korral::")) {
    record().faults += detail::concat("label ", label, "; ");
  }
}

void on_kernel(char const* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  ++record().kernels;
  check_label(label);
  if (instance != record().instance) record().faults += detail::concat(label, " ran elsewhere; ");
}

/// A vendor's kernels show as a region.
void on_region(char const* label) {
  ++record().kernels;
  check_label(label);
}

void on_fence(char const* label, std::uint32_t instance, std::uint64_t* /*id*/) {
  // Kokkos fences everything round each callback, for the tool's sake.
  if (std::string_view(label).ends_with("Profile Tool Fence")) return;
  ++record().fences;
  if (record().warm && (record().allowed == Fences::never || instance != record().instance)) {
    record().faults += detail::concat("fence ", label, "; ");
  }
}

void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, char const* label, void const* /*address*/,
                   std::uint64_t bytes) {
  if (bytes == 0) return;  // Kokkos reports one of no bytes with each GPU team launch.
  record().largest_allocation = std::max(record().largest_allocation, bytes);
  if (record().warm) record().faults += detail::concat("allocated ", label, "; ");
  // Kokkos allocates for itself the first time an instance runs a team kernel.
  if (!std::string_view(label).starts_with("Kokkos::")) check_label(label);
}

void watch(Exec const& exec, bool warm, std::function<void()> const& work) {
  record().instance = tools::device_id(exec);
  record().warm = warm;
  tools::EventSet const before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(on_kernel);
  tools::set_begin_parallel_scan_callback(on_kernel);
  tools::set_push_region_callback(on_region);
  tools::set_begin_fence_callback(on_fence);
  tools::set_allocate_data_callback(on_allocation);
  // Kokkos makes default instances of its own when it allocates, which a warm call doesn't.
  record().forbids_default_instance = warm;
  work();
  record().forbids_default_instance = false;
  tools::set_callbacks(before);
}

}  // namespace

#if defined(KORRAL_DEFAULT_CONSTRUCTOR)
// On OpenMP and Serial all instances have one id, so Kokkos Tools can't tell them apart. There, the
// linker sends each call of Exec's default constructor here instead: code can't run on the default
// instance without making one.
void construct_default_instance(Exec* exec) asm("__real_" KORRAL_DEFAULT_CONSTRUCTOR);
void watch_default_instance(Exec* exec) asm("__wrap_" KORRAL_DEFAULT_CONSTRUCTOR);

void watch_default_instance(Exec* exec) {
  if (record().forbids_default_instance) record().faults += "made a default instance; ";
  construct_default_instance(exec);
}
#endif

testing::AssertionResult behaves(Fences allowed, Work const& work) {
  Kokkos::fence();
  Exec const exec = Kokkos::Experimental::partition_space(Exec{}, std::vector<int>{1})[0];
  Workspace<Exec> workspace;
  record() = {};
  record().allowed = allowed;
  for (bool const warm : {false, true}) watch(exec, warm, [&] { work(exec, workspace); });
  exec.fence();
  if (record().kernels == 0) return testing::AssertionFailure() << "no kernel ran";
  if (!record().faults.empty()) return testing::AssertionFailure() << record().faults;
  return testing::AssertionSuccess();
}

int count_kernels(std::function<void()> const& work) {
  record() = {};
  watch(Exec{}, false, work);
  return record().kernels;
}

int count_fences(std::function<void()> const& work) {
  count_kernels(work);
  return record().fences;
}

std::uint64_t largest_allocation(std::function<void()> const& work) {
  count_kernels(work);
  return record().largest_allocation;
}

}  // namespace korral::test
