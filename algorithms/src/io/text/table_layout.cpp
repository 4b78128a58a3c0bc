#include "text/table_layout.hpp"

#include <algorithm>

#include "common/file.hpp"
#include "text/column_names.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

using Wanted = std::span<WantedColumn const>;

/// "Pos X [m]" becomes "posx".
std::string plain_name(std::string_view field) {
  std::string name = lower_case(field.substr(0, field.find_first_of("[(")));
  std::erase_if(name, [](unsigned char c) {
    return c < 128 && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  });
  return name;
}

/// A line above the first row, or that row.
struct TopLine {
  LineReader place;
  char separator;
  Fields fields;

  TopLine(LineReader const& lines, std::string_view text)
      : place(lines), separator(guess_separator(text)) {
    if (!LineReader::split(text, separator, fields)) fields = {text};
    // Tabs and spaces may be mixed; only a tab that parts whole cells is a separator of its own.
    if (separator == '\t' && numbers() < 2) {
      TopLine by_blanks = *this;
      LineReader::split(text, ' ', by_blanks.fields);
      if (by_blanks.numbers() > numbers()) fields = by_blanks.fields;
    }
    if (separator == ' ') {
      std::erase_if(fields,
                    [](auto field) { return field.starts_with('[') || field.starts_with('('); });
    }
    fields.resize(filled_width(fields));
  }

  std::size_t numbers() const { return std::ranges::count_if(fields, is_number); }

  std::vector<int> positions_of(WantedColumn const& column) const {
    std::vector<int> found;
    for (std::size_t f = 0; f < fields.size(); ++f) {
      if (std::ranges::count(column.names, plain_name(fields[f])) != 0) {
        found.push_back(static_cast<int>(f));
      }
    }
    return found;
  }

  std::size_t required_names(Wanted wanted) const {
    return std::ranges::count_if(wanted, [&](auto const& column) {
      return column.required && !positions_of(column).empty();
    });
  }
};

std::string list_required(Wanted wanted) {
  std::string names;
  for (auto const& column : wanted) {
    if (column.required) names += concat(names.empty() ? "" : ", ", column.names[0]);
  }
  return names;
}

class LayoutFinder {
 public:
  LayoutFinder(LineReader& lines, Wanted wanted)
      : lines_(lines),
        wanted_(wanted),
        required_(std::ranges::count(wanted, true, &WantedColumn::required)) {}

  TableLayout find(bool needs_header) {
    read_top();
    if (header_ && header_is_comment_ && row_ && header_->fields.size() != row_->fields.size()) {
      header_.reset();
    }
    if (header_) {
      lay_out_by_header(*header_);
    } else if (!row_ && !titles_.empty()) {
      titles_[0].place.fail("found neither a header that names ", list_required(wanted_),
                            " nor a row of ", required_, " numbers; this line is ",
                            excerpt(titles_[0].place.line()));
    } else {
      lay_out_by_order(needs_header);
    }
    if (layout_.width > limits::fields)
      lines_.fail(layout_.width, " columns are past the limit of ", limits::fields);
    for (TopLine const& title : titles_) {
      // Nothing that could be a damaged row is skipped, unless a header shows that rows begin
      // later.
      bool const above_header = header_ && title.place.number() < header_->place.number();
      bool const like_a_row = title.fields.size() == layout_.width ||
                              title.numbers() == title.fields.size() ||
                              parse_number<double>(title.fields[0]).has_value();
      if (!above_header && title.numbers() > 0 && like_a_row) {
        title.place.fail(excerpt(title.place.line()), " is not a row of ", layout_.width,
                         " numbers; if it is a title, start it with #");
      }
      layout_.notes.push_back(concat("skipped line ", title.place.number(),
                                     " as a title: ", excerpt(title.place.line())));
    }
    if (!row_ && !header_) layout_.notes.emplace_back("the file has no rows");
    return layout_;
  }

