// Writes a file atomically, so that a failure never leaves half of one.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>

#include <korral/core/share.hpp>

namespace korral::io {

/// A file that appears whole or not at all. It is written under a temporary name and renamed by
/// `commit`, so until then an existing file stays as it was. The path "-" is standard output.
///
/// With shares, the first holds the file. What the others write waits in their memory until `join`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, Share share = {});
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Every share calls these three. The first appends what each has written, in their order.
  void join();
  /// Joins, and puts it all on the disk, so that `commit` needs no more room. Of files that belong
  /// together, flush each before any is committed.
  void flush();
  void commit();

  Share const& share() const { return share_; }

  /// Sets room aside for `bytes` more, and returns the temporary name. It is for Korral's own use.
  std::filesystem::path const& impl_reserve(Index bytes);

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  Share share_;
  std::string waiting_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

/// Removes the temporary files of all that are unfinished, which then can't be committed. A signal
/// handler may call it before the program ends.
void remove_temporary_files() noexcept;

}  // namespace korral::io
