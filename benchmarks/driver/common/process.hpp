// The program's signals and standard streams.
#pragma once

namespace korral::driver {

/// Has a signal that ends the program remove its temporary files, and keeps a closed standard
/// stream from passing its number to the next file that is opened.
void prepare_process();

/// While it lives, SIGTERM, SIGUSR1 and Ctrl-C only ask the program to stop. A second Ctrl-C
/// doesn't wait. SIGUSR1 is what mpirun passes on without killing the ranks.
class StopRequests {
 public:
  StopRequests();
  StopRequests(StopRequests const&) = delete;
  StopRequests& operator=(StopRequests const&) = delete;
  ~StopRequests();

  /// The signal that has come, or 0.
  static int signal();
};

}  // namespace korral::driver
