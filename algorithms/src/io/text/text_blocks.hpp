// Reads a text file in blocks of whole lines, which threads and ranks can parse apart.
#pragma once

#include "common/file.hpp"
#include "text/line_reader.hpp"

namespace korral::io::detail {

/// How many rows lie before a share of a text, in it, and in all.
struct SharedRows {
  Index before = 0;
  Index own = 0;
  Index total = 0;
  Index last_line = 0;
};

using IsRow = std::function<bool(std::string_view)>;

/// A text file in blocks of whole lines, so that it is never in memory at once.
class TextBlocks {
 public:
  /// `formats` lists what the caller reads, for the error that a binary file gets.
  TextBlocks(std::filesystem::path const& path, std::string_view formats,
             Index longest_line = limits::line_bytes);
  /// Goes on with a file whose next bytes are already in `pending`.
  TextBlocks(InputFile file, std::string pending, Index longest_line = limits::line_bytes);

  /// The first block, which reaches well past any header. It is valid until `advance`.
  LineReader opening() const { return {file_.name(), block()}; }

  /// Moves to the next block, and returns false if there is none.
  bool advance();
  std::string_view block() const { return std::string_view(text_).substr(0, block_size_); }

  /// Cuts the end of the current block, from `start` on, into parts for threads to take, and moves
  /// `start` past them.
  std::vector<LineReader> share_out(LineReader& start) const;

  /// Keeps only a share of the lines from `start` on, which is in the current block, and moves
  /// `start` to the first of them. They are read once to count them, so that errors name the right
  /// line. Rows are counted only if `is_row` is given. It does nothing for a share that is the
  /// whole.
  SharedRows narrow(LineReader& start, Share const& share, IsRow const& is_row = {});

  /// Moves `lines`, which has read the current block, to the next. Returns false if there is none.
  bool advance(LineReader& lines);

  InputFile const& file() const { return file_; }

 private:
  void extend();
  void require_short_lines(std::string_view last_read) const;
  void restart(std::size_t begin, std::size_t end);
  std::size_t line_start_from(std::size_t place);

  InputFile file_;
  std::string text_;  ///< The block, and the start of the next.
  std::size_t longest_line_;
  std::size_t block_size_ = 0;
  bool more_ = true;
};

}  // namespace korral::io::detail
