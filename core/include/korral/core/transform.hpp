// Element-wise primitives: for_each, copy, fill, transform, gather and scatter. An output may be an
// input of the same call, unless that is said. None fences.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/sequences.hpp>

namespace korral {
namespace detail {

/// A GPU thread loads several items before it stores any. With one each, too few loads are in
/// flight to fill the memory bus.
template <class Exec, class In, class Out>
struct CopyItems {
  using Value = typename In::value_type;
  static constexpr int items = static_cast<int>(std::clamp<std::size_t>(32 / sizeof(Value), 1, 8));
  static constexpr Index tile = Index{items} * backend::Traits<Exec>::team_size;
  struct Shared {};

  In in;
  Out out;
  Index count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const { assign(out[i], value_at(in, i)); }

  KOKKOS_FUNCTION void operator()(backend::Team<Exec> const& team, Shared& /*unused*/) const {
    constexpr Index stride = backend::Traits<Exec>::team_size;
    Index const first = team.index() * tile + team.rank();
    if ((team.index() + 1) * tile > count) {
      for (Index i = first; i < count; i += stride) (*this)(i);
      return;
    }
    Value loaded[items];
    KORRAL_UNROLL(8)
    for (int k = 0; k < items; ++k) loaded[k] = value_at(in, first + k * stride);
    KORRAL_UNROLL(8)
    for (int k = 0; k < items; ++k) assign(out[first + k * stride], loaded[k]);
  }
};

template <class Exec, class In, class Out>
void copy_items(std::string const& label, Exec const& exec, Index count, In const& in,
                Out const& out) {
  using Kernel = CopyItems<Exec, In, Out>;
  if constexpr (backend::uses_teams<Exec>) {
    backend::for_each_team<typename Kernel::Shared>(label, exec, ceil_div(count, Kernel::tile),
                                                    Kernel{in, out, count});
  } else {
    backend::for_each_index(label, exec, count, Kernel{in, out, count});
  }
}

template <class Exec, class Input, class Output>
void checked_copy(std::string const& name, Exec const& exec, Input const& input,
                  Output const& out) {
  auto const in = leading_input<Exec>(name, input);
  copy_items(name + "::copy", exec, in.size(), in, output<Exec>(name, out, in.size()));
}

template <class Output, class F, class Input>
struct StoresResult : Stores<Output, Applied<SequenceOf<Input>, F>> {};

/// Threads that are neighbours write neighbouring numbers, in either layout.
template <class Map, class Source, class Output>
struct GatherRows {
  static constexpr bool rows_are_adjacent =
      !std::is_same_v<typename Output::array_layout, Kokkos::LayoutLeft>;

  Map map;
  Source source;
  Output out;
  bool by_number;  ///< A thread takes one number, not a row.

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index thread) const {
    auto const columns = static_cast<Index>(out.extent(1));
    Index const row = by_number ? thread / columns : thread;
    Index const first = by_number ? thread % columns : 0;
    auto const from = static_cast<Index>(value_at(map, row));
    for (Index c = first; c < (by_number ? first + 1 : columns); ++c)
      assign(out(row, c), source(from, c));
  }
};

template <class In, class F>
struct VisitItem {
  In in;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const { apply_at(f, in, i); }
};

}  // namespace detail

/// Calls `f` once with each element, through which it may write.
template <class Exec, class Input, class F>
void for_each(Exec const& exec, Input const& input, F const& f) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::TakesElements<F, Input>>) {
    using In = detail::SequenceOf<Input>;
    In const in = detail::leading_input<Exec>("korral::core::for_each", input);
    backend::for_each_index("korral::core::for_each::visit", exec, in.size(),
                            detail::VisitItem<In, F>{in, f});
  }
}

/// out[i] = input[i].
template <class Exec, class Input, class Output>
void copy(Exec const& exec, Input const& input, Output const& out) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, Output>,
                                detail::Stores<Output, detail::ValueOf<Input>>>) {
    detail::checked_copy("korral::core::copy", exec, input, out);
  }
}

