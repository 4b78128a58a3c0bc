#include "common/process.hpp"

#include <atomic>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include <korral/io/output_file.hpp>

namespace korral::driver {
namespace {

std::atomic<bool> may_wait = false;
std::atomic<int> received_signal = 0;

void on_signal(int signal) {
  if (may_wait &&
      (signal == SIGTERM || signal == SIGUSR1 || (signal == SIGINT && received_signal != SIGINT))) {
    received_signal = signal;
    return;
  }
  io::remove_temporary_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void prepare_process() {
  for (int const stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It is opened only to be read, so that writing a result to it is still an error.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on files' sizes is an error like a full disk.
  for (int const signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGUSR1, SIGXCPU}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // As under nohup.
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

StopRequests::StopRequests() { may_wait = true; }

StopRequests::~StopRequests() { may_wait = false; }

int StopRequests::signal() { return received_signal; }

}  // namespace korral::driver
