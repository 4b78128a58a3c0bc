// Stable sorts, in place, of each segment of Views and zips of Views. Segment s holds the items
// [offsets[s], offsets[s + 1]), and items in none stay as they are. The order is as in sort.hpp.
// Each may end with a Workspace. Each fences `exec` to check the offsets, but not afterwards.
#pragma once

#include <korral/core/detail/sorting/sort_rows_in_segments.hpp>
#include <korral/core/sort.hpp>

namespace korral {
namespace detail {

struct OffsetSurvey {
  SegmentExtent extent;
  Index first_bad;  ///< The first segment that isn't a range of the keys.

  friend KOKKOS_FUNCTION OffsetSurvey operator+(OffsetSurvey const& a, OffsetSurvey const& b) {
    return {{Min{}(a.extent.begin, b.extent.begin), Max{}(a.extent.end, b.extent.end),
             Max{}(a.extent.longest, b.extent.longest)},
            Min{}(a.first_bad, b.first_bad)};
  }
};

template <class Offset>
struct SurveySegment {
  Offset offset;
  Index items;

  KOKKOS_FUNCTION OffsetSurvey operator()(Index s) const {
    Index const begin = offset(s);
    Index const end = offset(s + 1);
    bool const is_bad = begin < 0 || end < begin || end > items;
    return {{begin, end, is_bad ? 0 : end - begin}, is_bad ? s : unbounded};
  }
};

template <class Exec, class Offsets, class Rest, class Keys, class... Values>
void sort_segments_of(std::string const& name, Exec const& exec, Offsets const& offsets,
                      Rest const& rest, Keys const& keys, Values const&... values) {
  (require_size(name, "values", values.size(), keys.size()), ...);
  using Offset = ReadAs<SequenceOf<Offsets>, Index>;
  Offset const offset{leading_input<Exec>(name, offsets)};
  Index const segments = offset.sequence.size() - 1;
  if (segments > Index{1} << 32)
    fail(name, "there are ", segments, " segments, but it takes up to 2^32");
  auto scratch = rest.scratch();
  auto* const result = scratch.template take<OffsetSurvey>(exec, 1);
  reduce_indices(name + "::check", exec, segments, OffsetSurvey{{unbounded, 0, 0}, unbounded},
                 Plus{}, SurveySegment<Offset>{offset, keys.size()}, result, scratch);
  OffsetSurvey const survey = read_back(name + "::check", exec, result);
  if (survey.first_bad != unbounded) {
    fail(name, "the offsets of segment ", survey.first_bad, " must ascend and lie within [0, ",
         keys.size(), "]");
  }
  sort_rows_in_segments<KeyReader<Keys>>(
      name, exec, table_of(keys, values...), segments, offset, survey.extent,
      order_for<typename Keys::value_type>(rest.template function<0>(Less{})), scratch);
}

template <class Exec, class Keys, class Offsets, class... Rest>
using SortsSegments =
    All<IsInstance<Exec>, InputSequence<Exec, Keys>, IsStored<Keys>, InputSequence<Exec, Offsets>,
        HoldsIntegers<Offsets>, EndsWithoutResult<Exec, 1, Rest...>,
        IsComparator<FunctionAt<0, Less, Rest...>, ValueOf<Keys> const&>>;

}  // namespace detail

/// segmented_sort(exec, keys, offsets[, less])
template <class Exec, class Keys, class Offsets, class... Rest>
void segmented_sort(Exec const& exec, Keys const& keys, Offsets const& offsets, Rest&&... rest) {
  if constexpr (detail::accepts<detail::SortsSegments<Exec, Keys, Offsets, Rest...>>) {
    detail::sort_segments_of("korral::core::segmented_sort", exec, offsets,
                             detail::trailing<Exec, 1>(rest...), detail::reachable<Exec>(keys));
  }
}

/// segmented_sort_by_key(exec, keys, values, offsets[, less]): each value moves with its key.
template <class Exec, class Keys, class Values, class Offsets, class... Rest>
void segmented_sort_by_key(Exec const& exec, Keys const& keys, Values const& values,
                           Offsets const& offsets, Rest&&... rest) {
  if constexpr (detail::accepts<detail::SortsSegments<Exec, Keys, Offsets, Rest...>,
                                detail::InputSequence<Exec, Values>, detail::IsStored<Values>>) {
    detail::sort_segments_of("korral::core::segmented_sort_by_key", exec, offsets,
                             detail::trailing<Exec, 1>(rest...), detail::reachable<Exec>(keys),
                             detail::reachable<Exec>(values));
  }
}

KORRAL_IMPL_USAGE(segmented_sort, "segmented_sort(exec, keys, offsets[, less])");
KORRAL_IMPL_USAGE(segmented_sort_by_key,
                  "segmented_sort_by_key(exec, keys, values, offsets[, less])");

}  // namespace korral
