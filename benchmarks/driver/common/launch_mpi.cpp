#include <cstdlib>
#include <iostream>

#include <korral/mpi/communicator.hpp>

#include "common/launch.hpp"

namespace korral::driver {

Launch::Launch() {
  if (std::ranges::none_of(
          std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "PALS_RANKID"},
          [](char const* name) { return std::getenv(name) != nullptr; })) {
    return;
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ranks_ = std::make_shared<mpi::Communicator>(MPI_COMM_WORLD);
  if (ranks_->rank() != 0) std::cout.setstate(std::ios::failbit);  // So that help comes once.
}

Launch::~Launch() {
  if (!ranks_) return;
  ranks_.reset();
  MPI_Finalize();
}

void Launch::assign_rank(Request& request) const {
  request.ranks = ranks_.get();
  if (ranks_) request.share = ranks_->share();
  note_lone_task(request, "give srun a PMI plugin, such as --mpi=pmix");
}

void Launch::together(std::function<void()> const& work) const {
  return ranks_ ? ranks_->together(work) : work();
}

bool Launch::reports() const {
  return !ranks_ || ranks_->failed_rank().value_or(ranks_->rank()) == ranks_->rank();
}

int Launch::shared_status(int own) const {
  if (!ranks_) return own;
  int const reporter = ranks_->failed_rank().value_or(0);
  return ranks_->gather(own)[reporter];
}

void meter_traffic(Request const& request, Summary& summary) {
  if (request.ranks == nullptr) return;
  summary.add("ranks", request.share.parts);
  summary.set_meter(request.share, [ranks = request.ranks] {
    return std::pair{ranks->traffic().bytes, ranks->traffic().messages};
  });
}

}  // namespace korral::driver
