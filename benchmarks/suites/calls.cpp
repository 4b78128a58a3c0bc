// The calls that code ported from Thrust makes: other orders, zips, runs, merges and segments.
#include "peers/calls.hpp"

#include <korral/core.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"

namespace korral::bench {
namespace {

using peers::Jobs;
using peers::Record;

struct Call {
  std::string job;
  Index row_bytes;         ///< What it must read and write, for each item.
  Index mean_segment = 0;  ///< It ends the case's name.

  bool in_place() const { return job.find("sort") != std::string::npos || job == "remove_if"; }
  bool sums() const { return job.ends_with("float") || job.ends_with("double"); }
  bool merges() const { return job.starts_with("merge") || job.starts_with("set"); }
};

/// Item i of the inputs. Sums get -1 and 1, which add exactly, in runs of 30. Merges get ascending
/// keys that share about half of their values. The rest is uniform.
struct FillRow {
  peers::Columns c;
  bool sums;
  bool merges;

  KOKKOS_FUNCTION void operator()(Index i) const {
    detail::RandomStream random(1, i);
    auto const bits = static_cast<std::int32_t>(random.bits());
    auto const uniform = [&] { return static_cast<float>(random.bits() >> 40) / 0x1p24F; };
    Index const ascending = 2 * (i % (c.size / 2)) + (bits & 1);
    c.keys[i] = static_cast<std::int32_t>(sums ? i / 30 : merges ? ascending : bits);
    c.keys_out[i] = 0;
    c.x[i] = sums ? static_cast<float>((bits & 2) - 1) : uniform();
    c.y[i] = uniform();
    c.z[i] = uniform();
    c.wide[i] = c.x[i];
    c.wide_out[i] = 0;
    c.records[i] = {c.x[i], bits, c.y[i]};
    Index const mean = c.size / c.segments;
    if (i < c.segments)
      c.offsets[i] = static_cast<std::int32_t>(i == 0 ? 0 : i * mean + (bits & 0x3fffffff) % mean);
    if (i == 0) c.offsets[c.segments] = static_cast<std::int32_t>(c.size);
  }
};

struct HashRow {
  peers::Columns c;
  Index keys;  ///< Those past it are unspecified.

  KOKKOS_FUNCTION std::uint64_t operator()(Index i) const {
    double const numbers[] = {1.0 * (i < keys ? c.keys[i] : 0),
                              1.0 * c.keys_out[i],
                              c.x[i],
                              c.y[i],
                              c.z[i],
                              c.wide_out[i],
                              1.0 * c.records[i].id};
    std::uint64_t hash = 0;
    for (double const number : numbers)
      hash = detail::RandomStream(hash ^ Kokkos::bit_cast<std::uint64_t>(number), i).bits();
    return hash;
  }
};

template <class Memory>
struct CallArrays {
  template <class T>
  using Column = Kokkos::View<T*, Kokkos::LayoutRight, Memory>;

  Call call;
  std::size_t size;
  std::size_t segments = call.mean_segment == 0 ? 1 : size / call.mean_segment;
  Column<std::int32_t> keys{"keys", size};
  Column<std::int32_t> keys_out{"keys_out", size};
  Column<float> x{"x", size};
  Column<float> y{"y", size};
  Column<float> z{"z", size};
  Column<double> wide{"wide", size};
  Column<double> wide_out{"wide_out", size};
  Column<Record> records{"records", size};
  Column<std::int32_t> offsets{"offsets", segments + 1};
  Index count = 0;

