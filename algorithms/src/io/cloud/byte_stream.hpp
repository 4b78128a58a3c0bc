// Reads binary files and their headers, for the cloud readers.
#pragma once

#include <optional>

#include "common/bytes.hpp"
#include "text/text_blocks.hpp"

namespace korral::io::detail {

/// A binary file in pieces. Memory grows only as bytes arrive, whatever a header claims. A piece is
/// valid until the next call.
class ByteStream {
 public:
  explicit ByteStream(std::filesystem::path const& path) : file_(path) {}

  /// These give fewer bytes than `count` only at the end of the file.
  std::string_view peek(Index count);
  std::string_view take(Index count);
  /// Fails if the file ends within `what`.
  std::string_view take_all(Index count, std::string_view what);
  void skip(Index count, std::string_view what);

  /// From now on, the file is `count` bytes that begin `skipped` from here, or all that follow.
  void restrict_to(Index skipped, std::optional<Index> count = {});

  /// As much of the start as a header of lines may fill.
  LineReader header_lines();
  /// Moves to where `lines`, which came from `header_lines`, has come.
  void pass(LineReader const& lines) { take(lines.rest().data() - buffer_.data() - used_); }
  /// The rest of the file, after which this stream is spent.
  TextBlocks as_text() { return {std::move(file_), buffer_.substr(used_)}; }

  Index position() const { return position_; }
  /// Known only for a plain file on disk.
  std::optional<Index> bytes_left() const;
  InputFile const& file() const { return file_; }

  template <class... Parts>
  [[noreturn]] void fail_at(Index byte, Parts const&... cause) const {
    fail(file_.name(), "byte ", byte, ": ", cause...);
  }

 private:
  InputFile file_;
  std::string buffer_;
  Index used_ = 0;
  Index position_ = 0;
};

}  // namespace korral::io::detail
