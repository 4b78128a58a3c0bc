// Loops over [begin, end). A range with end <= begin is empty. None of them fences.
#pragma once

#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/callable.hpp>
#include <korral/core/index.hpp>

namespace korral {
namespace detail {

template <class Body>
struct Shifted {
  Body body;
  Index begin;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const { body(begin + i); }
};

template <class Body>
struct InOrder {
  Body body;
  Index begin;
  Index end;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    for (Index i = begin; i < end; ++i) body(i);
  }
};

}  // namespace detail

/// Calls body(i) for each i, in any order and at the same time.
template <class Exec, class Body>
void parallel_for(std::string const& label, Exec const& exec, Index begin, Index end,
                  Body const& body) {
  if constexpr (detail::check_callable<Body, Index>()) {
    if (begin < end) {
      backend::for_each_index(label, exec, end - begin, detail::Shifted<Body>{body, begin});
    }
  }
}

/// Calls body(i) for each i in ascending order; each call sees what the earlier ones wrote. On a
/// GPU it is one kernel, so the body works on device memory.
template <class Exec, class Body>
void sequential_for(std::string const& label, Exec const& exec, Index begin, Index end,
                    Body const& body) {
  if constexpr (detail::check_callable<Body, Index>()) {
    if (begin < end)
      backend::for_each_index(label, exec, 1, detail::InOrder<Body>{body, begin, end});
  }
}

}  // namespace korral