 private:
  void read_top() {
    constexpr std::size_t most_titles = 100;
    for (LineReader ahead = lines_; titles_.size() < most_titles && ahead.next(); lines_ = ahead) {
      auto const comment = comment_text(ahead.line());
      TopLine line(ahead, comment.value_or(ahead.line()));
      if (line.fields.empty()) continue;
      if (comment && line.fields[0].ends_with(':')) line.fields.erase(line.fields.begin());
      bool const under_header = header_ && !header_is_comment_;
      if (!under_header && line.required_names(wanted_) == required_) {
        header_ = line;
        header_is_comment_ = comment.has_value();
      } else if (!comment && (under_header || line.numbers() >= required_)) {
        row_ = line;
        return;
      } else if (!comment) {
        titles_.push_back(line);
      } else if (under_header) {
        return;
      }
    }
  }

  void lay_out_by_header(TopLine const& header) {
    layout_.has_header = true;
    layout_.names.assign(header.fields.begin(), header.fields.end());
    for (std::string& name : layout_.names) {
      name = column_name_from_text(name);
    }
    layout_.width = header.fields.size();
    bool const by_blanks = header.separator == ' ' || header.separator == '\t';
    layout_.separator = row_ && header_is_comment_ ? row_->separator : header.separator;
    if (row_ && by_blanks && row_->separator == ' ') layout_.separator = ' ';
    for (auto const& column : wanted_) {
      auto const found = header.positions_of(column);
      if (found.size() > 1) {
        header.place.fail("columns ", found[0] + 1, " and ", found[1] + 1, " both stand for ",
                          column.names[0]);
      }
      layout_.positions.push_back(found.empty() ? -1 : found[0]);
    }
    std::string ignored;
    for (std::size_t f = 0; f < layout_.width; ++f) {
      if (std::ranges::count(layout_.positions, f) != 0) continue;
      ignored.append(" ").append(excerpt(header.fields[f]));
      std::string const name = plain_name(header.fields[f]);
      if (row_ && f < row_->fields.size() && is_number(row_->fields[f]) && !name.empty() &&
          name != "id" && name != "index") {
        layout_.other_numbers = header.fields[f];
      }
    }
    if (!ignored.empty()) layout_.unused_note = "ignored the columns" + ignored;
  }

  void lay_out_by_order(bool needs_header) {
    if (row_) {
      layout_.separator = row_->separator == '\t' ? ' ' : row_->separator;
      layout_.width = row_->fields.size();
    }
    if (!titles_.empty() && titles_.back().numbers() == 0 &&
        titles_.back().fields.size() == layout_.width) {
      check_unknown_header(titles_.back(), needs_header);
    }
    if (needs_header) {
      (row_ ? row_->place : lines_)
          .fail("the rows need a header that names ", list_required(wanted_));
    }
    std::size_t taken = required_;
    std::string names = list_required(wanted_);
    if (taken < std::min(wanted_.size(), layout_.width) && wanted_[taken].follows_required) {
      names += concat(", ", wanted_[taken++].names[0]);
    }
    for (std::size_t c = 0; c < wanted_.size(); ++c) {
      layout_.positions.push_back(c < taken ? static_cast<int>(c) : -1);
    }
    if (layout_.width > taken) {
      layout_.unused_note =
          concat("took the first ", taken, " of ", layout_.width, " columns as ", names);
    }
  }

  /// A header with other names is safe only where it leaves no choice of columns.
  void check_unknown_header(TopLine const& header, bool needs_header) const {
    std::size_t known_extras = 0;
    for (auto const& column : wanted_) {
      for (std::size_t const f : header.positions_of(column)) {
        if (f < required_) needs_header = true;
        known_extras += !column.required && f >= required_ ? 1 : 0;
      }
    }
    if (!needs_header && required_ + known_extras == layout_.width) return;
    for (auto const& column : wanted_) {
      if (column.required && header.positions_of(column).empty()) {
        header.place.fail("the header ", excerpt(header.place.line()), " has no column named ",
                          column.names[0], "; it needs ", list_required(wanted_));
      }
    }
  }

  LineReader& lines_;
  Wanted wanted_;
  std::size_t required_;
  std::vector<TopLine> titles_;
  std::optional<TopLine> header_;
  bool header_is_comment_ = false;
  std::optional<TopLine> row_;
  TableLayout layout_;
};

}  // namespace

TableLayout find_layout(LineReader& lines, Wanted wanted, bool needs_header) {
  return LayoutFinder(lines, wanted).find(needs_header);
}

}  // namespace korral::io::detail
