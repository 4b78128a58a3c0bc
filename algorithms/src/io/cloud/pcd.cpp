#include "cloud/pcd.hpp"

#include <lzf.h>

#include "cloud/ascii_records.hpp"
#include "cloud/binary_records.hpp"

namespace korral::io::detail {
namespace {

std::string decompress(ByteStream& stream, PcdHeader const& header) {
  constexpr Index sizes_bytes = 8;
  constexpr std::uint64_t best_lzf_ratio = 88;  // Three bytes can stand for 264.
  Index const start = stream.position();
  std::string_view const sizes = stream.take(sizes_bytes);
  if (sizes.size() < sizes_bytes)
    stream.fail_at(start, "the file ends before its compressed block");
  auto const packed = load<std::uint32_t>(&sizes.front());
  auto const unpacked = load<std::uint32_t>(&sizes[4]);
  std::string_view const block = stream.take(packed);
  if (block.size() < packed) {
    stream.fail_at(stream.position(), "the file ends after ", block.size(),
                   " of the compressed block's ", packed, " bytes");
  }
  if (unpacked / header.record.bytes != header.points || unpacked % header.record.bytes != 0) {
    stream.fail_at(start + 4, "the compressed block holds ", unpacked, " bytes, not the header's ",
                   header.points, " points of ", header.record.bytes);
  }
  std::string data(unpacked <= packed * best_lzf_ratio ? unpacked : 0, '\0');
  if (data.empty() || lzf_decompress(&block.front(), packed, data.data(), unpacked) != unpacked)
    stream.fail_at(start + sizes_bytes, "the compressed block is damaged");
  return data;
}

/// One LZF block, which holds field after field.
class CompressedRecords : public RecordSource {
 public:
  CompressedRecords(ByteStream stream, PcdHeader const& header) : stream_(std::move(stream)) {
    if (header.points > 0) by_field_ = decompress(stream_, header);
    format = header.record;
    sure_points = end_ = total_ = header.points;
  }

  std::string_view next() override {
    Index const count = std::min(end_ - done_, block_bytes / format.bytes + 1);
    records_.resize(count * format.bytes);
    for (StoredColumn const& column : format.columns) {
      Index const bytes = column.count * bytes_of(column.type);
      char const* const from = by_field_.data() + column.first_byte * total_ + done_ * bytes;
      for (Index i = 0; i < count; ++i)
        std::memcpy(&records_[i * format.bytes + column.first_byte], from + i * bytes, bytes);
    }
    done_ += count;
    return records_;
  }

  InputFile const& file() const override { return stream_.file(); }

  void narrow(Share const& share) override {
    done_ = share.begin(total_);
    sure_points = share.size(total_);
    end_ = done_ + sure_points;
  }

 private:
  ByteStream stream_;
  std::string by_field_;
  std::string records_;
  Index total_;
  Index done_ = 0;
  Index end_;
};

/// PCL leaves a point's padding out of its text, and ROS and others write it.
class PcdRows : public AsciiRecords {
 public:
  PcdRows(ByteStream stream, Index header_lines, PcdHeader const& header)
      : AsciiRecords(std::move(stream), header_lines, header.record, header.points),
        is_padding_(header.is_padding) {}

 private:
  void drop_extras(LineReader const& /*row*/, Fields& values) const override {
    if (values.size() != is_padding_.size()) return;
    std::size_t kept = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!is_padding_[k]) values[kept++] = values[k];
    }
    values.resize(kept);
  }

  std::vector<bool> is_padding_;
};

}  // namespace

std::unique_ptr<RecordSource> open_pcd(ByteStream stream) {
  LineReader lines = stream.header_lines();
  PcdHeader const header = read_pcd_header(lines);
  stream.pass(lines);
  if (header.encoding == CloudEncoding::ascii)
    return std::make_unique<PcdRows>(std::move(stream), lines.number(), header);
  if (header.encoding == CloudEncoding::binary)
    return std::make_unique<BinaryRecords>(std::move(stream), header.record, header.points);
  return std::make_unique<CompressedRecords>(std::move(stream), header);
}

}  // namespace korral::io::detail
