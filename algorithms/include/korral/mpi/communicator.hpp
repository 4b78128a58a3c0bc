// The MPI ranks of a job, and how errors reach all of them. Every function of korral::mpi is
// collective, and fails on all ranks or none. Between exchanges the ranks check for errors with an
// all-reduce, which a rank that has failed joins as its exception leaves `together`.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include <mpi.h>

#include <korral/core/error.hpp>
#include <korral/core/share.hpp>
#include <korral/mpi/detail/namespace.hpp>

namespace korral::mpi::detail {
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

/// Values in the order of their ranks: rank r's are [starts[r], starts[r + 1]).
template <class T>
struct ByRank {
  std::vector<T> values;
  std::vector<Index> starts;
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
        impl_check();
      } else {
        auto result = work();
        impl_check();
        return result;
      }
    } catch (std::exception const& error) {
      if (!state_->failed_rank) report_failure(error.what());
      throw;
    } catch (...) {
      if (!state_->failed_rank) report_failure("it threw something that isn't a std::exception");
      throw;
    }
  }

  /// After an exception from `together`, the lowest rank that failed.
  std::optional<int> failed_rank() const { return state_->failed_rank; }

  /// Each rank's value, which must be plain bytes.
  template <class T>
  std::vector<T> gather(T const& value) const {
    std::vector<T> all(size(), value);
    impl_check();
    impl_gather_unchecked(sizeof(T), all.data());
    return all;
  }

  /// In the order of the ranks, so that every rank gets the same bits.
  template <class T>
  T sum(T const& value) const {
    if constexpr (std::is_same_v<T, Index>) {
      return impl_check(std::array<Index, 7>{value})[0];
    } else {
      auto const all = gather(value);
      return std::accumulate(all.begin() + 1, all.end(), all[0]);
    }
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

  /// Sends each rank its values, which must be plain bytes, and returns those that each sent here.
  template <class T>
  ByRank<T> all_to_all(ByRank<T> const& sent) const {
    ByRank<T> received{{}, starts_of_arrivals(sent.starts, std::ssize(sent.values))};
    received.values.resize(received.starts.back());
    all_to_all_bytes(sent.starts, sent.values.data(), received.starts, received.values.data(),
                     sizeof(T));
    return received;
  }

  // The rest is for Korral's own use.

  /// The error check: throws if another rank has failed. Its all-reduce also sums these counts.
  std::array<Index, 7> impl_check(std::array<Index, 7> const& counts = {}) const;
  /// Nothing may throw between the last error check and these two. A failed rank would skip them,
  /// and the others would wait for ever.
  void impl_gather_unchecked(int bytes, void* all) const;
  void impl_swap_counts_unchecked(Index const* sent, Index* received) const;
  /// Returns the count that each rank has for this one.
  std::vector<Index> impl_swap_counts(std::vector<Index> const& counts) const;
  void impl_all_reduce_min(std::span<double> values) const;
  bool impl_is(Communicator const& other) const { return state_ == other.state_; }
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

  void report_failure(char const* failure) const;
  std::array<Index, 7> all_reduce(std::array<Index, 7> const& counts, char const* failure) const;
  void count_collective(Index bytes) const;
  std::vector<Index> starts_of_arrivals(std::vector<Index> const& starts, Index values) const;
  void all_to_all_bytes(std::vector<Index> const& from_starts, void const* from,
                        std::vector<Index> const& to_starts, void* to, Index item_bytes) const;
  void join_bytes(std::vector<Index> const& offsets, Index item_bytes, void* all) const;

  std::shared_ptr<State> state_;
};

}  // namespace korral::mpi
