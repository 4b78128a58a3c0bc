// A flag that kernels raise, and that the host can read while later kernels run. Waiting for the
// whole device, and then launching again, would leave a GPU idle for much of a short step.
#pragma once

#include <functional>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/backend/memory.hpp>

namespace korral::detail {

/// Whether work on so many items is worth launching before a flag is known, at the risk of wasting
/// it.
template <class Exec>
bool gains_by_running_ahead(Exec const& exec, Index items) {
  return !backend::Traits<Exec>::launches_synchronously && items <= exec.concurrency();
}

template <class Exec>
class HostFlag {
 public:
  /// Calls launch(address), whose kernels may store 1 there, and waits for those. Any that
  /// meanwhile() launches may still be running afterwards.
  template <class Launch>
  bool is_raised_by(std::string const& label, Exec const& exec, Launch const& launch,
                    std::function<void()> const& meanwhile = {}) {
    constexpr double longest_poll =
        1e-3;  // In seconds. A fence then reports any fault of the device.
    if (!std::exchange(is_idle_, false)) {
      raised_ = decltype(raised_)(Kokkos::view_alloc(exec, label));
      verdict_ = decltype(verdict_)(Kokkos::view_alloc(Kokkos::WithoutInitializing, label));
    }
    verdict_() = pending;
    launch(raised_.data());
    backend::for_each_index(label, exec, 1, Report{raised_.data(), verdict_.data()});
    auto const verdict = [&] { return backend::load_relaxed(verdict_.data()); };
    if (meanwhile) {
      meanwhile();
      for (Kokkos::Timer const timer; verdict() == pending && timer.seconds() < longest_poll;) {
      }
    }
    if (!meanwhile || verdict() == pending) exec.fence(label);
    is_idle_ = true;
    return verdict() != 0;
  }

  struct Report {
    int* raised;
    int* verdict;

    KOKKOS_FUNCTION void operator()(Index /*only*/) const {
      backend::store_relaxed(verdict, *raised);
      *raised = 0;
    }
  };

 private:
  static constexpr int pending = -1;

  bool is_idle_ = false;  ///< Not before the first use, nor after one that threw.
  Kokkos::View<int, typename Exec::memory_space> raised_;
  Kokkos::View<int, std::conditional_t<backend::Traits<Exec>::is_gpu, Kokkos::SharedHostPinnedSpace,
                                       Kokkos::HostSpace>>
      verdict_;
};

}  // namespace korral::detail
