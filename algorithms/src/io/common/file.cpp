#include "common/file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <zlib.h>

namespace korral::io::detail {

namespace {

constexpr std::size_t read_step = 1 << 20;

}  // namespace

InputFile::InputFile(std::filesystem::path const& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) fail(name_, "can't open it: ", std::strerror(errno));
  std::error_code size_unknown;
  if (auto const size = file_size(path, size_unknown); !size_unknown) stored_size_ = size;
}

bool InputFile::append_to(std::string& text, std::size_t count) {
  bool more = true;
  for (std::size_t step = 0; more && count > 0; count -= step) {
    step = std::min(count, std::clamp<std::size_t>(position_, 4096, read_step));
    std::size_t const size = text.size();
    text.resize(size + step);
    auto const allowed = static_cast<unsigned>(std::min(step, end_ - position_));
    std::size_t const got = std::max(gzread(file_.get(), text.data() + size, allowed), 0);
    text.resize(size + got);
    position_ += got;
    more = got == step;
    require_usual_expansion();
  }
  int status = Z_OK;
  std::string_view const message = gzerror(file_.get(), &status);
  if (status != Z_OK) {
    fail(name_, "can't read past byte ", position_,
         message.substr(std::min(name_.size(), message.size())));
  }
  return more;
}

void InputFile::require_usual_expansion() const {
  auto const packed = gzoffset(file_.get());  // A pipe has none.
  if (packed < 0 || !expands_too_far(static_cast<double>(packed), static_cast<double>(position_)))
    return;
  fail(name_, "its first ", packed, " bytes unpack to ", position_, ", past the limit of ",
       limits::expansion, " times; if that is right, gunzip it first");
}

double InputFile::fraction_read() const {
  auto const fraction = [](auto done, std::size_t size) {
    return size == 0 ? 0
                     : std::clamp(static_cast<double>(done) / static_cast<double>(size), 0.0, 1.0);
  };
  return end_ == no_end ? fraction(gzoffset(file_.get()), stored_size_)
                        : fraction(position_ - begin_, end_ - begin_);
}

bool InputFile::is_gzipped() const { return gzdirect(file_.get()) == 0; }

void InputFile::restrict_to(std::size_t begin, std::size_t end) {
  if (gzseek(file_.get(), static_cast<z_off_t>(begin), SEEK_SET) < 0)
    fail(name_, "can't go to byte ", begin);
  position_ = begin_ = begin;
  end_ = end;
}

std::size_t InputFile::measure() const {
  if (!is_gzipped()) return stored_size_;
  InputFile again(name_);
  for (std::string bytes; again.append_to(bytes, read_step);) bytes.clear();
  return again.position_;
}

void require_shareable(std::filesystem::path const& path, Share const& share) {
  if (share.parts > 1 && exists(path) && !is_regular_file(path))
    fail(path.string(), "several ranks can read only a file, and not a pipe");
}

void fail_for_memory(std::filesystem::path const& path) {
  throw MemoryError(
      concat(path.string(), ": there isn't enough host memory to read ",
             is_regular_file(path) ? concat("its ", file_size(path), " bytes") : "it"));
}

std::string lower_extension(std::filesystem::path const& path) {
  return lower_case(path.extension().string());
}

std::string format_extension(std::filesystem::path const& path) {
  return lower_extension(lower_extension(path) == ".gz" ? path.stem() : path);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

}  // namespace korral::io::detail
