// For a build without MPI.
#include <cstdlib>

#include "command_line.hpp"
#include "common/launch.hpp"

namespace korral::driver {

Launch::Launch() = default;
Launch::~Launch() = default;

void Launch::assign_rank(Request& request) const {
  note_lone_task(request, "build korral with MPI, and give srun --mpi=pmix");
  for (char const* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    char const* const size = std::getenv(name);
    if (size != nullptr && std::string_view(size) != "1")
      throw UsageError("this korral was built without MPI, so each rank would repeat the job");
  }
}

void Launch::together(std::function<void()> const& work) const { work(); }
bool Launch::reports() const { return true; }
int Launch::shared_status(int own) const { return own; }
void meter_traffic(Request const& /*request*/, Summary& /*summary*/) {}

}  // namespace korral::driver
