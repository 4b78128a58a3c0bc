#include "cloud/byte_stream.hpp"

#include <utility>

namespace korral::io::detail {
namespace {

constexpr Index shortest_read = 1 << 16;

}  // namespace

std::string_view ByteStream::peek(Index count) {
  if (std::ssize(buffer_) - used_ < count) {
    buffer_.erase(0, std::exchange(used_, 0));
    file_.append_to(buffer_, std::max(count - std::ssize(buffer_), shortest_read));
  }
  return std::string_view(buffer_).substr(used_, count);
}

std::string_view ByteStream::take(Index count) {
  std::string_view const bytes = peek(count);
  used_ += std::ssize(bytes);
  position_ += std::ssize(bytes);
  return bytes;
}

std::string_view ByteStream::take_all(Index count, std::string_view what) {
  std::string_view const bytes = take(count);
  if (std::ssize(bytes) < count) fail_at(position_, "the file ends within ", what);
  return bytes;
}

void ByteStream::skip(Index count, std::string_view what) {
  if (auto const left = bytes_left(); left && count > shortest_read) {
    if (count > *left) fail_at(position_ + *left, "the file ends within ", what);
    return restrict_to(count);
  }
  for (; count > 0; count -= shortest_read) take_all(std::min(count, shortest_read), what);
}

void ByteStream::restrict_to(Index skipped, std::optional<Index> count) {
  position_ += skipped;
  file_.restrict_to(position_, count ? position_ + *count : InputFile::no_end);
  buffer_.clear();
  used_ = 0;
}

LineReader ByteStream::header_lines() {
  std::string_view text = peek(limits::header_bytes + 1);
  // Only whole lines, so that the limit never cuts a word short.
  if (std::ssize(text) > limits::header_bytes) {
    std::size_t const last = text.find_last_of("\r\n", limits::header_bytes - 1);
    text = text.substr(0, last + (last != text.npos && text.substr(last) == "\r\n" ? 2 : 1));
  }
  return {file_.name(), text};
}

std::optional<Index> ByteStream::bytes_left() const {
  if (file_.stored_size() == 0 || file_.is_gzipped()) return {};
  return static_cast<Index>(file_.stored_size()) - position_;
}

}  // namespace korral::io::detail
