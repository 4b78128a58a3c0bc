// The ranks of a job. Every function of korral::mpi is collective, and fails on all ranks or none:
// each exchange opens with a vote, which a rank that has failed joins on its way out.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include <mpi.h>

#include <korral/core/error.hpp>
#include <korral/core/share.hpp>

namespace korral::detail {
class Messages;
}

namespace korral::mpi {

/// How arrays in an execution space's memory reach MPI.
enum class Buffers : std::uint8_t {
  detect,  ///< Directly, unless they are on a GPU and MPI doesn't say that it is GPU-aware.
  direct,
  staged,  ///< Through a copy in host memory.
};

struct CommunicatorOptions {
  Buffers buffers = Buffers::detect;
  /// In bytes. MPI counts in `int`, so longer messages go in pieces.
  Index longest_message = Index{1} << 30;
};

/// What one rank has sent. A collective operation counts as one message.
struct Traffic {
  Index bytes = 0;
  Index messages = 0;

  friend Traffic operator+(Traffic const& a, Traffic const& b) {
    return {a.bytes + b.bytes, a.messages + b.messages};
  }
};

/// What the other ranks throw when one fails, with the lowest failed rank's message.
class RankError : public Error {
 public:
  RankError(int failed_rank, char const* message)
      : Error(detail::concat("rank ", failed_rank, ": ", message)), rank(failed_rank) {}

  int rank;
};

/// A duplicate of the caller's communicator, so that Korral's messages never meet the caller's.
/// Copies share it. It serves one host thread at a time.
class Communicator {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): so that users can pass a plain MPI_Comm
  Communicator(MPI_Comm communicator, CommunicatorOptions const& options = {});

  int rank() const { return state_->rank; }
  int size() const { return state_->size; }
  Traffic traffic() const { return state_->traffic; }

  /// For generators, readers and writers. Call those within `together`.
  Share share() const;

  /// Returns work(), or throws on every rank if it throws on any. A rank that failed throws its own
  /// exception. `work` may make collective calls of Korral's, but none of MPI's.
  template <class Work>
  auto together(Work const& work) const {
    state_->failed_rank.reset();
    try {
      if constexpr (std::is_void_v<decltype(work())>) {
        work();
        agree();
      } else {
        auto result = work();
        agree();
        return result;
      }
    } catch (std::exception const& error) {
      if (!state_->failed_rank) vote(error.what());
      throw;
    } catch (...) {
      if (!state_->failed_rank) vote("it threw something that isn't a std::exception");
      throw;
    }
  }

  /// After an exception from `together`, the lowest rank that failed.
  std::optional<int> failed_rank() const { return state_->failed_rank; }

  /// Each rank's value, which must be plain bytes.
  template <class T>
  std::vector<T> gather(T const& value) const {
    std::vector<T> all(size(), value);
    gather_bytes(sizeof(T), all.data());
    return all;
  }

  /// In the order of the ranks, so that every rank gets the same bits.
  template <class T>
  T sum(T const& value) const {
    auto const all = gather(value);
    return std::accumulate(all.begin() + 1, all.end(), all[0]);
  }

  /// Where each rank's `count` items begin among all, and then their number.
  std::vector<Index> starts(Index count) const;

  /// All ranks' values, end to end.
  template <class T>
  std::vector<T> join(std::vector<T> const& values) const {
    auto const offsets = starts(std::ssize(values));
    std::vector<T> all(offsets.back());
    std::ranges::copy(values, all.begin() + offsets[rank()]);
    join_bytes(offsets, sizeof(T), all.data());
    return all;
  }

  /// These are for Korral's own use. The first gives the count that each rank has for this one.
  std::vector<Index> impl_swap_counts(std::vector<Index> counts) const;
  void impl_least_in_place(std::span<double> values) const;
  bool impl_stages(bool on_gpu) const;
  char* impl_staging(Index bytes) const;

 private:
  friend class detail::Messages;

  struct State {
    MPI_Comm handle = MPI_COMM_NULL;
    int rank = 0;
    int size = 1;
    CommunicatorOptions options;
    Traffic traffic;
    std::optional<int> failed_rank;
    std::vector<char> staging;
  };

  /// Throws if another rank has failed. Nothing may throw between this and the exchange.
  void agree() const;
  void vote(char const* failure) const;
  void start_collective(Index bytes) const;
  void gather_bytes(int bytes, void* all) const;
  void join_bytes(std::vector<Index> const& offsets, Index item_bytes, void* all) const;

  std::shared_ptr<State> state_;
};

}  // namespace korral::mpi
