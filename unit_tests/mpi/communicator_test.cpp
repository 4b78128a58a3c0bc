#include <korral/mpi/detail/common/messages.hpp>
#include <korral/mpi/detail/common/splitters.hpp>

#include <thread>

#include "mpi/shares.hpp"

namespace korral::test {
namespace {

TEST(Communicator, FailsOnAllRanksIfOneFails) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  int const last = world.size() - 1;
  for (int const exchanges_before : {0, 1, 2}) {
    auto const run = [&] {
      world.together([&] {
        for (int k = 0; k <= 2; ++k) {
          if (world.rank() == last && k == exchanges_before) throw std::bad_alloc();
          if (k < 2) world.together([&] { world.sum(1); });
        }
      });
    };
    if (world.rank() == last) {
      EXPECT_THROW(run(), std::bad_alloc);
    } else {
      EXPECT_TRUE(fails_with(detail::concat("rank ", last, ": std::bad_alloc"), run));
    }
    EXPECT_EQ(world.failed_rank(), last);
    EXPECT_EQ(world.sum(1), world.size());
  }
}

TEST(Communicator, FailsOnAllRanksWhateverIsThrown) {
  struct Unusual {};
  mpi::Communicator const world(MPI_COMM_WORLD);
  auto const run = [&] {
    world.together([&] {
      if (world.rank() == 0) throw Unusual{};
      world.sum(1);
    });
  };
  if (world.rank() == 0) {
    EXPECT_THROW(run(), Unusual);
  } else {
    EXPECT_TRUE(fails_with("rank 0: it threw something", run));
  }
  EXPECT_EQ(world.sum(1), world.size());
}

TEST(Communicator, TakesPartOfTheWorldAndLeavesItsMessagesAlone) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  int note = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&note, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
  mpi::Communicator const ranks(half, {.longest_message = 1});
  EXPECT_EQ(ranks.join(std::vector{world.rank()}).back(),
            world.rank() % 2 + 2 * (ranks.size() - 1));
  int const sent = 7;
  MPI_Send(&sent, 1, MPI_INT, ranks.rank(), 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  EXPECT_EQ(note, 7);
  MPI_Comm_free(&half);
  EXPECT_TRUE(fails_with("MPI_COMM_NULL", [&] { mpi::Communicator const none(half); }));
}

TEST(Communicator, RefusesAThreadThatMpiDoesNotPermit) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  int level = 0;
  MPI_Query_thread(&level);
  if (level >= MPI_THREAD_SERIALIZED) GTEST_SKIP() << "this MPI permits every thread";
  std::thread([&] {
    EXPECT_TRUE(fails_with("only the thread that started MPI", [&] { world.sum(1); }));
  }).join();
  EXPECT_EQ(world.sum(1), world.size());
}

TEST(Communicator, CountsWhatItSends) {
  mpi::Communicator const world(MPI_COMM_WORLD, {.longest_message = 100});
  int const others = world.size() - 1;
  auto const starts = mpi::detail::even_starts(Index{250} * world.size(), world.size());
  world.all_to_all(mpi::ByRank<char>{std::vector<char>(starts.back()), starts});
  // Two error checks of 64 bytes, and the counts.
  int const several = std::min(others, 1);
  EXPECT_EQ(world.traffic().bytes, 250 * others + (2 * 64 + 8 * world.size()) * several);
  EXPECT_EQ(world.traffic().messages, 3 * others + 3 * several);
}

TEST(Communicator, SendsEachRankItsOwnValues) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  // Each rank gets as many values from each as its own number.
  mpi::ByRank<int> sent{{}, {0}};
  mpi::ByRank<int> expected{{}, {0}};
  for (int r = 0; r < world.size(); ++r) {
    sent.values.insert(sent.values.end(), r, 10 * world.rank() + r);
    sent.starts.push_back(std::ssize(sent.values));
    expected.values.insert(expected.values.end(), world.rank(), 10 * r + world.rank());
    expected.starts.push_back(std::ssize(expected.values));
  }
  auto const received = world.all_to_all(sent);
  EXPECT_EQ(received.values, expected.values);
  EXPECT_EQ(received.starts, expected.starts);
  sent.values.push_back(0);
  EXPECT_TRUE(fails_with("starts that ascend from 0 to", [&] { world.all_to_all(sent); }));
}

TEST(Splitters, GiveEachRankTheSameCost) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  if (world.size() > 4) GTEST_SKIP() << "the answers are for up to four ranks";
  std::vector<int> samples(world.rank() == 0 ? 12 : 0);
  std::iota(samples.rbegin(), samples.rend(), 100);
  auto const dear_start = [](std::vector<int> const& /*sorted*/) {
    return std::vector<Index>{6, 6, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  };
  using Keys = std::array<std::vector<int>, 4>;
  EXPECT_EQ(mpi::detail::choose_splitters(world, samples),
            (Keys{{{}, {106}, {104, 108}, {103, 106, 109}}}.at(world.size() - 1)));
  EXPECT_EQ(mpi::detail::choose_splitters(world, samples, dear_start),
            (Keys{{{}, {102}, {101, 104}, {101, 102, 106}}}.at(world.size() - 1)));
}

TEST(LargeMessage, HasMoreThan2To31Items) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  constexpr Index count = (Index{1} << 31) + 1001;
  int const last = world.size() - 1;
  std::vector<Index> out(world.size() + 1);
  out.back() = world.rank() == 0 ? count : 0;
  mpi::ByRank<char> sent{std::vector<char>(out.back(), 1), out};
  for (Index k = 0; k < std::ssize(sent.values); k += 1'000'003)
    sent.values[k] = static_cast<char>(k % 100 + 2);
  auto const received = world.all_to_all(sent).values;
  EXPECT_EQ(std::ssize(received), world.rank() == last ? count : 0);
  for (Index k = 0; k < std::ssize(received); k += 1'000'003) EXPECT_EQ(received[k], k % 100 + 2);
  EXPECT_TRUE(received.empty() || received.back() == 1);
}

}  // namespace
}  // namespace korral::test
