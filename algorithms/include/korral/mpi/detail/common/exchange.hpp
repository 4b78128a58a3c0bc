// Messages of arrays in an execution space's memory.
#pragma once

#include <korral/core/workspace.hpp>
#include <korral/mpi/detail/common/messages.hpp>

namespace korral::detail {

template <class ToMemory, class FromMemory, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, Index bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(exec, Kokkos::View<char*, ToMemory>(static_cast<char*>(to), bytes),
                    Kokkos::View<char const*, FromMemory>(static_cast<char const*>(from), bytes));
}

template <class Exec, class T>
void copy_values(Exec const& exec, T* to, T const* from, Index count) {
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(exec, to, from, count * Index{sizeof(T)});
}

/// These two fence `exec`.
template <class Exec, class T>
std::vector<T> download(Exec const& exec, T const* values, Index count) {
  std::vector<T> copy(count);
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, copy.data(), values,
                                                             count * Index{sizeof(T)});
  exec.fence("korral::mpi::download");
  return copy;
}

template <class Exec, class T>
T* upload(Exec const& exec, std::vector<T> const& values, Scratch<Exec>& scratch) {
  auto* const copy = scratch.template take<T>(exec, std::ssize(values));
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, copy, values.data(),
                                                             std::ssize(values) * Index{sizeof(T)});
  exec.fence("korral::mpi::upload");
  return copy;
}

/// One exchange in flight; a communicator has one at a time. Kernels that leave its buffers alone
/// may run meanwhile. Starting it fences `exec`.
template <class Exec>
class Exchange {
  using Memory = typename Exec::memory_space;

 public:
  Exchange(Exec const& exec, mpi::Communicator const& ranks, Post const& post)
      : exec_(exec), messages_(ranks, made_ready(ranks, post)) {}

  void finish() {
    messages_.wait();
    for (auto const& [staged, place] : arrivals_)
      copy_bytes<Memory, Kokkos::HostSpace>(exec_, place, staged.data, staged.bytes);
    if (!arrivals_.empty()) exec_.fence("korral::mpi::exchange::receive");
  }

 private:
  Post made_ready(mpi::Communicator const& ranks, Post post) {
    deliver_own(ranks.rank(), post);
    if (ranks.impl_stages(backend::is_gpu<Exec>)) stage(ranks, post);
    exec_.fence("korral::mpi::exchange::send");
    return post;
  }

  void deliver_own(int rank, Post& post) const {
    auto const from = std::ranges::find(post.sends, rank, &Message::rank);
    if (from == post.sends.end()) return;
    auto const to = std::ranges::find(post.receives, rank, &Message::rank);
    copy_values(exec_, to->data, from->data, from->bytes);
    post.sends.erase(from);
    post.receives.erase(to);
  }

  void stage(mpi::Communicator const& ranks, Post& post) {
    Index bytes = 0;
    for (auto const* const list : {&post.sends, &post.receives}) {
      for (Message const& message : *list) bytes += message.bytes;
    }
    char* room = ranks.impl_staging(bytes);
    for (Message& message : post.sends) {
      copy_bytes<Kokkos::HostSpace, Memory>(exec_, room, message.data, message.bytes);
      message.data = std::exchange(room, room + message.bytes);
    }
    for (Message& message : post.receives) {
      char* const place = std::exchange(message.data, room);
      room += message.bytes;
      arrivals_.emplace_back(message, place);
    }
  }

  Exec const& exec_;
  std::vector<std::pair<Message, char*>> arrivals_;
  Messages messages_;
};

template <class Exec, class T>
void all_to_all(Exec const& exec, mpi::Communicator const& ranks, Routing const& routing,
                T const* sent, T* received, Index width = 1) {
  Exchange<Exec>(exec, ranks, routing.post(sent, received, width * Index{sizeof(T)})).finish();
}

}  // namespace korral::detail
