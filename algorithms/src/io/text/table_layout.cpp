#include "text/table_layout.hpp"

#include <algorithm>

#include <korral/io/limits.hpp>

#include "text/numbers.hpp"
#include "text/table_top.hpp"

namespace korral::io::detail {
namespace {

class LayoutFinder {
 public:
  LayoutFinder(LineReader const& start, TableRules const& rules)
      : rules_(rules),
        roles_(rules.wanted, rules.columns, start),
        top_(read_top(start, roles_, rules.words)) {}

  TableLayout find(LineReader& lines) {
    auto& [titles, header, row, before_rows, has_words] = top_;
    layout_.has_words = has_words;
    if (row) {
      layout_.separator = row->separator == '\t' && !has_words ? ' ' : row->separator;
      layout_.width = row->fields.size();
      layout_.has_attributes = row->has_attributes;
    }
    if (header && header->is_comment && row && header->fields.size() != layout_.width) {
      if (roles_.listed().empty()) check_comment_agrees(*header);
      header.reset();
    }
    if (!header && roles_.renames()) {
      (titles.empty() ? before_rows : titles.back().place)
          .fail("no header has all the headings that --columns names, and ",
                roles_.list_required());
    }
    if (!header && !row && !titles.empty()) {
      titles[0].place.fail("found neither a header that names ", roles_.list_required(),
                           " nor a row of ", roles_.required(), " numbers; this line is ",
                           excerpt(titles[0].place.line()), names_advice());
    }
    if (header) take_shape_of(*header);
    if (!roles_.listed().empty()) {
      lay_out_as_listed();
    } else if (header) {
      lay_out_by_names(roles_.names_in(*header), header->place);
    } else {
      lay_out_by_order();
    }
    if (layout_.width > limits::fields)
      before_rows.fail(layout_.width, " columns are past the limit of ", limits::fields);
    take_count();
    for (TopLine const& title : titles) skip_title(title);
    if (!row && !header) layout_.notes.emplace_back("the file has no rows");
    lines = before_rows;
    return layout_;
  }

 private:
  char const* names_advice() const {
    return rules_.words == Words::if_most_are && !top_.has_words
               ? "; --names takes any text as an id"
               : "";
  }

  /// A comment that names more or fewer columns than the rows have is prose, or a loose header. It
  /// is passed over only if it can't mean another order than the usual one.
  void check_comment_agrees(TopLine const& comment) const {
    Names const names = roles_.names_in(comment);
    std::string const opening = plain_name(names[0]);
    bool const lists_columns = comment.separator != ' ' || opening.ends_with("id") ||
                               opening == "index" || opening == "time";
    int const first = positions_of(rules_.wanted[0], names)[0];
    for (int c = 0; c < static_cast<int>(roles_.required()); ++c) {
      int const place = positions_of(rules_.wanted[c], names)[0];
      if (place == c || place >= static_cast<int>(layout_.width)) continue;
      if (place == first + c && (!lists_columns || layout_.width == roles_.required())) continue;
      comment.place.fail("this comment names ", names.size(), " columns, with ",
                         rules_.wanted[c].names[0], " in place ", place + 1, ", but the rows have ",
                         layout_.width, "; name them with --columns");
    }
  }

  void take_shape_of(TopLine const& header) {
    layout_.width = header.fields.size();
    layout_.width_source = "the header has";
    auto const& row = top_.row;
    layout_.separator = row && header.is_comment ? row->separator : header.separator;
    bool const by_blanks = header.separator == ' ' || header.separator == '\t';
    if (row && by_blanks && (row->separator == ' ' || top_.has_words))
      layout_.separator = row->separator;
  }

  void lay_out_as_listed() {
    Names const& listed = roles_.listed();
    auto const& first = top_.header ? top_.header : top_.row;
    if (first) {
      // A row may end in empty values.
      Fields all;
      LineReader::split(first->text, layout_.separator, all);
      if (listed.size() < layout_.width || listed.size() > std::max(all.size(), layout_.width)) {
        first->place.fail(excerpt(first->place.line()), " has ", layout_.width,
                          " fields, but --columns names ", listed.size(),
                          "; give _ for each one to skip");
      }
    }
    if (top_.header) layout_.notes.emplace_back("took the names of --columns over the header's");
    layout_.width = listed.size();
    layout_.width_source = "--columns names";
    lay_out_by_names(listed, top_.before_rows);
    layout_.other_numbers.clear();
    note_doubtful_first_row("remove it");
  }

  void lay_out_by_names(Names const& names, LineReader const& place) {
    layout_.names = names;
    layout_.positions = roles_.find(names, place);
    auto const& row = top_.row;
    std::string ignored;
    for (std::size_t f = 0; f < layout_.width; ++f) {
      if (std::ranges::count(layout_.positions, f) != 0) continue;
      ignored += names[f].empty() ? concat(' ', f + 1) : ' ' + excerpt(names[f]);
      std::string const name = plain_name(names[f]);
      if (row && f < row->fields.size() && is_number(row->fields[f]) && !name.empty() &&
          name != "id" && name != "index" && name != "unnamed0") {
        layout_.other_numbers = names[f];
      }
    }
    if (!ignored.empty()) layout_.unused_note = "ignored the columns" + ignored;
  }

