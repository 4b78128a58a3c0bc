#include "graph/edge_rows.hpp"

#include <korral/core/detail/support/host_tasks.hpp>

#include "text/text_table.hpp"

namespace korral::io::detail {
namespace {

void parse_part(RowFormat const& format, LineReader const& lines, Progress before, EdgePart& part) {
  part.progress = before;
  part.ends.clear();
  part.weights.clear();
  part.names.clear();
  part.unescaped.clear();
  format.parse(lines, part);
}

void append(EdgePart const& part, EdgeRows& all) {
  std::size_t const before = all.low.size();
  all.low.insert(all.low.end(), part.ends.begin(), part.ends.end());
  all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
  std::int64_t bits = 0;
  for (std::int64_t const id : part.ends) bits |= id;
  if (bits >> 32 == 0 && all.high.empty()) return;
  all.high.resize(before);
  for (std::int64_t const id : part.ends) all.high.push_back(static_cast<std::int32_t>(id >> 32));
}

/// Room that is never filled costs nothing, but growing copies all that there is.
void reserve_for_file(EdgeRows& all, double blocks) {
  constexpr double margin = 1.25;
  auto const reserve = [&](auto& values) {
    values.reserve(static_cast<std::size_t>(margin * blocks * static_cast<double>(values.size())));
  };
  reserve(all.low);
  reserve(all.weights);
}

}  // namespace

EdgeRows read_edge_rows(TextBlocks& blocks, LineReader start, RowFormat const& format,
                        Share const& share) {
  Index const rows_before =
      std::min(blocks.narrow(start, share, format.is_row).before, format.most_rows);
  EdgeRows all{{}, {}, {}, 0, start};
  Progress progress{rows_before};
  std::vector<EdgePart> parts;
  for (bool first = true;; first = false) {
    std::vector<LineReader> const readers = blocks.share_out(all.end);
    parts.resize(std::max(parts.size(), readers.size()));
    Progress const assumed = progress;
    run_host_tasks("korral::io::graph::parse", std::ssize(readers),
                   [&](Index p) { parse_part(format, readers[p], assumed, parts[p]); });
    if (format.finish_block) format.finish_block(std::span(parts).first(readers.size()));
    for (std::size_t p = 0; p < readers.size(); ++p) {
      EdgePart& part = parts[p];
      Index const rows = part.progress.rows - assumed.rows;
      char const mark = part.progress.decimal_mark;
      if (rows > format.most_rows - progress.rows ||
          (mark != 0 && progress.decimal_mark != 0 && mark != progress.decimal_mark)) {
        parse_part(format, readers[p], progress, part);
        progress = part.progress;
      } else {
        for (std::size_t k = 0; format.rows_are_sources && k < part.ends.size(); k += 2) {
          part.ends[k] += progress.rows - assumed.rows;
        }
        progress = {progress.rows + rows, std::max(mark, progress.decimal_mark)};
      }
      append(part, all);
    }
    if (first && !readers.empty()) {
      reserve_for_file(all, static_cast<double>(blocks.file().stored_size()) /
                                static_cast<double>(blocks.block().size() * share.parts));
    }
    if (!blocks.advance(all.end)) break;
  }
  require_one_decimal_mark(progress.decimal_mark, share, blocks.file().name());
  all.rows = share.sum(progress.rows - rows_before);
  all.end = LineReader(blocks.file().name(), {}, share.gather(all.end.number()).back());
  return all;
}

void add_weight(LineReader const& lines, double weight, Weights use, EdgePart& part) {
  if (!is_allowed(weight, use)) {
    lines.fail("the weight is ", weight, ", but can't be ",
               std::isnan(weight) ? "NaN" : "negative");
  }
  if (use != Weights::skip) part.weights.push_back(weight);
}

}  // namespace korral::io::detail
