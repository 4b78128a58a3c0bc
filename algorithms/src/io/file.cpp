#include "file.hpp"

#include <cerrno>
#include <cstring>
#include <memory>

#include <zlib.h>

#include <korral/core/error.hpp>

namespace korral::io {

std::string read_file(std::filesystem::path const& path) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> const file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) detail::fail(path.string(), "can't open it: ", std::strerror(errno));
  constexpr unsigned block = 1U << 20;
  std::string bytes;
  std::error_code size_unknown;
  if (auto const size = file_size(path, size_unknown); !size_unknown) bytes.reserve(size + block);
  for (int got = 1; got > 0;) {
    std::size_t const size = bytes.size();
    bytes.resize(size + block);
    got = gzread(file.get(), bytes.data() + size, block);
    bytes.resize(size + std::max(got, 0));
  }
  int status = Z_OK;
  std::string_view const message = gzerror(file.get(), &status);
  if (status != Z_OK) {
    detail::fail(path.string(), "can't read past byte ", bytes.size(),
                 message.substr(std::min(path.native().size(), message.size())));
  }
  return bytes;
}

std::string format_extension(std::filesystem::path const& path) {
  std::string const last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) : last;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace korral::io
