#include <korral/mpi/detail/common/messages.hpp>

#include "check.hpp"

namespace korral::mpi::detail {

Messages::Messages(Communicator const& ranks, Index most_messages, Index most_bytes)
    : ranks_(ranks) {
  requests_.reserve(most_messages + most_bytes / ranks.state_->options.longest_message);
}

void Messages::start(MessageList const& list) {
  auto& state = *ranks_.state_;
  Index const longest = state.options.longest_message;
  auto const for_each_piece = [&](std::vector<Message> const& messages, auto const& use) {
    for (Message const& message : messages) {
      for (Index done = 0; done < message.bytes; done += longest)
        use(message.data + done, static_cast<int>(std::min(longest, message.bytes - done)),
            message.rank);
    }
  };

  for_each_piece(list.receives, [&](char* data, int bytes, int from) {
    check_mpi(MPI_Irecv(data, bytes, MPI_BYTE, from, 0, state.handle, &requests_.emplace_back()));
  });
  for_each_piece(list.sends, [&](char* data, int bytes, int to) {
    check_mpi(MPI_Isend(data, bytes, MPI_BYTE, to, 0, state.handle, &requests_.emplace_back()));
    if (to != state.rank) state.traffic = state.traffic + mpi::Traffic{bytes, 1};
  });
}

int Messages::complete() {
  int const status =
      MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
  return status;
}

void Messages::wait() { check_mpi(complete()); }

void exchange_on_host(Communicator const& ranks, MessageList const& list) {
  Messages messages(ranks, std::ssize(list.sends) + std::ssize(list.receives), list.bytes());
  ranks.impl_check();
  messages.start(list);
  messages.wait();
}

Routing::Routing(mpi::Communicator const& ranks, std::vector<Index> sent) : out(std::move(sent)) {
  std::vector<Index> counts(ranks.size());
  for (int r = 0; r < ranks.size(); ++r) counts[r] = out[r + 1] - out[r];
  in = ranks.impl_swap_counts(counts);
  in.push_back(0);
  std::exclusive_scan(in.begin(), in.end(), in.begin(), Index{0});
}

Routing::Routing(int rank, std::vector<Index> const& from, std::vector<Index> const& to) {
  for (std::size_t r = 0; r < from.size(); ++r) {
    out.push_back(std::clamp(to[r], from[rank], from[rank + 1]) - from[rank]);
    in.push_back(std::clamp(from[r], to[rank], to[rank + 1]) - to[rank]);
  }
}

void MessageList::add(Routing const& routing, void const* from, void* to, Index item_bytes) {
  auto const append = [&](std::vector<Message>& list, std::vector<Index> const& starts,
                          void const* first) {
    for (Index r = 0; r + 1 < std::ssize(starts); ++r) {
      if (starts[r + 1] == starts[r]) continue;
      list.push_back(Message::of(r, static_cast<char const*>(first) + starts[r] * item_bytes,
                                 (starts[r + 1] - starts[r]) * item_bytes));
    }
  };
  append(sends, routing.out, from);
  append(receives, routing.in, to);
}

Index MessageList::bytes() const {
  Index total = 0;
  for (Message const& message : sends) total += message.bytes;
  for (Message const& message : receives) total += message.bytes;
  return total;
}

std::vector<Index> even_starts(Index total, Index parts) {
  std::vector<Index> starts;
  for (Index part = 0; part <= parts; ++part) starts.push_back(Share{part, parts}.begin(total));
  return starts;
}

}  // namespace korral::mpi::detail
