// Opens the readers' input, and tells its format from its name.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <korral/core/error.hpp>
#include <korral/core/share.hpp>
#include <korral/io/limits.hpp>

struct gzFile_s;

#include "common/namespace.hpp"

namespace korral::io::detail {

/// A file's bytes in turn, gunzipped if it is gzipped.
class InputFile {
 public:
  static constexpr std::size_t no_end = ~std::size_t{0};

  explicit InputFile(std::filesystem::path const& path);

  /// Appends up to `count` bytes to `text`. Returns false if the file ended first.
  bool append_to(std::string& text, std::size_t count);

  /// From now on, the file is the bytes from `begin` to `end`.
  void restrict_to(std::size_t begin, std::size_t end = no_end);
  /// The number of bytes, for which a gzipped file is read through.
  std::size_t measure() const;
  std::size_t position() const { return position_; }

  std::string const& name() const { return name_; }
  /// The size on disk, or 0 for a pipe.
  std::size_t stored_size() const { return stored_size_; }
  double fraction_read() const;
  bool is_gzipped() const;

 private:
  void require_usual_expansion() const;

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::size_t stored_size_ = 0;
  std::size_t position_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = no_end;
};

/// Throws if several parts would read what only one can, such as a pipe.
void require_shareable(std::filesystem::path const& path, Share const& share);

/// Whether compressed data has unpacked to more than the limits allow.
inline bool expands_too_far(double packed, double unpacked) {
  return unpacked > limits::any_expansion_bytes && unpacked > limits::expansion * packed;
}

[[noreturn]] void fail_for_memory(std::filesystem::path const& path);

/// Returns read(), and names the file and its size if memory runs out.
template <class Read>
auto within_memory(std::filesystem::path const& path, Read const& read) {
  try {
    return read();
  } catch (std::bad_alloc const&) {
    fail_for_memory(path);
  }
}

/// The extension in lower case, with its dot. The second looks past ".gz".
std::string lower_extension(std::filesystem::path const& path);
std::string format_extension(std::filesystem::path const& path);

/// Lowers ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace korral::io::detail
