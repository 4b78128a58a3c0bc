#include <korral/mpi/detail/common/messages.hpp>

#include "check.hpp"

namespace korral::detail {

Messages::Messages(mpi::Communicator const& ranks, Post const& post) {
  auto& state = *ranks.state_;
  Index const longest = state.options.longest_message;
  auto const for_each_piece = [&](std::vector<Message> const& messages, auto const& use) {
    for (Message const& message : messages) {
      for (Index done = 0; done < message.bytes; done += longest)
        use(message.data + done, static_cast<int>(std::min(longest, message.bytes - done)),
            message.rank);
    }
  };
  auto const add_request = [&](char*, int, int) { requests_.push_back(MPI_REQUEST_NULL); };
  for_each_piece(post.receives, add_request);
  for_each_piece(post.sends, add_request);
  ranks.agree();
  MPI_Request* request = requests_.data();
  for_each_piece(post.receives, [&](char* data, int bytes, int from) {
    check_mpi(MPI_Irecv(data, bytes, MPI_BYTE, from, 0, state.handle, request++));
  });
  for_each_piece(post.sends, [&](char* data, int bytes, int to) {
    check_mpi(MPI_Isend(data, bytes, MPI_BYTE, to, 0, state.handle, request++));
    if (to != state.rank) state.traffic = state.traffic + mpi::Traffic{bytes, 1};
  });
}

int Messages::complete() {
  return MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
}

void Messages::wait() { check_mpi(complete()); }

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

Post Routing::post(void const* from, void* to, Index item_bytes) const {
  auto const messages = [&](std::vector<Index> const& starts, void const* first) {
    std::vector<Message> list;
    for (Index r = 0; r + 1 < std::ssize(starts); ++r) {
      if (starts[r + 1] == starts[r]) continue;
      list.push_back(Message::of(r, static_cast<char const*>(first) + starts[r] * item_bytes,
                                 (starts[r + 1] - starts[r]) * item_bytes));
    }
    return list;
  };
  return {messages(out, from), messages(in, to)};
}

std::vector<Index> even_starts(Index total, Index parts) {
  std::vector<Index> starts;
  for (Index part = 0; part <= parts; ++part) starts.push_back(Share{part, parts}.begin(total));
  return starts;
}

}  // namespace korral::detail
