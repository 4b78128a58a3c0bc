// Points in the layout that a neighbour search reads fastest. A point's place here is its *slot*.
#pragma once

#include <cstdint>

#include <korral/core/backend/simd.hpp>
#include <korral/core/index.hpp>
#include <korral/core/vector3.hpp>

namespace korral::detail {

/// Aligned, so that a GPU loads it whole. A point that isn't finite is held as NaNs.
template <class T>
struct alignas(16) IndexedPoint {
  Vector3<T> position;
  std::int32_t index;
};

/// A GPU gets an array of whole points, and a CPU an array for each coordinate.
template <class T, bool Interleaved>
class PointStore;

template <class T>
class PointStore<T, true> {
 public:
  static constexpr Index point_bytes = sizeof(IndexedPoint<T>);

  PointStore() = default;
  PointStore(void* memory, Index /*capacity*/) : points_(static_cast<IndexedPoint<T>*>(memory)) {}

  KOKKOS_FORCEINLINE_FUNCTION IndexedPoint<T> operator[](int slot) const { return points_[slot]; }
  KOKKOS_FORCEINLINE_FUNCTION void set(int slot, IndexedPoint<T> const& point) const {
    points_[slot] = point;
  }

 private:
  IndexedPoint<T>* points_ = nullptr;
};

template <class T>
class PointStore<T, false> {
 public:
  static constexpr Index point_bytes = 3 * sizeof(T) + sizeof(std::int32_t);

  PointStore() = default;
  PointStore(void* memory, Index capacity)
      : x_(static_cast<T*>(memory)),
        y_(x_ + capacity),
        z_(y_ + capacity),
        indices_(reinterpret_cast<std::int32_t*>(z_ + capacity)) {}

  KOKKOS_FORCEINLINE_FUNCTION IndexedPoint<T> operator[](int slot) const {
    return {{x_[slot], y_[slot], z_[slot]}, indices_[slot]};
  }
  KOKKOS_FORCEINLINE_FUNCTION void set(int slot, IndexedPoint<T> const& point) const {
    x_[slot] = point.position.x;
    y_[slot] = point.position.y;
    z_[slot] = point.position.z;
    indices_[slot] = point.index;
  }

  /// The positions from `slot` on, one in each lane.
  template <class Real>
  [[gnu::always_inline]] Vector3<Real> lanes(int slot) const {
    return {backend::load_lanes<Real>(x_ + slot), backend::load_lanes<Real>(y_ + slot),
            backend::load_lanes<Real>(z_ + slot)};
  }

 private:
  T* x_ = nullptr;
  T* y_ = nullptr;
  T* z_ = nullptr;
  std::int32_t* indices_ = nullptr;
};

template <class T, class Exec>
using PointStoreFor = PointStore<T, backend::Traits<Exec>::is_gpu>;

/// A search reads 32 slots at once, from any slot on, so a store has that many NaNs at its end.
constexpr Index padded_slots(Index points) { return (points + 63) / 32 * 32; }

}  // namespace korral::detail
