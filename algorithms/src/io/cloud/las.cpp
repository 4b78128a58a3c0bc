// The points of a LAS file.
#include "cloud/binary_records.hpp"
#include "cloud/laz.hpp"

namespace korral::io::detail {
namespace {

class LasRecords : public BinaryRecords {
 public:
  /// `tail` is where waveforms or extended records follow the points, or 0.
  LasRecords(ByteStream stream, RecordFormat const& record, Index count, Index tail)
      : BinaryRecords(std::move(stream), record, count), count_(count), tail_(tail) {}

 private:
  void finish() override {
    Index const end = stream().position();
    if (tail_ == 0) return BinaryRecords::finish();
    if (tail_ < end)
      stream().fail_at(tail_, ended_early(count_ - 1 - (end - tail_ - 1) / format.bytes, count_));
    if (tail_ - end >= format.bytes) stream().fail_at(end, too_many(count_));
  }

  Index count_;
  Index tail_;
};

}  // namespace

std::unique_ptr<RecordSource> open_las(ByteStream stream) {
  LasOpening const opening = read_las_opening(stream);
  auto source = opening.compression
                    ? open_laz(std::move(stream), opening)
                    : std::make_unique<LasRecords>(std::move(stream), opening.record,
                                                   opening.points, opening.tail);
  source->notes = opening.notes;
  return source;
}

}  // namespace korral::io::detail
