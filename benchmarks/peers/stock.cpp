#include <algorithm>
#include <numeric>

#include <Kokkos_Sort.hpp>
#include <Kokkos_StdAlgorithms.hpp>

#include <korral/core/backend/space.hpp>

#include "primitives.hpp"

namespace korral::peers {

using Exec = DefaultExecutionSpace;

template <class T>
Jobs kokkos_jobs(Arrays<T> const& a) {
  Kokkos::View<T const*, Exec> const in(a.in, a.size);
  Kokkos::View<T*, Exec> const out(a.out, a.size);
  Kokkos::RangePolicy<Exec> const all(0, a.size);
  auto const step = KOKKOS_LAMBDA(int i, T& sum, bool final) {
    sum += in(i);
    if (final) out(i) = sum;
  };
  auto const add = KOKKOS_LAMBDA(int i, T& sum) { sum += in(i); };
  return {
      {"scan", [=] { Kokkos::parallel_scan("stock::scan", all, step); }},
      {"reduce",
       [=] { Kokkos::parallel_reduce("stock::reduce", all, add, Kokkos::View<T, Exec>(a.out)); }},
      {"unique",
       [=] {
         auto const end = Kokkos::Experimental::unique_copy(Exec{}, in, out);
         Kokkos::deep_copy(Exec{}, Kokkos::View<std::int64_t, Exec>(a.count),
                           end - Kokkos::Experimental::begin(out));
       }},
      {"sort", [=] { Kokkos::sort(Exec{}, out); }}};
}

template <class T>
void serial_reduce_by_key(Arrays<T> const a) {
  std::int64_t runs = 0;
  for (std::int64_t i = 0; i < a.size; ++runs) {
    std::int32_t const key = a.keys[i];
    T sum = 0;
    for (; i < a.size && a.keys[i] == key; ++i) sum += a.in[i];
    a.other[runs] = key;
    a.out[runs] = sum;
  }
  *a.count = runs;
}

template <class T>
Jobs serial_jobs(Arrays<T> const& a) {
  return {{"scan", [=] { std::inclusive_scan(a.in, a.in + a.size, a.out); }},
          {"unique", [=] { *a.count = std::unique_copy(a.in, a.in + a.size, a.out) - a.out; }},
          {"reduce_by_key", [=] { serial_reduce_by_key(a); }}};
}

template Jobs kokkos_jobs(Arrays<std::int32_t> const&);
template Jobs kokkos_jobs(Arrays<std::uint32_t> const&);
template Jobs serial_jobs(Arrays<std::int32_t> const&);

}  // namespace korral::peers
