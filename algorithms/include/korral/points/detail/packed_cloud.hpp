// A copy of a cloud with each point's coordinates and fields side by side, in an order that is near
// that of the cells. Merging a large cloud's points where they lie would miss the cache at each.
#pragma once

#include <korral/core/detail/sorting/sort_with_rows.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/points/detail/cell_keys.hpp>
#include <korral/points/detail/job.hpp>

namespace korral::points::detail {

template <class T>
class PackedCloud {
 public:
  using Word = std::uint64_t;
  static constexpr int most_columns = 12;

  int row_words = 0;
  Word* words = nullptr;

  /// An empty one, for a cloud that stays where it is.
  PackedCloud() = default;

  /// Stays empty unless a copy pays, and the job never asks for a point's number.
  template <class Exec>
  PackedCloud(Exec const& exec, KeyedCloud<T> const& cloud, DecimateJob<T> const& job,
              Scratch<Exec>& scratch)
      : points_(cloud.points) {
    Index columns = 0;
    for (FieldArray const& field : job.fields) columns += field.width;
    bool const merges = job.options.keep == Keep::centroid || job.options.keep == Keep::center;
    if (!merges || job.wants_indices || columns > most_columns || !cloud.has_keys() ||
        points_.size() >> 32 != 0)
      return;
    if (job.fields.empty() &&
        (cloud.key_bits() > 32 || job.wants_cells || job.options.keep == Keep::center))
      return;

    Index bytes = 3 * sizeof(T);
    for (FieldArray const& field : job.fields) {
      bytes = ceil_div(bytes, field.bytes) * field.bytes;
      for (Index c = 0; c < field.width; ++c, bytes += field.bytes)
        columns_[column_count_++] = {field.data + c * field.column_stride, field.row_stride,
                                     field.bytes, static_cast<int>(bytes)};
    }
    row_words = static_cast<int>(ceil_div(bytes, sizeof(Word)));
    // Coordinates alone are read only once, so they gain less.
    Index const least_bytes = (job.fields.empty() ? 2 : 1) * bytes_worth_moving<Exec>;
    if (row_words <= 16 && points_.size() * bytes >= least_bytes &&
        is_scattered(exec, cloud, scratch))
      words = scratch.template take<Word>(exec, points_.size() * row_words);
  }

  bool is_empty() const { return words == nullptr; }

  /// Makes `cloud` and `job` name the copy.
  void replace(KeyedCloud<T>& cloud, DecimateJob<T>& job) const {
    auto const* const first = reinterpret_cast<T const*>(words);
    Index const row_bytes = row_words * Index{sizeof(Word)};
    Index const size = points_.size();
    Index const stride = row_bytes / Index{sizeof(T)};
    cloud.points = job.points = Triples<T const>{
        {first, size, stride}, {first + 1, size, stride}, {first + 2, size, stride}};
    Index column = 0;
    for (FieldArray& field : job.fields) {
      if (field.width == 0) continue;
      field.data = reinterpret_cast<unsigned char*>(words) + columns_[column].offset;
      field.row_stride = row_bytes;
      field.column_stride = field.bytes;
      column += field.width;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Word* row) const {
    Vector3<T> const p = points_[i];
    Word open = 0;
    int at = 0;
    auto const append = [&](Word bits, int offset) {
      if (offset / 8 != at) {
        row[at] = open;
        at = offset / 8;
        open = 0;
      }
      open |= bits << offset % 8 * 8;
    };
    append(Kokkos::bit_cast<BitsOf<T>>(p.x), 0);
    append(Kokkos::bit_cast<BitsOf<T>>(p.y), sizeof(T));
    append(Kokkos::bit_cast<BitsOf<T>>(p.z), 2 * sizeof(T));
    for (int c = 0; c < column_count_; ++c) {
      Column const& column = columns_[c];
      append(FieldArray{column.data, 0, 1, column.stride, 0, column.bytes, false, 0, Merge::first}
                 .load(i, 0),
             column.offset);
    }
    append(0, 8 * row_words);
  }

  /// Whether points that follow each other mostly lie far apart, as those of a scan don't.
  template <class Exec>
  KORRAL_HOLDS_LAMBDAS static bool is_scattered(Exec const& exec, KeyedCloud<T> const& cloud,
                                                Scratch<Exec> scratch) {
    constexpr Index samples = 256;
    auto const pairs = static_cast<std::uint64_t>(cloud.points.size() - 1);
    return 2 * korral::transform_reduce(
                   "korral::points::decimate::sample", exec, 0, samples,
                   KOKKOS_LAMBDA(Index k) {
                     auto const i = static_cast<Index>(RandomStream(0, k).bits() % pairs);
                     std::uint64_t const a = cloud.key(cloud.points[i]);
                     std::uint64_t const b = cloud.key(cloud.points[i + 1]);
                     return Max{}(a, b) - Min{}(a, b) > cloud.packing.end / 256;
                   },
                   scratch) >
           samples;
  }

 private:
  struct Column {
    unsigned char* data;
    Index stride;
    int bytes;
    int offset;  ///< In the copy's row.
  };

  Triples<T const> points_ = {};
  Kokkos::Array<Column, most_columns> columns_ = {};
  int column_count_ = 0;
};

}  // namespace korral::points::detail
