#include <korral/core/detail/support/host_tasks.hpp>

#include <exception>
#include <vector>

#include <korral/core/backend/launch.hpp>

namespace korral::detail {

Index host_threads() {
  return Kokkos::is_initialized() ? Kokkos::DefaultHostExecutionSpace{}.concurrency() : 1;
}

void run_host_tasks(std::string const& label, Index count, std::function<void(Index)> const& task) {
  if (count == 1 || host_threads() == 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  Kokkos::DefaultHostExecutionSpace const exec;
  std::vector<std::exception_ptr> errors(count);
  backend::for_each_chunk(label, exec, count, [&](Index i) {
    try {
      task(i);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  });
  exec.fence(label);
  for (auto const& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace korral::detail
