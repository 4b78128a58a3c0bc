#include <korral/io/output_file.hpp>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include <korral/core/error.hpp>

namespace korral::io {
namespace {

/// The names of the temporary files. A signal handler can't take a lock, so a name belongs to
/// whoever takes it from its slot. Files past the last slot are removed only by their destructors.
std::array<std::atomic<char const*>, 64> unfinished;

void swap_unfinished(char const* from, char const* to) {
  for (auto& slot : unfinished) {
    if (char const* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void remove_temporary_files() noexcept {
  for (auto& slot : unfinished) {
    if (char const* const name = slot.exchange(nullptr)) unlink(name);
  }
}

OutputFile::OutputFile(std::filesystem::path path, Share share)
    : path_(std::move(path)), share_(std::move(share)) {
  if (share_.part != 0) return;
  std::error_code ignored;
  auto const existing = status(path_, ignored);
  if (path_ == "-") {
    stream_ = stdout;
  } else if (exists(existing) && !is_regular_file(existing)) {
    stream_ = std::fopen(path_.c_str(), "wb");  // A rename would replace the device or pipe itself.
  } else {
    target_ = exists(existing) ? canonical(path_) : path_;  // A link stays a link.
    temporary_ = target_.parent_path() / detail::concat(".korral-", std::random_device{}(), ".tmp");
    swap_unfinished(nullptr, temporary_.c_str());
    stream_ = std::fopen(temporary_.c_str(), "wbx");
    if (stream_ == nullptr) swap_unfinished(temporary_.c_str(), nullptr);
  }
  if (stream_ == nullptr) fail_to_write();
  if (is_regular_file(existing) && !temporary_.empty()) {
    permissions(temporary_, existing.permissions(), ignored);
  }
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr && stream_ != stdout) std::fclose(stream_);
  if (temporary_.empty()) return;
  std::remove(temporary_.c_str());
  swap_unfinished(temporary_.c_str(), nullptr);
}

void OutputFile::write(std::string_view bytes) {
  if (share_.part != 0) {
    waiting_ += bytes;
    return;
  }
  if (stream_ == nullptr) detail::fail(path_.string(), "can't write to it after commit");
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_to_write();
}

void OutputFile::join() {
  if (share_.parts == 1) return;
  share_.collect(std::exchange(waiting_, {}), [this](std::string_view bytes) { write(bytes); });
}

std::filesystem::path const& OutputFile::impl_reserve(Index bytes) {
  if (temporary_.empty()) detail::fail(path_.string(), "several ranks write HDF5 only to a file");
  if (std::fflush(stream_) != 0) fail_to_write();
  errno = posix_fallocate(fileno(stream_), 0, std::ftell(stream_) + bytes);
  if (errno != 0) fail_to_write();
  return temporary_;
}

void OutputFile::flush() {
  join();
  if (stream_ == nullptr) return;
  if (std::fflush(stream_) != 0 || (!temporary_.empty() && fsync(fileno(stream_)) != 0))
    fail_to_write();
}

void OutputFile::commit() {
  flush();
  if (stream_ == nullptr || temporary_.empty()) return;
  if (std::fclose(std::exchange(stream_, nullptr)) != 0 ||
      std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_to_write();
  }
  swap_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  char const* const cause = std::strerror(errno);
  detail::fail(path_ == "-" ? "standard output" : path_.string(), "can't write to it: ", cause);
}

}  // namespace korral::io
