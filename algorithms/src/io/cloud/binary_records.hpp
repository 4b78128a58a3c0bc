// Reads the points of a binary cloud file.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

/// A known number of records that lie in the file as they are.
class BinaryRecords : public RecordSource {
 public:
  BinaryRecords(ByteStream stream, RecordFormat record, Index count)
      : stream_(std::move(stream)), promised_(count), end_(count) {
    format = std::move(record);
    Index const room = stream_.bytes_left().value_or(-1);
    if (room >= 0 && room / format.bytes < count)
      stream_.fail_at(stream_.position() + room, ended_early(room / format.bytes, count));
    if (room >= 0) sure_points = count;
  }

  std::string_view next() override {
    Index const count = std::min(end_ - done_, block_bytes / format.bytes + 1);
    if (count == 0) {
      if (has_end_) finish();
      return {};
    }
    std::string_view const records = take_records(count);
    Index const found = std::ssize(records) / format.bytes;
    done_ += found;
    if (found < count) stream_.fail_at(stream_.position(), ended_early(done_, promised_));
    return records;
  }

  InputFile const& file() const override { return stream_.file(); }

  void narrow(Share const& share) override {
    done_ = share.begin(promised_);
    end_ = done_ + share.size(promised_);
    has_end_ = share.part == share.parts - 1;
    sure_points = share.size(sure_points);
    skip_records(done_);
  }

 protected:
  virtual void skip_records(Index count) {
    if (count > std::numeric_limits<Index>::max() / 2 / format.bytes)
      stream_.fail_at(0, ended_early(0, promised_));
    stream_.restrict_to(count * format.bytes);
  }

  virtual std::string_view take_records(Index count) { return stream_.take(count * format.bytes); }

  /// PCL pads a file with zeros. Anything else that is long enough is points that the header omits.
  virtual void finish() {
    Index const end = stream_.position();
    if (std::ssize(stream_.peek(format.bytes)) < format.bytes) return;
    for (auto rest = stream_.take(block_bytes); !rest.empty(); rest = stream_.take(block_bytes)) {
      if (rest.find_first_not_of('\0') != rest.npos) stream_.fail_at(end, too_many(promised_));
    }
  }

  ByteStream& stream() { return stream_; }

 private:
  ByteStream stream_;
  Index promised_;
  Index end_;
  bool has_end_ = true;
  Index done_ = 0;
};

}  // namespace korral::io::detail
