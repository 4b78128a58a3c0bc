// How often a step checks for errors, and that a rank which fails within one strands no other.
#include <korral/graph/generators.hpp>
#include <korral/mpi.hpp>
#include <korral/particles/generators.hpp>

#include "mpi/shares.hpp"

namespace {

int all_reduces = 0;
int all_to_alls_in_place = 0;

}  // namespace

// MPI's profiling interface lets a program define these, and pass the calls on.
int MPI_Allreduce(void const* sent, void* received, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm ranks) {
  ++all_reduces;
  return PMPI_Allreduce(sent, received, count, type, op, ranks);
}

int MPI_Alltoall(void const* sent, int sent_count, MPI_Datatype sent_type, void* received,
                 int received_count, MPI_Datatype received_type, MPI_Comm ranks) {
  all_to_alls_in_place += sent == MPI_IN_PLACE ? 1 : 0;
  return PMPI_Alltoall(sent, sent_count, sent_type, received, received_count, received_type, ranks);
}

namespace korral::test {
namespace {

int all_reduces_of(std::function<void()> const& work) {
  all_reduces = 0;
  work();
  return all_reduces;
}

mpi::PartitionedGraph<> partitioned(mpi::Communicator const& world,
                                    graph::GeneratedEdges<Memory> const& own) {
  return mpi::from_edges(Exec{}, world, own.num_vertices, own.edges, graph::undirected);
}

TEST(Steps, CheckForErrorsOnceEach) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  int const each = world.size() > 1 ? 1 : 0;
  auto const grid = partitioned(world, graph::grid_edges(Exec{}, 40, world.share()));
  auto const depths = poisoned<std::int32_t>(grid.num_owned());
  auto const parents = poisoned<std::int64_t>(grid.num_owned());
  auto const search = [&](Index levels) {
    return all_reduces_of([&] { mpi::bfs(Exec{}, world, grid, 0, depths, parents, {levels}); });
  };
  EXPECT_EQ(search(70) - search(10), 60 * each);
  EXPECT_EQ(all_to_alls_in_place, 0);

  auto const ranks = poisoned<double>(grid.num_owned());
  auto const iterate = [&](Index iterations) {
    return all_reduces_of([&] { mpi::pagerank(Exec{}, world, grid, ranks, {0, iterations}); });
  };
  EXPECT_EQ(iterate(9) - iterate(2), 7 * each);

  // The system's size, its bounds, the bodies' shares, their migration, the ring, the way back and
  // the end: as many on any number of ranks.
  auto const bodies = particles::plummer_sphere(99, 1, world.share());
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  Rows<double> const result("result", bodies.size());
  EXPECT_EQ(all_reduces_of([&] {
              mpi::accelerations(Exec{}, world, positions, device(bodies.masses), result);
            }),
            7 * each);
}

Index launches_left = 0;

void throw_at_last_launch(char const* /*label*/, std::uint32_t /*instance*/,
                          std::uint64_t* /*id*/) {
  if (launches_left-- == 0) throw Error("planted");
}

/// Fails the last rank at each of its kernel launches in turn, until `work` gets through.
void expect_all_ranks_to_fail(mpi::Communicator const& world, std::function<void()> const& work) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::EventSet const before = tools::get_callbacks();
  if (world.rank() == world.size() - 1)
    tools::set_begin_parallel_for_callback(throw_at_last_launch);
  Index launch = 0;
  for (bool failed = true; failed; ++launch) {
    launches_left = launch;
    std::string message;
    try {
      work();
    } catch (Error const& error) {
      message = error.what();
    }
    failed = world.sum(Index{launches_left < 0}) > 0;
    EXPECT_EQ(message.ends_with("planted"), failed) << "at launch " << launch << ": " << message;
  }
  tools::set_callbacks(before);
  EXPECT_GT(launch, 2);
}

TEST(Steps, AFailureWithinOneReachesAllRanks) {
  mpi::Communicator const world(MPI_COMM_WORLD, {.buffers = mpi::Buffers::staged});
  auto const kron = partitioned(world, graph::kronecker_edges(Exec{}, 9, 1, world.share()));
  auto const depths = poisoned<std::int32_t>(kron.num_owned());
  auto const parents = poisoned<std::int64_t>(kron.num_owned());
  expect_all_ranks_to_fail(world, [&] { mpi::bfs(Exec{}, world, kron, {1, 2}, depths, parents); });
  auto const ranks = poisoned<double>(kron.num_owned());
  expect_all_ranks_to_fail(world, [&] { mpi::pagerank(Exec{}, world, kron, ranks, {0, 2}); });

  auto const bodies = particles::plummer_sphere(99, 1, world.share());
  auto const masses = device(bodies.masses);
  auto const velocities = to_device<3>(Exec{}, bodies.velocities);
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  for (auto const integrator : {particles::Integrator::taylor, particles::Integrator::hermite4}) {
    expect_all_ranks_to_fail(world, [&] {
      mpi::advance(Exec{}, world, positions, velocities, masses,
                   {.dt = 1e-3, .integrator = integrator, .eta = 0});
    });
  }
}

}  // namespace
}  // namespace korral::test
