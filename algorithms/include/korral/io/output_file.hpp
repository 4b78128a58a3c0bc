#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace korral::io {

/// A file that appears whole or not at all. It is written under a temporary name and renamed by
/// `commit`, so until then an existing file stays as it was. The path "-" is standard output.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(OutputFile const&) = delete;
  OutputFile& operator=(OutputFile const&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  std::FILE* stream_ = nullptr;
};

}  // namespace korral::io
