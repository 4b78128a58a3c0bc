// Means over each cell, in double. What is summed is the offset from the cell's first point, so
// that survey coordinates and 64-bit times lose no digits. An accumulator holds that same point.
#pragma once

#include <korral/core/backend/memory.hpp>
#include <korral/core/coordinates.hpp>
#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/field_array.hpp>

namespace korral::points::detail {

using RealSums = PartialSums<Vector3<double>>;

/// Floats have digits to spare in a double.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<double> anchor_of(CellGroups const& groups,
                                                      Triples<T const> const& points, Index c) {
  return sizeof(T) == sizeof(double) ? static_cast<Vector3<double>>(points[groups.first(c)])
                                     : Vector3<double>{};
}

/// Only sums, if there is room for new partial sums; the functions below likewise.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void write_centroids(Exec const& exec, CellGroups const& groups,
                                          Triples<T const> const& points, RealSums const& sums,
                                          Triples<T> const& out, Scratch<Exec> scratch) {
  sum_cells(
      "korral::points::decimate::centroids", exec, groups, sums,
      sizeof(T) == sizeof(double) ? Terms::offsets : Terms::values,
      KOKKOS_LAMBDA(Index c, Index k) {
        constexpr Index lookahead = 16;
        if (k + lookahead < groups.kept) backend::prefetch(&points.x[groups.order[k + lookahead]]);
        return static_cast<Vector3<double>>(points[groups.order[k]]) - anchor_of(groups, points, c);
      },
      KOKKOS_LAMBDA(Index c, Vector3<double> const& sum) {
        if (sums.after != nullptr) return;
        out.set(groups.row(c), static_cast<Vector3<T>>(anchor_of(groups, points, c) +
                                                       sum / static_cast<double>(groups.size(c))));
      },
      scratch);
}

/// Up to three columns of a field, from `first_column` on.
struct MeanOfColumns {
  CellGroups groups;
  FieldArray in;
  FieldArray out;
  Index first_column;
  bool writes;

  KOKKOS_FORCEINLINE_FUNCTION Vector3<double> operator()(Index c, Index k) const {
    Index const i = groups.order[k];
    if (in.merge == Merge::normal) {
      Vector3<double> const normal{in.to_real(in.load(i, 0)), in.to_real(in.load(i, 1)),
                                   in.to_real(in.load(i, 2))};
      return is_finite(normal) ? normal : Vector3<double>{};
    }
    Index const first = groups.first(c);
    return {offset(i, first, first_column), offset(i, first, first_column + 1),
            offset(i, first, first_column + 2)};
  }

