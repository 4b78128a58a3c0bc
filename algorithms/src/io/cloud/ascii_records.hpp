// Reads the points of an ASCII PCD or PLY file.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

/// The rows under a PCD or PLY header, which Kokkos' host threads parse.
class AsciiRecords : public RecordSource {
 public:
  /// `stream` stands after the header, which had `header_lines` lines.
  AsciiRecords(ByteStream stream, Index header_lines, RecordFormat record, Index count);

  std::string_view next() override;
  InputFile const& file() const override { return blocks_.file(); }
  void narrow(Share const& share) override;

 protected:
  virtual bool has_extras() const { return false; }
  /// Takes from a row's values those that belong to no column.
  virtual void drop_extras(LineReader const& /*row*/, Fields& /*values*/) const {}
  virtual Index rows_after_points() const { return 0; }
  virtual void finish();

  /// Moves `lines()` to the next row, without parsing it. Returns false at the end.
  bool next_row();
  LineReader const& lines() const { return lines_; }

 private:
  void parse_block();
  void parse_rows(LineReader rows, std::string& records) const;

  TextBlocks blocks_;
  LineReader lines_;
  Index promised_;
  Index done_ = 0;
  bool is_counted_ = false;
  std::vector<std::string> parts_;
  std::size_t next_part_ = 0;
};

}  // namespace korral::io::detail
