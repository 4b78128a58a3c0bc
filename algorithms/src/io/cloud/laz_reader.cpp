// LAZ's chunks are compressed apart, so each of the host's threads unpacks some with its own
// reader.
#include <fstream>

#include <korral/core/detail/support/host_tasks.hpp>

#include "cloud/laszip_handle.hpp"
#include "cloud/laz.hpp"
#include "cloud/laz_chunks.hpp"

namespace korral::io::detail {
namespace {

/// A file in which the number at one place reads as 1.
class MendedFile : public std::filebuf {
 public:
  MendedFile(std::string const& name, Index place) : place_(place) {
    open(name, std::ios::in | std::ios::binary);
  }

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    bool const is_there = place_ > 0 && pubseekoff(0, std::ios::cur) == place_;
    count = std::filebuf::xsgetn(bytes, count);
    if (is_there && count > 0) bytes[0] = 1;
    return count;
  }

  Index place_;
};

class Unpacker {
 public:
  Unpacker(std::string const& name, int format, Index point_bytes, Index wave_version_place)
      : buffer_(name, wave_version_place),
        laszip_(name, format, point_bytes),
        point_bytes_(point_bytes) {
    laszip_BOOL is_compressed = 0;
    laszip_.check(laszip_open_reader_stream(laszip_.get(), file_, &is_compressed), "open it");
    if (is_compressed == 0) fail(name, "LASzip doesn't find its own record");
  }

  void unpack(Index begin, Index end) {
    if (begin != next_) laszip_.check(laszip_seek_point(laszip_.get(), begin), "read it");
    records_.resize((end - begin) * point_bytes_);
    for (next_ = begin; next_ < end;) {
      char* const record = &records_[(next_ - begin) * point_bytes_];
      step();
      laszip_.point_to_record(record);
    }
  }

  void step() {
    laszip_.check(laszip_read_point(laszip_.get()), "read it");
    ++next_;
  }

  std::string_view records() const { return records_; }
  Index position() { return file_.tellg(); }

 private:
  MendedFile buffer_;
  std::istream file_{&buffer_};
  LaszipHandle laszip_;
  Index point_bytes_;
  Index next_ = 0;
  std::string records_;
};

class LazRecords : public RecordSource {
 public:
  LazRecords(ByteStream stream, LasOpening const& opening)
      : stream_(std::move(stream)),
        chunks_(find_chunks(stream_, opening)),
        total_(opening.points),
        end_(total_) {
    format = opening.record;
    sure_points = total_;
    constexpr Index most_bytes = Index{1} << 26;
    auto& starts = chunks_.starts;
    starts.push_back(total_);
    is_parallel_ = starts.size() > 2 && std::ranges::adjacent_find(starts, [&](Index a, Index b) {
                                          return (b - a) * format.bytes > most_bytes;
                                        }) == starts.end();
  }

  std::string_view next() override {
    if (given_ == ready_) unpack_more();
    return given_ < ready_ ? unpackers_[given_++]->records() : std::string_view{};
  }

  InputFile const& file() const override { return stream_.file(); }

  void narrow(Share const& share) override {
    done_ = share.begin(total_);
    sure_points = share.size(total_);
    end_ = done_ + sure_points;
  }

 private:
  void unpack_more() {
    std::vector<Index> cuts{done_};
    while (cuts.back() < end_ && std::ssize(cuts) <= (is_parallel_ ? host_threads() : 1)) {
      Index cut = std::min(cuts.back() + block_bytes / format.bytes, total_);
      if (is_parallel_) cut = *std::ranges::lower_bound(chunks_.starts, cut);
      cuts.push_back(std::min(cut, end_));
    }
    given_ = 0;
    ready_ = cuts.size() - 1;
    done_ = cuts.back();
    while (unpackers_.size() < ready_) {
      unpackers_.push_back(std::make_unique<Unpacker>(file().name(), format.las->point_format,
                                                      format.bytes, chunks_.wave_version_place));
    }
    run_host_tasks("korral::io::cloud::unpack", static_cast<Index>(ready_), [&](Index t) {
      unpackers_[t]->unpack(cuts[t], cuts[t + 1]);
      check_chunk_end(*unpackers_[t], cuts[t + 1]);
    });
  }

  /// A damaged chunk shows by ending at the wrong byte, which LASzip sees only as it starts the
  /// next.
  void check_chunk_end(Unpacker& unpacker, Index point) const {
    if (!chunks_.end) return;
    if (point < total_ && (is_parallel_ || point == end_)) unpacker.step();
    if (point == total_ && unpacker.position() != *chunks_.end) {
      stream_.fail_at(unpacker.position(), "the ", total_,
                      " points that its header promises end here, and not at byte ", *chunks_.end,
                      "; the count is wrong, or the file is damaged");
    }
  }

  ByteStream stream_;
  LazChunks chunks_;
  Index total_;
  Index done_ = 0;
  Index end_;
  bool is_parallel_ = false;
  std::vector<std::unique_ptr<Unpacker>> unpackers_;
  std::size_t given_ = 0;
  std::size_t ready_ = 0;
};

}  // namespace

std::unique_ptr<RecordSource> open_laz(ByteStream stream, LasOpening const& opening) {
  return std::make_unique<LazRecords>(std::move(stream), opening);
}

}  // namespace korral::io::detail
