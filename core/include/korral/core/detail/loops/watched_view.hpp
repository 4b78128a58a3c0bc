// A View that a loop writes, with the copies that check_order_independence compares it against.
#pragma once

#include <iomanip>
#include <optional>
#include <vector>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/transform_reduce.hpp>

namespace korral::detail {

/// A View's elements, numbered with the last dimension fastest, whatever its layout.
template <class T>
struct Elements {
  static constexpr std::size_t most_dimensions = 8;

  T* data;
  Index count;
  int rank;
  Kokkos::Array<Index, most_dimensions> extents{};
  Kokkos::Array<Index, most_dimensions> strides{};

  template <class View>
  explicit Elements(View const& view)
      : data(view.data()), count(static_cast<Index>(view.size())), rank(View::rank) {
    if constexpr (View::rank > 0) {
      for (int d = 0; d < rank; ++d) {
        extents[d] = static_cast<Index>(view.extent(d));
        strides[d] = static_cast<Index>(view.stride(d));
      }
    }
  }

  KOKKOS_FUNCTION T* address(Index number) const {
    Index offset = 0;
    for (int d = rank - 1; d >= 0; number /= extents[d], --d)
      offset += number % extents[d] * strides[d];
    return data + offset;
  }

  std::vector<Index> indices(Index number) const {
    std::vector<Index> at(rank);
    for (int d = rank - 1; d >= 0; number /= extents[d], --d) at[d] = number % extents[d];
    return at;
  }
};

template <class T>
struct MoveElements {
  Elements<T> elements;
  T* copy;
  bool restore;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (restore) {
      *elements.address(i) = copy[i];
    } else {
      copy[i] = *elements.address(i);
    }
  }
};

template <class T>
struct FirstDifference {
  Elements<T> elements;
  T const* expected;
  double tolerance;

  KOKKOS_FUNCTION Index operator()(Index i) const {
    T const& a = *elements.address(i);
    T const& b = expected[i];
    bool same = a == b;
    if constexpr (std::is_floating_point_v<T>) {
      same = same || (Kokkos::isnan(a) && Kokkos::isnan(b)) ||
             (Kokkos::isfinite(b) && Kokkos::abs(a - b) <= tolerance * Kokkos::abs(b));
    }
    return same ? elements.count : i;
  }
};

struct Difference {
  std::vector<Index> indices;
  std::string description;
};

template <class Exec, class View>
class WatchedView {
  using T = typename View::value_type;
  static_assert(!std::is_const_v<T>,
                "korral::check_order_independence: list the Views that the body writes");

 public:
  WatchedView(Exec const& exec, View const& view, Scratch<Exec>& scratch)
      : exec_(exec),
        label_(view.label()),
        elements_(view),
        start_(scratch.template take<T>(exec, elements_.count)),
        expected_(scratch.template take<T>(exec, elements_.count)) {
    static_cast<void>(accepts<Reaches<Exec, View>>);
    move(start_, false);
  }

  void remember_result() const { move(expected_, false); }
  void restore_start() const { move(start_, true); }
  void restore_result() const { move(expected_, true); }

  std::optional<Difference> compare(double tolerance, Scratch<Exec>& scratch) const {
    std::string const label = "korral::core::check_order_independence::compare";
    Index const first =
        korral::transform_reduce(label, exec_, 0, elements_.count, elements_.count, Min{},
                                 FirstDifference<T>{elements_, expected_, tolerance}, scratch);
    if (first == elements_.count) return {};
    Difference difference{elements_.indices(first), label_ + "("};
    for (Index const index : difference.indices) {
      difference.description += concat(difference.description.back() == '(' ? "" : ", ", index);
    }
    difference.description += ")";
    if constexpr (std::is_arithmetic_v<T>) {
      difference.description += concat(std::setprecision(std::numeric_limits<T>::max_digits10),
                                       " is ", +read_back(label, exec_, elements_.address(first)),
                                       ", not ", +read_back(label, exec_, expected_ + first));
    } else {
      difference.description += " differs";
    }
    return difference;
  }

 private:
  void move(T* copy, bool restore) const {
    backend::for_each_index("korral::core::check_order_independence::copy", exec_, elements_.count,
                            MoveElements<T>{elements_, copy, restore});
  }

  Exec exec_;
  std::string label_;
  Elements<T> elements_;
  T* start_;
  T* expected_;
};

}  // namespace korral::detail
