#pragma once

#include <string>

#include <korral/core/detail/sorting/radix_sort_common.hpp>
#include <korral/core/workspace.hpp>

namespace korral::backend {

/// The vendor's radix sort. It is slow to compile, so korral::core holds it compiled, for 32- and
/// 64-bit numbers with no values or unsigned 32- or 64-bit ones, and for 16-bit keys with three
/// floats.
template <class Exec, class Key, class Value>
void vendor_radix_sort(std::string const& label, Exec const& exec, Index count,
                       detail::DoubleBuffer<Key>& keys, detail::DoubleBuffer<Value>& values,
                       detail::BitField bits, detail::Scratch<Exec> scratch);

}  // namespace korral::backend