  KOKKOS_FUNCTION void operator()(Index c, Vector3<double> const& sum) const {
    if (!writes) return;
    double const sums[] = {sum.x, sum.y, sum.z};
    double const length = Kokkos::sqrt(dot(sum, sum));
    for (Index column = first_column; column < Kokkos::min(first_column + 3, in.width); ++column) {
      RawNumber const first = in.load(groups.first(c), column);
      double const part = sums[column - first_column];
      RawNumber merged = 0;
      if (in.merge != Merge::normal) {
        merged = shifted(first, part / static_cast<double>(groups.size(c)));
      } else if (length > 0) {
        merged = in.from_real(part / length);
      } else if (!Kokkos::isfinite(in.to_real(first))) {
        merged = first;
      }
      out.store(groups.row(c), column, merged);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION double real_anchor(RawNumber raw) const {
    double const value = in.to_real(raw);
    return Kokkos::isfinite(value) ? value : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION double offset(Index i, Index first, Index column) const {
    if (column >= in.width) return 0;
    RawNumber const value = in.load(i, column);
    RawNumber const anchor = in.load(first, column);
    if (in.is_real) return in.to_real(value) - real_anchor(anchor);
    std::uint64_t const a = in.ordered(value);
    std::uint64_t const b = in.ordered(anchor);
    if (in.bytes < 8) return static_cast<double>(static_cast<std::int64_t>(a - b));
    return a < b ? -static_cast<double>(b - a) : static_cast<double>(a - b);
  }

  KOKKOS_FUNCTION RawNumber shifted(RawNumber anchor, double mean) const {
    if (in.is_real) return in.from_real(real_anchor(anchor) + mean);
    double const steps = Kokkos::floor(mean + 0.5);
    auto const size = static_cast<std::uint64_t>(Kokkos::abs(steps));
    return steps < 0 ? anchor - size : anchor + size;
  }
};

/// One column of floats or of integers of up to 16 bits, which a double sums with digits to spare.
struct MeanOfNarrow {
  CellGroups groups;
  FieldArray in;
  FieldArray out;

  static bool suits(FieldArray const& field) {
    return field.merge == Merge::mean && !field.has_no_data && field.width == 1 &&
           field.bytes <= (field.is_real ? 4 : 2);
  }

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index /*c*/, Index k) const {
    RawNumber const value = in.load(groups.order[k], 0);
    return in.is_real ? double{Kokkos::bit_cast<float>(static_cast<std::uint32_t>(value))}
                      : static_cast<double>(static_cast<int>(value ^ in.sign));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index c, double sum) const {
    if (groups.row(c) < 0) return;
    double const mean = sum / static_cast<double>(groups.size(c));
    out.store(groups.row(c), 0,
              in.is_real ? in.from_real(mean)
                         : static_cast<RawNumber>(floor_to_integer(mean + 0.5)) ^ in.sign);
  }
};

/// The centroids and such a column together, which reads each point once.
template <class T>
struct CentroidAndMean {
  struct Sum {
    Vector3<double> position;
    double value = 0;

    friend KOKKOS_FORCEINLINE_FUNCTION Sum operator+(Sum const& a, Sum const& b) {
      return {a.position + b.position, a.value + b.value};
    }
  };

  MeanOfNarrow mean;
  Triples<T const> points;
  Triples<T> out;

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(Index c, Index k) const {
    return {static_cast<Vector3<double>>(points[mean.groups.order[k]]) -
                anchor_of(mean.groups, points, c),
            mean(c, k)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index c, Sum const& sum) const {
    CellGroups const& groups = mean.groups;
    if (groups.row(c) < 0) return;
    out.set(groups.row(c),
            static_cast<Vector3<T>>(anchor_of(groups, points, c) +
                                    sum.position / static_cast<double>(groups.size(c))));
    mean(c, sum.value);
  }
};

template <class Exec>
void write_narrow_means(Exec const& exec, CellGroups const& groups, FieldArray const& in,
                        FieldArray const& out, Scratch<Exec> scratch) {
  MeanOfNarrow const mean{groups, in, out};
  reduce_cells<double>("korral::points::decimate::means", exec, groups, mean, mean, scratch);
}

/// The mean of one column's known values. The first point may have none to be an anchor, so an
/// integer is summed in halves, which doubles hold exactly. The sum's z counts the values.
struct MeanOfKnown {
  CellGroups groups;
  FieldArray in;
  FieldArray out;
  Index column;
  bool writes;

  KOKKOS_FORCEINLINE_FUNCTION Vector3<double> operator()(Index /*c*/, Index k) const {
    RawNumber const value = in.load(groups.order[k], column);
    if (!in.is_known(value)) return {};
    if (in.is_real) return {in.to_real(value), 0, 1};
    std::uint64_t const ordered = in.ordered(value);
    return {static_cast<double>(ordered >> 32), static_cast<double>(ordered & 0xffffffff), 1};
  }

  KOKKOS_FUNCTION void operator()(Index c, Vector3<double> const& sum) const {
    if (!writes) return;
    RawNumber mean = in.no_data;
    if (sum.z > 0 && in.is_real) mean = in.from_real(sum.x / sum.z);
    if (sum.z > 0 && !in.is_real) {
      auto const count = static_cast<std::uint64_t>(sum.z);
      auto const high = static_cast<std::uint64_t>(sum.x);
      std::uint64_t const low = (high % count << 32) + static_cast<std::uint64_t>(sum.y);
      mean = ((high / count << 32) + (low + count / 2) / count) ^ in.sign;
    }
    out.store(groups.row(c), column, mean);
  }
};

template <class Exec>
void write_known_means(Exec const& exec, CellGroups const& groups, FieldArray const& in,
                       Index column, RealSums const& sums, FieldArray const& out,
                       Scratch<Exec> scratch) {
  MeanOfKnown const mean{groups, in, out, column, sums.after == nullptr};
  sum_cells("korral::points::decimate::known_means", exec, groups, sums, Terms::values, mean, mean,
            scratch);
}

template <class Exec>
void write_means(Exec const& exec, CellGroups const& groups, FieldArray const& in,
                 Index first_column, RealSums const& sums, FieldArray const& out,
                 Scratch<Exec> scratch) {
  MeanOfColumns const mean{groups, in, out, first_column, sums.after == nullptr};
  sum_cells("korral::points::decimate::means", exec, groups, sums,
            in.merge == Merge::normal ? Terms::values : Terms::offsets, mean, mean, scratch);
}

}  // namespace korral::points::detail
