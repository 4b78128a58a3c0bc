#include <cstdlib>
#include <cstring>
#include <limits>
#include <string_view>

#include <korral/mpi/detail/common/messages.hpp>

#if defined(KORRAL_MPI_GPU_QUERY)
#include <mpi-ext.h>
#endif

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

/// The standard has no way to ask, so cmake/KorralMpi.cmake finds Open MPI's query for the backend.
bool is_mpi_gpu_aware() {
#if defined(KORRAL_MPI_GPU_QUERY)
  return KORRAL_MPI_GPU_QUERY() != 0;
#else
  // NOLINTNEXTLINE(concurrency-mt-unsafe): Korral's libraries never set the environment
  char const* const cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return cray != nullptr && std::string_view(cray) == "1";
#endif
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
    detail::MessageList list;
    if (ranks.rank() == from)
      list.sends = {Message::of(0, bytes.data(), static_cast<Index>(bytes.size()))};
    if (ranks.rank() == 0) {
      piece.resize(sizes[from]);
      list.receives = {Message::of(from, piece.data(), sizes[from])};
    }
    detail::exchange_on_host(ranks, list);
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

/// Not in place, which Open MPI does as one exchange after another with each rank.
void Communicator::impl_swap_counts_unchecked(Index const* sent, Index* received) const {
  count_collective(size() * Index{sizeof(Index)});
  check_mpi(MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, state_->handle));
}

std::vector<Index> Communicator::impl_swap_counts(std::vector<Index> const& counts) const {
  std::vector<Index> received(size());
  impl_check();
  impl_swap_counts_unchecked(counts.data(), received.data());
  return received;
}

std::vector<Index> Communicator::starts_of_arrivals(std::vector<Index> const& starts,
                                                    Index values) const {
  if (std::ssize(starts) != size() + 1 || starts.front() != 0 || starts.back() != values ||
      !std::ranges::is_sorted(starts)) {
    detail::fail(name, "all_to_all needs ", size() + 1, " starts that ascend from 0 to ", values,
                 ", the number of values");
  }
  return detail::Routing(*this, starts).in;
}

void Communicator::all_to_all_bytes(std::vector<Index> const& from_starts, void const* from,
                                    std::vector<Index> const& to_starts, void* to,
                                    Index item_bytes) const {
  detail::MessageList list;
  list.add({from_starts, to_starts}, from, to, item_bytes);
  detail::exchange_on_host(*this, list);
}

void Communicator::impl_all_reduce_min(std::span<double> values) const {
  impl_check();
  count_collective(static_cast<Index>(values.size_bytes()));
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE,
                          MPI_MIN, state_->handle));
}

bool Communicator::impl_stages(bool on_gpu) const {
  Buffers const buffers = state_->options.buffers;
  return buffers == Buffers::staged ||
         (buffers == Buffers::detect && on_gpu && !is_mpi_gpu_aware());
}

char* Communicator::impl_staging(Index bytes) const {
  if (std::ssize(state_->staging) < bytes) {
    state_->staging = std::vector<char>();  // Freed first, so that the two never add up.
    state_->staging.resize(bytes);
  }
  return state_->staging.data();
}

std::array<Index, 7> Communicator::impl_check(std::array<Index, 7> const& counts) const {
  return all_reduce(counts, nullptr);
}

void Communicator::report_failure(char const* failure) const { all_reduce({}, failure); }

/// Every error check is this same all-reduce, so a rank that fails can join it without knowing
/// which one the others have reached. It allocates nothing, since the failure may be a lack of
/// memory.
std::array<Index, 7> Communicator::all_reduce(std::array<Index, 7> const& counts,
                                              char const* failure) const {
  require_permitted_thread();
  state_->failed_rank.reset();
  struct {
    std::array<Index, 7> counts;
    Index failures;
  } all{counts, failure != nullptr ? 1 : 0};
  if (size() > 1) {
    count_collective(sizeof(all));
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &all, sizeof(all) / sizeof(Index), MPI_INT64_T, MPI_SUM,
                            state_->handle));
  }
  if (all.failures == 0) return all.counts;

  int lowest = failure != nullptr ? rank() : size();
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, state_->handle));
  state_->failed_rank = lowest;
  std::array<char, 4096> message{};
  if (failure != nullptr) std::strncpy(message.data(), failure, message.size() - 1);
  check_mpi(MPI_Bcast(message.data(), message.size(), MPI_CHAR, lowest, state_->handle));
  if (failure == nullptr) throw RankError(lowest, message.data());
  return {};
}

void Communicator::count_collective(Index bytes) const {
  if (size() > 1) state_->traffic = state_->traffic + Traffic{bytes, 1};
}

void Communicator::impl_gather_unchecked(int bytes, void* all) const {
  count_collective(bytes);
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
  detail::MessageList list;
  std::vector<int> counts;
  std::vector<int> places;
  for (int r = 0; r < size(); ++r) {
    counts.push_back(static_cast<int>(piece(r, r).bytes));
    places.push_back(static_cast<int>(piece(r, r).data - first));
    if (r == rank()) continue;
    list.sends.push_back(piece(rank(), r));
    list.receives.push_back(piece(r, r));
  }
  if (offsets.back() * item_bytes > state_->options.longest_message)
    return detail::exchange_on_host(*this, list);
  impl_check();
  count_collective(counts[rank()]);
  if (offsets.back() == 0) return;
  check_mpi(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, counts.data(), places.data(),
                           MPI_BYTE, state_->handle));
}

}  // namespace korral::mpi
