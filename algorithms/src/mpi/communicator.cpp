#include <cstring>
#include <limits>

#include <korral/core/backend/gpu_aware_mpi.hpp>
#include <korral/mpi/detail/common/messages.hpp>

#include "check.hpp"

namespace korral::mpi {
namespace {

using detail::check_mpi;

constexpr char const* name = "korral::mpi::Communicator";
constexpr Index largest_count = std::numeric_limits<int>::max();

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void require_permitted_thread() {
  int level = 0;
  int is_main = 0;
  check_mpi(MPI_Query_thread(&level));
  check_mpi(MPI_Is_thread_main(&is_main));
  if (is_main == 0 && level < MPI_THREAD_SERIALIZED)
    detail::fail(name, "only the thread that started MPI may call it, below MPI_THREAD_SERIALIZED");
}

void collect(Communicator const& ranks, std::string_view bytes, Share::UseBytes const& use) {
  using detail::Message;
  auto const sizes = ranks.gather(std::ssize(bytes));
  if (ranks.rank() == 0) use(bytes);
  std::string piece;
  for (int from = 1; from < ranks.size(); ++from) {
    detail::Post post;
    if (ranks.rank() == from)
      post.sends = {Message::of(0, bytes.data(), static_cast<Index>(bytes.size()))};
    if (ranks.rank() == 0) {
      piece.resize(sizes[from]);
      post.receives = {Message::of(from, piece.data(), sizes[from])};
    }
    detail::Messages(ranks, post).wait();
    if (ranks.rank() == 0) use(piece);
  }
}

}  // namespace

Communicator::Communicator(MPI_Comm communicator, CommunicatorOptions const& options)
    : state_(new State, [](State* state) {
        if (state->handle != MPI_COMM_NULL && is_running()) MPI_Comm_free(&state->handle);
        delete state;
      }) {
  if (!is_running()) detail::fail(name, "MPI is not running; call MPI_Init first");
  require_permitted_thread();
  if (communicator == MPI_COMM_NULL) detail::fail(name, "the communicator is MPI_COMM_NULL");
  if (options.longest_message < 1 || options.longest_message > largest_count) {
    detail::fail(name, "longest_message is ", options.longest_message, ", outside [1, ",
                 largest_count, "]");
  }
  state_->options = options;
  check_mpi(MPI_Comm_dup(communicator, &state_->handle));
  check_mpi(MPI_Comm_rank(state_->handle, &state_->rank));
  check_mpi(MPI_Comm_size(state_->handle, &state_->size));
}

Share Communicator::share() const {
  return {rank(), size(), [ranks = *this](Index value) { return ranks.gather(value); },
          std::bind_front(collect, *this)};
}

std::vector<Index> Communicator::starts(Index count) const {
  auto offsets = gather(count);
  offsets.push_back(0);
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), Index{0});
  return offsets;
}

std::vector<Index> Communicator::impl_swap_counts(std::vector<Index> counts) const {
  start_collective(std::ssize(counts) * Index{sizeof(Index)});
  check_mpi(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, counts.data(), 1, MPI_INT64_T,
                         state_->handle));
  return counts;
}

void Communicator::impl_least_in_place(std::span<double> values) const {
  start_collective(static_cast<Index>(values.size_bytes()));
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                          MPI_MIN, state_->handle));
}

bool Communicator::impl_stages(bool on_gpu) const {
  Buffers const buffers = state_->options.buffers;
  return buffers == Buffers::staged ||
         (buffers == Buffers::detect && on_gpu && !backend::is_mpi_gpu_aware());
}

char* Communicator::impl_staging(Index bytes) const {
  if (std::ssize(state_->staging) < bytes) {
    state_->staging = std::vector<char>();  // Freed first, so that the two never add up.
    state_->staging.resize(bytes);
  }
  return state_->staging.data();
}

void Communicator::agree() const { vote(nullptr); }

/// It allocates nothing before the exchange is over, since the failure may be a lack of memory.
void Communicator::vote(char const* failure) const {
  require_permitted_thread();
  state_->failed_rank.reset();
  int lowest = failure != nullptr ? rank() : size();
  if (size() > 1) {
    state_->traffic = state_->traffic + Traffic{sizeof(lowest), 1};
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, state_->handle));
  }
  if (lowest == size()) return;
  state_->failed_rank = lowest;
  std::array<char, 4096> message{};
  if (failure != nullptr) std::strncpy(message.data(), failure, message.size() - 1);
  check_mpi(MPI_Bcast(message.data(), message.size(), MPI_CHAR, lowest, state_->handle));
  if (failure == nullptr) throw RankError(lowest, message.data());
}

void Communicator::start_collective(Index bytes) const {
  agree();
  if (size() > 1) state_->traffic = state_->traffic + Traffic{bytes, 1};
}

void Communicator::gather_bytes(int bytes, void* all) const {
  start_collective(bytes);
  check_mpi(
      MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, bytes, MPI_BYTE, state_->handle));
}

void Communicator::join_bytes(std::vector<Index> const& offsets, Index item_bytes,
                              void* all) const {
  auto* const first = static_cast<char*>(all);
  auto const piece = [&](int of, int to) {
    return detail::Message::of(to, first + offsets[of] * item_bytes,
                               (offsets[of + 1] - offsets[of]) * item_bytes);
  };
  detail::Post post;
  std::vector<int> counts;
  std::vector<int> places;
  for (int r = 0; r < size(); ++r) {
    counts.push_back(static_cast<int>(piece(r, r).bytes));
    places.push_back(static_cast<int>(piece(r, r).data - first));
    if (r == rank()) continue;
    post.sends.push_back(piece(rank(), r));
    post.receives.push_back(piece(r, r));
  }
  if (offsets.back() * item_bytes > state_->options.longest_message)
    return detail::Messages(*this, post).wait();
  start_collective(counts[rank()]);
  if (offsets.back() == 0) return;
  check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, counts.data(), places.data(),
                           MPI_BYTE, state_->handle));
}

}  // namespace korral::mpi
