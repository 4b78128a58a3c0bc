// Point-to-point messages between ranks, as bytes that MPI can reach.
#pragma once

#include <utility>
#include <vector>

#include <korral/mpi/communicator.hpp>

namespace korral::mpi::detail {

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

/// The displacements of an all-to-all exchange, as in MPI_Alltoallv: where the items for each rank
/// begin, and where those from each rank go. Both end with the total.
struct Routing {
  std::vector<Index> out;
  std::vector<Index> in;

  Routing() = default;
  Routing(std::vector<Index> sent, std::vector<Index> received)
      : out(std::move(sent)), in(std::move(received)) {}
  /// Learns `in` from the other ranks. It is collective.
  Routing(Communicator const& ranks, std::vector<Index> sent);
  /// For items that keep their order, and move from one partition among the ranks to another.
  Routing(int rank, std::vector<Index> const& from, std::vector<Index> const& to);

  Index sent() const { return out.back(); }
  Index received() const { return in.back(); }
  Routing reversed() const { return {in, out}; }
};

struct MessageList {
  std::vector<Message> sends;
  std::vector<Message> receives;  ///< Those from one rank arrive in the order of its sends.

  /// Adds the messages of an all-to-all exchange.
  void add(Routing const& routing, void const* from, void* to, Index item_bytes);
  Index bytes() const;
};

/// Nonblocking sends and receives. Within the limits that it is given, it allocates nothing after
/// its construction.
class Messages {
 public:
  Messages(Communicator const& ranks, Index most_messages, Index most_bytes);
  Messages(Messages const&) = delete;
  Messages& operator=(Messages const&) = delete;
  /// It waits, so that an exception frees no buffer that MPI is using.
  ~Messages() { complete(); }

  /// Nothing may throw between the last error check and this.
  void start(MessageList const& list);
  void wait();

 private:
  int complete();

  Communicator const& ranks_;
  std::vector<MPI_Request> requests_;
};

/// Checks for errors, and then sends and receives the messages. Every rank must call it.
void exchange_on_host(Communicator const& ranks, MessageList const& list);

/// The starts of `parts` even parts of `total` items, and then their end.
std::vector<Index> even_starts(Index total, Index parts);

}  // namespace korral::mpi::detail
