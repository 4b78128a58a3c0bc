// The calls that code ported from Thrust makes, beyond the plain ones of primitives.hpp.
#pragma once

#include "primitives.hpp"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define KORRAL_PEER_FUNCTION __host__ __device__
#else
#define KORRAL_PEER_FUNCTION
#endif

namespace korral::peers {

struct Record {
  float key;
  std::int32_t id;
  double payload;
};

struct ByKey {
  KORRAL_PEER_FUNCTION bool operator()(Record const& a, Record const& b) const {
    return a.key < b.key;
  }
};

struct IsOdd {
  KORRAL_PEER_FUNCTION bool operator()(std::int32_t x) const { return (x & 1) != 0; }
};

/// Every array but `offsets` has `size` items. Sorts and remove_if work in place. The other jobs
/// read `keys` and `x` or `wide`, and write `keys_out` and `y` or `wide_out`. A merge or set
/// operation takes the two halves of its arrays. A count or a position goes to `count`.
struct Columns {
  std::int64_t size;
  std::int32_t* keys;
  std::int32_t* keys_out;
  float* x;
  float* y;
  float* z;
  double* wide;
  double* wide_out;
  Record* records;
  std::int64_t segments;
  std::int32_t* offsets;
  std::int64_t* count;  ///< In host memory.
};

/// Thrust with pooled scratch memory and `par_nosync`. Segments may be sorted `by_cub` instead.
Jobs thrust_calls(Columns const& columns, bool by_cub);

/// The standard library on one thread, for arrays in host memory.
Jobs standard_calls(Columns const& columns);

}  // namespace korral::peers