/// out[i] = value.
template <class Exec, class Output, class T>
void fill(Exec const& exec, Output const& out, T const& value) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::OutputSequence<Exec, Output>,
                                detail::Stores<Output, T>>) {
    detail::checked_copy("korral::core::fill", exec,
                         constant(value, detail::as_sequence(out).size()), out);
  }
}

/// out[i] = f(input[i]). For a function of several arrays, zip them.
template <class Exec, class Input, class Output, class F>
void transform(Exec const& exec, Input const& input, Output const& out, F const& f) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, Output>,
                                detail::MapsElements<F, Input>,
                                detail::StoresResult<Output, F, Input>>) {
    detail::checked_copy("korral::core::transform", exec, transformed(input, f), out);
  }
}

/// out[i] = source[map[i]]. `out` can't be `source`.
template <class Exec, class Map, class Source, class Output>
void gather(Exec const& exec, Map const& map, Source const& source, Output const& out) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Map>,
                                detail::InputSequence<Exec, Source>,
                                detail::OutputSequence<Exec, Output>, detail::HoldsIntegers<Map>,
                                detail::Stores<Output, detail::ValueOf<Source>>>) {
    char const* const name = "korral::core::gather";
    detail::require_distinct(name, detail::as_sequence(source), detail::as_sequence(out));
    detail::checked_copy(name, exec, permuted(source, map), out);
  }
}

/// The same for the rows of two-dimensional Views, such as N×3 positions.
template <class Exec, class Map, class Source, class Output>
  requires(detail::ViewOfRank<Source, 2> && detail::ViewOfRank<Output, 2>)
void gather(Exec const& exec, Map const& map, Source const& source, Output const& out) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Map>,
                                detail::HoldsIntegers<Map>, detail::Reaches<Exec, Source>,
                                detail::Reaches<Exec, Output>, detail::IsNotConst<Output>>) {
    char const* const name = "korral::core::gather";
    auto const rows = detail::leading_input<Exec>(name, map);
    if (rows.size() == 0) return;
    if (static_cast<Index>(out.extent(0)) < rows.size() || out.extent(1) != source.extent(1)) {
      detail::fail(name, "the output is ", out.extent(0), " x ", out.extent(1), ", but needs ",
                   rows.size(), " x ", source.extent(1));
    }
    if (out.size() != 0 && static_cast<void const*>(out.data()) == source.data())
      detail::fail(name, "an output is also an input, and this can't work in place");
    using Kernel = detail::GatherRows<detail::SequenceOf<Map>, Source, Output>;
    bool const by_number = backend::uses_teams<Exec> && Kernel::rows_are_adjacent;
    backend::for_each_index("korral::core::gather::rows", exec,
                            rows.size() * (by_number ? static_cast<Index>(out.extent(1)) : 1),
                            Kernel{rows, source, out, by_number});
  }
}

/// out[map[i]] = input[i]. No two entries of `map` may be equal, and `out` can't be an input.
template <class Exec, class Input, class Map, class Output>
void scatter(Exec const& exec, Input const& input, Map const& map, Output const& out) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::InputSequence<Exec, Map>,
                                detail::OutputSequence<Exec, Output>, detail::HoldsIntegers<Map>,
                                detail::Stores<Output, detail::ValueOf<Input>>>) {
    char const* const name = "korral::core::scatter";
    auto const pairs = zip(input, map);
    detail::require_distinct(name, pairs, detail::as_sequence(out));
    detail::checked_copy(name, exec,
                         slice(input, 0, detail::leading_input<Exec>(name, pairs).size()),
                         permuted(out, map));
  }
}

KORRAL_IMPL_USAGE(for_each, "for_each(exec, input, f)");
KORRAL_IMPL_USAGE(copy, "copy(exec, input, out)");
KORRAL_IMPL_USAGE(fill, "fill(exec, out, value)");
KORRAL_IMPL_USAGE(transform, "transform(exec, input, out, f)");
KORRAL_IMPL_USAGE(gather, "gather(exec, map, source, out)");
KORRAL_IMPL_USAGE(scatter, "scatter(exec, input, map, out)");

}  // namespace korral
