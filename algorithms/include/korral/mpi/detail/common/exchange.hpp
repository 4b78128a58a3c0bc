// Exchanges arrays in an execution space's memory between ranks, through host buffers where MPI
// can't read the GPU's.
//
// The exchanges of one step, such as a BFS level or a trip round the ring, share one error check.
// So that no rank waits for ever, a rank that fails within the step still takes part in its
// remaining exchanges, and throws after the last.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include <korral/core/detail/support/copies.hpp>
#include <korral/mpi/detail/common/messages.hpp>

namespace korral::mpi::detail {

/// From an error check until the step's last `finish`, all work that may throw must go through
/// `compute`. After that, call `throw_if_failed`. A communicator has one exchange in flight at a
/// time.
template <class Exec>
class Exchanges {
  using Memory = typename Exec::memory_space;

 public:
  /// Allocates all that the exchanges need. Each moves up to `most_bytes`, sent and received
  /// together, in up to two messages each way for each rank.
  Exchanges(Exec const& exec, Communicator const& ranks, Index most_bytes)
      : exec_(exec),
        ranks_(ranks),
        counts_(ranks.size()),
        messages_(ranks, 4 * Index{ranks.size()}, most_bytes) {
    for (auto* const messages : {&list.sends, &list.receives})
      messages->reserve(2 * counts_.size());
    destinations_.reserve(2 * counts_.size());
    if (stages()) ranks.impl_staging(most_bytes);
  }

  /// The messages of the next exchange.
  MessageList list;

  /// Calls work(), unless this rank has failed, and keeps any exception for later.
  template <class Work>
  void compute(Work const& work) {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void throw_if_failed() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  /// Fills `routing.in` from the other ranks' `out`. A rank that has failed sends nothing.
  void swap_counts(Routing& routing) {
    if (failure_) std::ranges::fill(routing.out, 0);
    for (int r = 0; r < ranks_.size(); ++r) counts_[r] = routing.out[r + 1] - routing.out[r];
    ranks_.impl_swap_counts_unchecked(counts_.data(), routing.in.data() + 1);
    std::partial_sum(routing.in.begin(), routing.in.end(), routing.in.begin());
  }

  /// Fences `exec`. Kernels that leave the buffers alone may run until `finish`.
  void start() {
    prepare();
    messages_.start(list);
  }

  /// The same, with an error check first.
  void check_and_start() {
    prepare();
    throw_if_failed();
    ranks_.impl_check();
    messages_.start(list);
  }

  void finish() {
    messages_.wait();
    compute([&] {
      for (std::size_t k = 0; k < destinations_.size(); ++k)
        copy_bytes<Memory, Kokkos::HostSpace>(exec_, destinations_[k], list.receives[k].data,
                                              list.receives[k].bytes);
      if (!destinations_.empty()) exec_.fence("korral::mpi::exchange::receive");
    });
    destinations_.clear();
    list.sends.clear();
    list.receives.clear();
  }

 private:
  bool stages() const { return ranks_.impl_stages(backend::Traits<Exec>::is_gpu); }

  void prepare() {
    copy_own_message();
    if (stages()) stage_on_host();
    compute([&] { exec_.fence("korral::mpi::exchange::send"); });
  }

  void copy_own_message() {
    auto const from = std::ranges::find(list.sends, ranks_.rank(), &Message::rank);
    if (from == list.sends.end()) return;
    auto const to = std::ranges::find(list.receives, ranks_.rank(), &Message::rank);
    compute([&] { copy_values(exec_, to->data, from->data, from->bytes); });
    list.sends.erase(from);
    list.receives.erase(to);
  }

  void stage_on_host() {
    char* buffer = ranks_.impl_staging(list.bytes());
    for (Message& message : list.sends) {
      compute([&] {
        copy_bytes<Kokkos::HostSpace, Memory>(exec_, buffer, message.data, message.bytes);
      });
      message.data = std::exchange(buffer, buffer + message.bytes);
    }
    for (Message& message : list.receives) {
      destinations_.push_back(std::exchange(message.data, buffer));
      buffer += message.bytes;
    }
  }

  Exec const& exec_;
  Communicator const& ranks_;
  std::vector<Index> counts_;
  std::vector<char*> destinations_;  ///< Where each staged message belongs.
  std::exception_ptr failure_;
  Messages messages_;
};

/// One exchange with an error check of its own. meanwhile() runs under that check, while the
/// messages travel.
template <class Exec, class T>
void all_to_all(Exec const& exec, Communicator const& ranks, Routing const& routing, T const* sent,
                T* received, Index width = 1, std::function<void()> const& meanwhile = {}) {
  Index const item_bytes = width * Index{sizeof(T)};
  Index const own = routing.out[ranks.rank() + 1] - routing.out[ranks.rank()];
  Exchanges<Exec> exchange(exec, ranks,
                           (routing.sent() + routing.received() - 2 * own) * item_bytes);
  exchange.list.add(routing, sent, received, item_bytes);
  exchange.check_and_start();
  if (meanwhile) meanwhile();
  exchange.finish();
  exchange.throw_if_failed();
}

}  // namespace korral::mpi::detail
