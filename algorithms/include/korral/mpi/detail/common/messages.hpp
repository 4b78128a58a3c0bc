// Messages between ranks, as bytes that MPI can reach.
#pragma once

#include <korral/mpi/communicator.hpp>

namespace korral::detail {

struct Message {
  int rank;
  char* data;
  Index bytes;

  template <class T>
  static Message of(Index rank, T const* first, Index count) {
    return {static_cast<int>(rank), reinterpret_cast<char*>(const_cast<T*>(first)),
            count * Index{sizeof(T)}};
  }
};

struct Post {
  std::vector<Message> sends;
  std::vector<Message> receives;  ///< Those of one rank arrive in the order of its sends.
};

/// Messages in flight. Every rank starts some at once, if only none.
class Messages {
 public:
  Messages(mpi::Communicator const& ranks, Post const& post);
  Messages(Messages const&) = delete;
  Messages& operator=(Messages const&) = delete;
  /// It waits, so that an exception frees no buffer that MPI is using.
  ~Messages() { complete(); }

  void wait();

 private:
  int complete();

  std::vector<MPI_Request> requests_;
};

/// Where the items for each rank begin, and where those from each rank go. Both have a closing
/// entry.
struct Routing {
  std::vector<Index> out;
  std::vector<Index> in;

  Routing() = default;
  Routing(std::vector<Index> sent, std::vector<Index> received)
      : out(std::move(sent)), in(std::move(received)) {}
  /// Asks the other ranks what they send.
  Routing(mpi::Communicator const& ranks, std::vector<Index> sent);
  /// For items that keep their order, and go from one cut into ranks to another.
  Routing(int rank, std::vector<Index> const& from, std::vector<Index> const& to);

  Index sent() const { return out.back(); }
  Index received() const { return in.back(); }
  Routing reversed() const { return {in, out}; }

  Post post(void const* from, void* to, Index item_bytes) const;
};

/// The starts of `parts` even parts of `total` items, and then their end.
std::vector<Index> even_starts(Index total, Index parts);

template <class T>
std::vector<T> all_to_all(mpi::Communicator const& ranks, Routing const& routing,
                          std::vector<T> const& sent) {
  std::vector<T> received(routing.received());
  Messages(ranks, routing.post(sent.data(), received.data(), sizeof(T))).wait();
  return received;
}

}  // namespace korral::detail
