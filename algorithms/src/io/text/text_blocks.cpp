#include "text/text_blocks.hpp"

#include <algorithm>
#include <utility>

#include <korral/core/detail/support/host_tasks.hpp>

#include "text/binary_signs.hpp"
#include "text/line_syntax.hpp"

namespace korral::io::detail {
namespace {

constexpr std::size_t part_bytes = 1 << 18;

bool reaches_the_rows(LineReader lines) {
  constexpr int enough = 128;
  int rows = 0;
  while (rows < enough && lines.next()) {
    if (!comment_text(lines.line()) && lines.line().find_first_of("cC") != 0) ++rows;
  }
  return rows == enough;
}

/// The lines of a text that doesn't stop between a CR and its LF. The last needs no ending.
Index count_lines(std::string_view text) {
  if (text.empty()) return 0;
  Index count = 1;
  // Short stretches are counted in bytes, which the compiler vectorises best.
  for (std::size_t first = 1; first < text.size(); first += 192) {
    std::uint8_t some = 0;
    for (std::size_t i = first, end = std::min(first + 192, text.size()); i < end; ++i) {
      some += static_cast<int>(text[i - 1] == '\n') |
              (static_cast<int>(text[i - 1] == '\r') & static_cast<int>(text[i] != '\n'));
    }
    count += some;
  }
  return count;
}

TextBlocks open_text(InputFile file, std::string_view formats, Index longest_line) {
  std::string start;
  file.append_to(start, telling_bytes);
  require_text(file.name(), start, formats);
  return {std::move(file), std::move(start), longest_line};
}

}  // namespace

TextBlocks::TextBlocks(std::filesystem::path const& path, std::string_view formats,
                       Index longest_line)
    : TextBlocks(open_text(InputFile(path), formats, longest_line)) {}

TextBlocks::TextBlocks(InputFile file, std::string pending, Index longest_line)
    : file_(std::move(file)), text_(std::move(pending)), longest_line_(longest_line) {
  while (more_ && block_size_ <= limits::preamble_bytes && !reaches_the_rows(opening())) extend();
  LineReader lines = opening();
  while (lines.next() && comment_text(lines.line())) continue;
  if (auto const bytes = std::ssize(block()) - std::ssize(lines.rest()) - std::ssize(lines.line());
      bytes > limits::preamble_bytes) {
    lines.fail(bytes, " bytes of comments before any row are past the limit of ",
               limits::preamble_bytes);
  }
}

bool TextBlocks::advance() {
  text_.erase(0, std::exchange(block_size_, 0));
  while (more_ && block_size_ == 0) extend();
  return block_size_ > 0;
}

bool TextBlocks::advance(LineReader& lines) {
  bool const more = advance();
  lines = LineReader(file_.name(), block(), lines.number());
  return more;
}

void TextBlocks::restart(std::size_t begin, std::size_t end) {
  file_.restrict_to(begin, end);
  text_.clear();
  block_size_ = 0;
  more_ = true;
  advance();
}

std::size_t TextBlocks::line_start_from(std::size_t place) {
  file_.restrict_to(place - 1);
  for (std::string text;;) {
    bool const more = file_.append_to(text, std::max<std::size_t>(text.size(), 4096));
    require_short_lines(text);
    LineReader lines(file_.name(), text, 0);
    lines.next_any();
    if (!more || !lines.rest().empty()) return file_.position() - lines.rest().size();
  }
}

SharedRows TextBlocks::narrow(LineReader& start, Share const& share, IsRow const& is_row) {
  if (share.parts == 1) return {};
  std::size_t const first = file_.position() - text_.size() + block_size_ - start.rest().size();
  auto const bytes = static_cast<Index>(file_.measure() - first);
  auto const cut = [&](Index offset) {
    return offset == 0 ? first : line_start_from(first + offset);
  };
  std::size_t const begin = cut(share.begin(bytes));
  std::size_t const end = cut(share.begin(bytes) + share.size(bytes));
  Index lines = 0;
  Index rows = 0;
  for (restart(begin, end); block_size_ > 0; advance()) {
    lines += count_lines(block());
    for (LineReader some(file_.name(), block(), 0); is_row && some.next_any();)
      rows += is_row(some.line()) ? 1 : 0;
  }
  SharedRows const counts{share.sum_before(rows), rows, share.sum(rows),
                          start.number() + share.sum(lines)};
  restart(begin, end);
  start = LineReader(file_.name(), block(), start.number() + share.sum_before(lines));
  return counts;
}

void TextBlocks::extend() {
  auto const parts = static_cast<std::size_t>(std::min<Index>(8 * host_threads(), 256));
  more_ = file_.append_to(text_, std::max(parts * part_bytes, text_.size()));
  require_short_lines(text_);
  // A CR at the very end may be half of a CRLF, so the last byte is left for the next block.
  std::size_t const last = more_ ? text_.find_last_of("\r\n", text_.size() - 2) : text_.size() - 1;
  block_size_ = last + 1;
  if (more_ && block_size_ > 0 && text_[last] == '\r' && text_[last + 1] == '\n') ++block_size_;
}

/// It leaps from a line's start to the last ending within the limit, so it reads few bytes.
void TextBlocks::require_short_lines(std::string_view last_read) const {
  while (last_read.size() > longest_line_) {
    std::size_t const ending = last_read.find_last_of("\r\n", longest_line_);
    if (ending == last_read.npos) {
      fail(file_.name(), "byte ", file_.position() - last_read.size(),
           ": a line is longer than the limit of ", longest_line_, " bytes");
    }
    last_read.remove_prefix(ending + 1);
  }
}

std::vector<LineReader> TextBlocks::share_out(LineReader& start) const {
  std::vector<std::string_view> parts;
  for (std::string_view rest = start.rest(); !rest.empty();) {
    LineReader beyond(file_.name(), rest.substr(std::min(part_bytes, rest.size())), 0);
    beyond.next_any();
    parts.push_back(rest.substr(0, rest.size() - beyond.rest().size()));
    rest = beyond.rest();
  }
  std::vector<Index> counts(parts.size());
  run_host_tasks("korral::io::text::count_lines", std::ssize(parts),
                 [&](Index p) { counts[p] = count_lines(parts[p]); });
  std::vector<LineReader> readers;
  Index lines = start.number();
  for (std::size_t p = 0; p < parts.size(); ++p) {
    readers.emplace_back(file_.name(), parts[p], lines);
    lines += counts[p];
  }
  start = LineReader(file_.name(), {}, lines);
  return readers;
}

}  // namespace korral::io::detail
