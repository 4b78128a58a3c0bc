// Values that travel with the points, such as intensities, colours, normals and labels.
#pragma once

#include <any>
#include <cmath>

#include <korral/core/detail/support/rules.hpp>
#include <korral/core/workspace.hpp>
#include <korral/points/detail/field_array.hpp>
#include <korral/points/host_cloud.hpp>

namespace korral::points {

/// A row of numbers for each point, and how a cell merges them. It shares a View, whose type it
/// knows only at run time, so that fields of all types go in one list.
template <class Exec = DefaultExecutionSpace>
class Field {
  template <class Shape>
  using ViewOf = Kokkos::View<Shape, Kokkos::LayoutRight, typename Exec::memory_space>;

 public:
  /// `view` has one dimension, or two with a row for each point.
  template <class View>
    requires Kokkos::is_view_v<View>
  // NOLINTNEXTLINE(google-explicit-constructor): so that users can list plain Views
  Field(View const& view, Merge merge = Merge::mean)
      : view_(view),
        type_(scalar_of<typename View::non_const_value_type>),
        is_writable_(!std::is_const_v<typename View::value_type>) {
    static_assert(View::rank == 1 || View::rank == 2,
                  "korral::points::Field: the View must have one or two dimensions");
    static_cast<void>(detail::accepts<detail::Reaches<Exec, View>>);
    Index const bytes = bytes_of(type_);
    array_ = {reinterpret_cast<unsigned char*>(
                  const_cast<typename View::non_const_value_type*>(view.data())),
              static_cast<Index>(view.extent(0)),
              View::rank == 2 ? static_cast<Index>(view.extent(View::rank - 1)) : 1,
              static_cast<Index>(view.stride(0)) * bytes,
              static_cast<Index>(view.stride(View::rank - 1)) * bytes,
              static_cast<int>(bytes),
              is_real(type_),
              is_signed(type_) ? detail::RawNumber{1} << (8 * bytes - 1) : 0,
              merge};
    if (merge == Merge::color && (bytes != 4 || width() != 1))
      fail("a packed colour is one 32-bit number");
    if (merge == Merge::normal && (!is_real(type_) || width() != 3))
      fail("a normal is three floats or doubles");
  }

  /// A new field, with no values yet.
  static Field allocate(Exec const& exec, Scalar type, Index rows, Index width, Merge merge);

  /// The same field, where `value` stands for an unknown one, as does NaN. A mean leaves those out,
  /// and is `value` if it has no others. Throws if the field's type can't hold it.
  Field with_no_data(long double value) const;

  /// These two fence `exec`. The second is for a field that Korral made.
  static Field from_host(Exec const& exec, HostField const& field);
  HostField to_host(Exec const& exec, std::vector<std::string> names) const;

  Scalar type() const { return type_; }
  Index rows() const { return array_.rows; }
  Index width() const { return array_.width; }
  Merge merge() const { return array_.merge; }

  /// The View of a field that Korral made: `values` if it has one column, and otherwise `table`.
  template <class T>
  ViewOf<T*> values() const {
    return held<ViewOf<T*>>("values");
  }
  template <class T>
  ViewOf<T**> table() const {
    return held<ViewOf<T**>>("table");
  }

  /// These are for Korral's own use.
  detail::FieldArray const& impl_array() const { return array_; }
  Field impl_allocate_like(Exec const& exec, Index count) const {
    Field like = allocate(exec, type_, count, width(), merge());
    like.array_.has_no_data = array_.has_no_data;
    like.array_.no_data = array_.no_data;
    return like;
  }
  bool impl_is_writable() const { return is_writable_; }
  std::string impl_shape() const { return detail::concat(width(), " x ", name_of(type_)); }

 private:
  using Bytes = ViewOf<char*>;
  using HostBytes = Kokkos::View<char*, Kokkos::LayoutRight, Kokkos::HostSpace>;

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    detail::fail("korral::points::Field", cause..., ", but each row of this field is ",
                 impl_shape());
  }

  template <class View>
  View held(char const* function) const {
    if (auto const* const view = std::any_cast<View>(&view_)) return *view;
    fail(function, " was asked for ", name_of(scalar_of<typename View::value_type>));
  }

  Bytes bytes() const {
    return Bytes(reinterpret_cast<char*>(array_.data), rows() * width() * array_.bytes);
  }

  std::any view_;
  Scalar type_;
  bool is_writable_;
  detail::FieldArray array_{};
};

template <class Exec>
Field<Exec> Field<Exec>::allocate(Exec const& exec, Scalar type, Index rows, Index width,
                                  Merge merge) {
  std::string const label = "korral::points::field::values";
  return with_scalar(type, [&](auto value) {
    using T = decltype(value);
    if (width == 1) return Field(detail::allocate<ViewOf<T*>>(label, exec, rows), merge);
    return Field(detail::allocate<ViewOf<T**>>(label, exec, rows, width), merge);
  });
}

template <class Exec>
Field<Exec> Field<Exec>::with_no_data(long double value) const {
  Field field = *this;
  field.array_.has_no_data = true;
  field.array_.no_data = 0;
  with_scalar(type_, [&](auto stored) {
    using Limits = std::numeric_limits<decltype(stored)>;
    bool const is_in_range =
        value >= Limits::lowest() && value <= static_cast<long double>(Limits::max());
    if (is_real(type_) ? !is_in_range && std::isfinite(value)
                       : !is_in_range || value != std::floor(value)) {
      fail("no_data is ", value);
    }
    stored = static_cast<decltype(stored)>(value);
    std::memcpy(&field.array_.no_data, &stored, sizeof(stored));
  });
  return field;
}

template <class Exec>
Field<Exec> Field<Exec>::from_host(Exec const& exec, HostField const& field) {
  if (field.width < 1 || std::ssize(field.bytes) % field.row_bytes() != 0) {
    detail::fail("korral::points::Field", field.bytes.size(), " bytes don't make rows of ",
                 field.width, " x ", name_of(field.type));
  }
  Field copy = allocate(exec, field.type, std::ssize(field.bytes) / field.row_bytes(), field.width,
                        field.merge);
  Kokkos::deep_copy(exec, copy.bytes(),
                    typename HostBytes::const_type(field.bytes.data(), field.bytes.size()));
  exec.fence("korral::points::field::from_host");
  return field.no_data ? copy.with_no_data(*field.no_data) : copy;
}

template <class Exec>
HostField Field<Exec>::to_host(Exec const& exec, std::vector<std::string> names) const {
  if (rows() > 0 && (array_.row_stride != width() * array_.bytes ||
                     (width() > 1 && array_.column_stride != array_.bytes))) {
    detail::fail("korral::points::Field", "to_host needs a View that holds row after row");
  }
  HostField copy{std::move(names), type_, width(), merge(), std::vector<char>(bytes().size())};
  if (array_.has_no_data) {
    copy.no_data = with_scalar(type_, [&](auto stored) -> long double {
      std::memcpy(&stored, &array_.no_data, sizeof(stored));
      return stored;
    });
  }
  Kokkos::deep_copy(exec, HostBytes(copy.bytes.data(), copy.bytes.size()), bytes());
  exec.fence("korral::points::field::to_host");
  return copy;
}

extern template class Field<DefaultExecutionSpace>;

}  // namespace korral::points