  peers::Columns columns() {
    return {static_cast<Index>(size),
            keys.data(),
            keys_out.data(),
            x.data(),
            y.data(),
            z.data(),
            wide.data(),
            wide_out.data(),
            records.data(),
            static_cast<Index>(segments),
            offsets.data(),
            &count};
  }
  FillRow fill_row() { return {columns(), call.sums(), call.merges()}; }
  HashRow hash_row() {
    return {columns(), call.job == "remove_if" ? count : static_cast<Index>(size)};
  }
};

using Arrays = CallArrays<Exec::memory_space>;

template <class T>
void add_sums(Jobs& jobs, std::string const& type, Arrays& a, Array<T> const& in,
              Array<T> const& out, Workspace<Exec>& w) {
  Exec const exec;
  jobs["scan_" + type] = [&, exec] { korral::inclusive_scan(exec, in, out, w); };
  jobs["scan_by_key_" + type] = [&, exec] { inclusive_scan_by_key(exec, a.keys, in, out, w); };
  jobs["reduce_by_key_" + type] = [&, exec] {
    a.count = reduce_by_key(exec, a.keys, in, a.keys_out, out, w);
  };
}

Jobs korral_calls(Arrays& a, Workspace<Exec>& w) {
  Exec const exec;
  auto const size = static_cast<Index>(a.size);
  auto const first = slice(a.keys, 0, size / 2);
  auto const second = slice(a.keys, size / 2, size);
  auto const out = a.keys_out;
  Jobs jobs{
      {"sort_descending", [&, exec] { korral::sort(exec, a.keys, Greater{}, w); }},
      {"sort_zip", [&, exec] { korral::sort(exec, zip(a.x, a.y, a.z), w); }},
      {"sort_by_key_zip", [&, exec] { sort_by_key(exec, a.keys, zip(a.x, a.y, a.z), w); }},
      {"sort_comparator", [&, exec] { korral::sort(exec, a.records, peers::ByKey{}, w); }},
      {"segmented_sort", [&, exec] { segmented_sort(exec, a.keys, a.offsets, w); }},
      {"merge", [=, &w] { korral::merge(exec, first, second, out, w); }},
      {"merge_by_key",
       [=, &a, &w] {
         merge_by_key(exec, first, second, slice(a.x, 0, size / 2), slice(a.x, size / 2, size), out,
                      a.y, w);
       }},
      {"set_union", [=, &a, &w] { a.count = korral::set_union(exec, first, second, out, w); }},
      {"set_intersection",
       [=, &a, &w] { a.count = korral::set_intersection(exec, first, second, out, w); }},
      {"set_difference",
       [=, &a, &w] { a.count = korral::set_difference(exec, first, second, out, w); }},
      {"set_symmetric_difference",
       [=, &a, &w] { a.count = korral::set_symmetric_difference(exec, first, second, out, w); }},
      {"min_element", [&, exec] { a.count = korral::min_element(exec, a.x, w); }},
      {"max_element", [&, exec] { a.count = korral::max_element(exec, a.wide, w); }},
      {"remove_if", [&, exec] { a.count = korral::remove_if(exec, a.keys, peers::IsOdd{}, w); }}};
  add_sums(jobs, "float", a, a.x, a.y, w);
  add_sums(jobs, "double", a, a.wide, a.wide_out, w);
  return jobs;
}

std::uint64_t standard_hash(Call const& call, Index size) {
  CallArrays<Kokkos::HostSpace> host{call, static_cast<std::size_t>(size)};
  FillRow const fill_row = host.fill_row();
  for (Index i = 0; i < size; ++i) fill_row(i);
  peers::standard_calls(host.columns()).at(call.job)();
  HashRow const hash_row = host.hash_row();
  auto hash = static_cast<std::uint64_t>(host.count);
  for (Index i = 0; i < size; ++i) hash += hash_row(i);
  return hash;
}

/// Small results must be the standard library's, and large ones every other implementation's.
void measure_call(benchmark::State& state, Call const& call, Index size,
                  std::function<Jobs(Arrays&, Workspace<Exec>&)> const& make) {
  Exec const exec;
  Arrays arrays{call, static_cast<std::size_t>(size)};
  Workspace<Exec> workspace;
  auto const work = make(arrays, workspace).at(call.job);
  auto const reset = [&] {
    korral::parallel_for("fill", exec, 0, size, arrays.fill_row());
    exec.fence();
  };
  reset();
  work();
  Kokkos::fence();
  auto const hash =
      korral::transform_reduce("check", exec, 0, size, arrays.hash_row()) + arrays.count;
  static std::map<std::tuple<std::string, Index, Index>, std::uint64_t> hashes;
  auto const [known, is_first] = hashes.try_emplace({call.job, call.mean_segment, size}, hash);
  if (is_first && size < 1 << 20) known->second = standard_hash(call, size);
  require(known->second == hash, "the implementations disagree");
  while (state.KeepRunning()) {
    if (call.in_place()) {
      state.PauseTiming();
      reset();
      state.ResumeTiming();
    }
    work();
    Kokkos::fence();
  }
  count_bytes(state, size * call.row_bytes);
}

}  // namespace

void add_cases() {
  std::vector<Call> const calls{{"sort_descending", 8},
                                {"sort_zip", 24},
                                {"sort_by_key_zip", 32},
                                {"sort_comparator", 32},
                                {"segmented_sort", 8, 30},
                                {"segmented_sort", 8, 300},
                                {"segmented_sort", 8, 3000},
                                {"scan_float", 8},
                                {"scan_double", 16},
                                {"scan_by_key_float", 12},
                                {"scan_by_key_double", 20},
                                {"reduce_by_key_float", 8},
                                {"reduce_by_key_double", 12},
                                {"merge", 8},
                                {"merge_by_key", 16},
                                {"set_union", 7},
                                {"set_intersection", 5},
                                {"set_difference", 5},
                                {"set_symmetric_difference", 6},
                                {"min_element", 4},
                                {"max_element", 8},
                                {"remove_if", 6}};
  for (Index const size : {Index{4096}, Index{100'000}, Index{1} << (on_gpu ? 26 : 22)}) {
    for (Call const& call : calls) {
      auto const add = [&](char const* implementation, auto const& make) {
        add_case(call.job + (call.mean_segment == 0 ? "" : "_" + std::to_string(call.mean_segment)),
                 implementation, std::to_string(size),
                 [=](benchmark::State& state) { measure_call(state, call, size, make); });
      };
      add("korral", &korral_calls);
      if constexpr (peers::has_cuda) {
        add("thrust",
            [](auto& arrays, auto&) { return peers::thrust_calls(arrays.columns(), false); });
        if (call.mean_segment > 0)
          add("cub",
              [](auto& arrays, auto&) { return peers::thrust_calls(arrays.columns(), true); });
      } else if constexpr (!on_gpu) {
        add("standard",
            [](auto& arrays, auto&) { return peers::standard_calls(arrays.columns()); });
      }
    }
  }
}

}  // namespace korral::bench
