// Other elements are walked as well, so that a cut file or a wrong count can't pass.
#include "cloud/ply.hpp"

#include "cloud/ascii_records.hpp"
#include "cloud/binary_records.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

std::string describe(PlyElement const& element) {
  return concat("the ", element.count, " of the element ", excerpt(element.name),
                " that its header promises");
}

/// Appends the values that aren't lists to `records`, if it is given.
void walk_binary(ByteStream& stream, PlyElement const& element, Index rows, bool big_endian,
                 std::string* records) {
  std::string const what = describe(element);
  for (Index row = 0; row < rows; ++row) {
    for (PlyProperty const& property : element.properties) {
      Scalar const first = property.length_type.value_or(property.type);
      std::string bytes(stream.take_all(bytes_of(first), what));
      if (!property.length_type) {
        if (records != nullptr) *records += bytes;
        continue;
      }
      if (big_endian) std::ranges::reverse(bytes);
      Index const length = with_scalar(
          first, [&]<class T>(T) { return static_cast<Index>(+load<T>(bytes.data())); });
      if (length < 0 || length > std::numeric_limits<std::uint32_t>::max())
        stream.fail_at(stream.position(), "the list ", excerpt(property.name), " has length ",
                       length);
      stream.skip(length * bytes_of(property.type), what);
    }
  }
}

void skip_binary(ByteStream& stream, std::vector<PlyElement> const& elements, bool big_endian) {
  for (auto const& element : elements)
    walk_binary(stream, element, element.count, big_endian, nullptr);
}

class BinaryPly : public BinaryRecords {
 public:
  BinaryPly(ByteStream stream, PlyHeader const& header)
      : BinaryRecords(std::move(stream), header.record, header.vertices.count), header_(header) {}

 private:
  std::string_view take_records(Index count) override {
    if (!header_.vertices.has_lists()) return BinaryRecords::take_records(count);
    records_.clear();
    walk_binary(stream(), header_.vertices, count, format.big_endian, &records_);
    return records_;
  }

  void skip_records(Index count) override {
    if (!header_.vertices.has_lists()) return BinaryRecords::skip_records(count);
    walk_binary(stream(), header_.vertices, count, format.big_endian, nullptr);
  }

  void finish() override {
    skip_binary(stream(), header_.after, format.big_endian);
    BinaryRecords::finish();
  }

  PlyHeader header_;
  std::string records_;
};

/// Leaves in `values` those that aren't part of a list.
void drop_lists(LineReader const& row, PlyElement const& element, Fields& values) {
  auto next = values.begin();
  for (PlyProperty const& property : element.properties) {
    Index const length = property.length_type && next != values.end()
                             ? read_whole(row, *next, "the length of a list")
                             : 0;
    if (length >= values.end() - next)
      row.fail(excerpt(row.line()), " is too short for the element ", excerpt(element.name));
    next = property.length_type ? values.erase(next, next + length + 1) : next + 1;
  }
  if (next != values.end())
    row.fail(excerpt(row.line()), " is too long for the element ", excerpt(element.name));
}

class AsciiPly : public AsciiRecords {
 public:
  AsciiPly(ByteStream stream, Index header_lines, PlyHeader const& header)
      : AsciiRecords(std::move(stream), header_lines, header.record, header.vertices.count),
        header_(header) {
    skip(header.before);
  }

 private:
  bool has_extras() const override { return header_.vertices.has_lists(); }

  void drop_extras(LineReader const& row, Fields& values) const override {
    drop_lists(row, header_.vertices, values);
  }

  Index rows_after_points() const override {
    Index rows = 0;
    for (PlyElement const& element : header_.after)
      rows = std::min(rows + std::min(element.count, Index{1} << 60), Index{1} << 60);
    return rows;
  }

  void finish() override {
    skip(header_.after);
    AsciiRecords::finish();
  }

  void skip(std::vector<PlyElement> const& elements) {
    Fields values;
    for (PlyElement const& element : elements) {
      for (Index row = 0; row < element.count; ++row) {
        if (!next_row()) lines().fail("the file ends within ", describe(element));
        LineReader::split(lines().line(), ' ', values);
        drop_lists(lines(), element, values);
      }
    }
  }

  PlyHeader header_;
};

}  // namespace

std::unique_ptr<RecordSource> open_ply(ByteStream stream) {
  LineReader lines = stream.header_lines();
  PlyHeader const header = read_ply_header(lines);
  stream.pass(lines);
  std::unique_ptr<RecordSource> source;
  if (header.encoding == CloudEncoding::ascii) {
    source = std::make_unique<AsciiPly>(std::move(stream), lines.number(), header);
  } else {
    skip_binary(stream, header.before, header.record.big_endian);
    source = std::make_unique<BinaryPly>(std::move(stream), header);
  }
  source->notes = header.notes;
  return source;
}

}  // namespace korral::io::detail
