#include "text/top_line.hpp"

#include <algorithm>

#include "common/file.hpp"

namespace korral::io::detail {

std::string plain_name(std::string_view field) {
  std::string name = lower_case(field.substr(0, field.find_first_of("[(")));
  std::erase_if(name, [](unsigned char c) {
    return c < 128 && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  });
  return name;
}

TopLine::TopLine(LineReader const& lines) : place(lines) {
  auto const comment = comment_text(lines.line());
  is_comment = comment.has_value();
  text = comment.value_or(lines.line());
  if (std::string_view const attributes = attributes_of(text); !attributes.empty()) {
    has_attributes = true;
    text = {text.begin(), attributes.begin()};
  }
  separator = guess_separator(text);
  if (!LineReader::split(text, separator, fields)) fields = {text};
  // Tabs and spaces may be mixed; only a tab that parts whole cells is a separator of its own.
  if (separator == '\t' && numbers() < 2) {
    Fields by_blanks;
    LineReader::split(text, ' ', by_blanks);
    if (std::ranges::count_if(by_blanks, is_number) > static_cast<Index>(numbers()))
      fields = by_blanks;
  }
  if (separator == ' ') {
    std::erase_if(fields,
                  [](auto field) { return field.starts_with('[') || field.starts_with('('); });
  }
  fields.resize(filled_width(fields));
  if (is_comment && !fields.empty() && fields[0].ends_with(':')) fields.erase(fields.begin());
}

TopLine TopLine::split_at(char known) const {
  TopLine line = *this;
  line.separator = known;
  std::string_view const whole(place.line().begin(), text.end());
  if (!LineReader::split(whole, known, line.fields)) line.fields = {whole};
  line.fields.resize(filled_width(line.fields));
  return line;
}

std::size_t TopLine::numbers() const { return std::ranges::count_if(fields, is_number); }

bool TopLine::counts_from(std::size_t first) const {
  for (std::size_t f = first; f < fields.size(); ++f) {
    if (fields[f] != std::to_string(f - first)) return false;
  }
  return fields.size() > first + 1;
}

bool TopLine::heads_an_index() const {
  return fields.size() > 1 && (fields[0].empty() || fields[0] == "Unnamed: 0") &&
         (numbers() == 0 || counts_from(1));
}

std::vector<TopLine> sample_lines(LineReader lines) {
  constexpr std::size_t enough = 128;
  std::vector<TopLine> sample;
  while (sample.size() < enough && lines.next()) {
    if (comment_text(lines.line())) continue;
    if (TopLine line(lines); !line.fields.empty()) sample.push_back(std::move(line));
  }
  return sample;
}

}  // namespace korral::io::detail