  void lay_out_by_order() {
    auto const& wanted = rules_.wanted;
    if (!top_.titles.empty() && is_other_header(top_.titles.back())) {
      take_other_header(top_.titles.back());
    } else {
      note_doubtful_first_row("give --columns NAME=HEADING,...");
    }
    if (!rules_.needs_names.empty()) {
      (top_.row ? top_.row->place : top_.before_rows)
          .fail("the rows need a header that names ", roles_.list_required(),
                ", or their names in order, such as --columns ", rules_.needs_names);
    }
    std::size_t const width = layout_.width - layout_.first_field;
    std::size_t taken = roles_.required();
    std::string names = roles_.list_required();
    if (taken < std::min(wanted.size(), width) && wanted[taken].follows_required)
      names += concat(", ", wanted[taken++].names[0]);
    for (std::size_t c = 0; c < wanted.size(); ++c)
      layout_.positions.push_back(c < taken ? static_cast<int>(layout_.first_field + c) : -1);
    if (width > taken) {
      layout_.unused_note = concat("took the first ", taken, " of ", width, " columns as ", names,
                                   "; --columns names them otherwise");
    }
  }

  bool is_other_header(TopLine const& title) const {
    return title.fields.size() == layout_.width &&
           (title.numbers() == 0 || title.heads_an_index() || title.counts_from(0));
  }

  /// A header with other names is safe only where it leaves no choice of columns.
  void take_other_header(TopLine const& header) {
    if (header.heads_an_index() && layout_.width > roles_.required()) {
      layout_.first_field = 1;
      layout_.notes.emplace_back("ignored the first column, which has no name, as the rows' index");
    }
    Names const names = roles_.names_in(header);
    std::size_t const end_of_required = layout_.first_field + roles_.required();
    bool leaves_choice = !rules_.needs_names.empty();
    std::size_t known = end_of_required;
    for (auto const& column : rules_.wanted) {
      for (std::size_t const f : positions_of(column, names)) {
        leaves_choice = leaves_choice || f < end_of_required;
        known += column.follows_required && f == end_of_required ? 1 : 0;
      }
    }
    if (header.numbers() > 0 || (!leaves_choice && known == layout_.width)) return;
    for (auto const& column : rules_.wanted) {
      if (column.required && positions_of(column, names).empty()) {
        header.place.fail("the header ", excerpt(header.place.line()), " has no column named ",
                          column.names[0], "; it needs ", roles_.list_required(),
                          ", which --columns ", column.names[0], "=HEADING,... can point to");
      }
    }
  }

  void note_doubtful_first_row(char const* remedy) {
    auto const& row = top_.row;
    if (!row || top_.header || (!top_.titles.empty() && is_other_header(top_.titles.back())))
      return;
    bool const is_pandas = row->place.number() == 1 && row->separator != ' ' && row->counts_from(0);
    if (!is_pandas && !top_.has_words) return;
    layout_.notes.push_back(concat("took line ", row->place.number(), ", ",
                                   excerpt(row->place.line()), ", as the first row; if it is ",
                                   is_pandas ? "pandas'" : "a", " header, ", remedy));
  }

  /// The count is left for `TextTable`, which meets those of any later scans too.
  void take_count() {
    auto& titles = top_.titles;
    if (!rules_.may_be_counted || titles.empty() || titles.back().fields.size() != 1) return;
    TopLine const count = titles.back();
    if (!parse_number<std::uint64_t>(count.fields[0])) return;
    if (top_.header && !top_.header->is_comment) return;
    layout_.is_counted = true;
    std::string_view const rest = count.place.rest();
    top_.before_rows =
        count.place.reading({count.place.line().begin(), rest.end()}, count.place.number() - 1);
    titles.pop_back();
  }

  /// Nothing that could be a damaged row is skipped, unless a header shows that rows begin later.
  void skip_title(TopLine const& title) {
    bool const above_header = top_.header && title.place.number() < top_.header->place.number();
    bool const is_header = &title == &top_.titles.back() && is_other_header(title);
    bool const like_a_row = title.fields.size() == layout_.width ||
                            title.numbers() == title.fields.size() ||
                            parse_number<double>(title.fields[0]).has_value();
    if (!above_header && !is_header && title.numbers() > 0 && like_a_row) {
      title.place.fail(excerpt(title.place.line()), " is not a row of ", layout_.width,
                       top_.has_words ? " fields" : " numbers",
                       "; if it is a title, start it with #", names_advice());
    }
    layout_.notes.push_back(
        concat("skipped line ", title.place.number(),
               is_header ? " as a header: " : " as a title: ", excerpt(title.place.line())));
  }

  TableRules const& rules_;
  ColumnRoles roles_;
  TableTop top_;
  TableLayout layout_;
};

}  // namespace

TableLayout find_layout(LineReader& lines, TableRules const& rules) {
  return LayoutFinder(lines, rules).find(lines);
}

}  // namespace korral::io::detail
