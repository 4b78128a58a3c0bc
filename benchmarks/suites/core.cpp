#include <korral/core.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/primitives.hpp"

namespace korral::bench {
namespace {

#if defined(KORRAL_PURE_KOKKOS)
constexpr bool with_cub = false;
#else
constexpr bool with_cub = peers::has_cuda;
#endif

using peers::Jobs;

struct IsKept {
  template <class T>
  KOKKOS_FUNCTION bool operator()(T x) const {
    return x >= peers::smallest_kept;
  }
};

struct Unchanged {
  template <class T>
  KOKKOS_FUNCTION T operator()(T x) const {
    return x;
  }
};

/// Item i of a job's input. Sorts get all 32 bits at random. The others get -1 and 1 at random, so
/// runs average two items, copy_if keeps half, and even float sums are exact.
template <class T>
struct Draw {
  bool wide;
  std::uint64_t seed = 1;

  KOKKOS_FUNCTION T operator()(Index i) const {
    auto const bits = static_cast<std::int32_t>(detail::RandomStream(seed, i).bits());
    return static_cast<T>(wide ? bits : (bits & 2) - 1);
  }
};

template <class T>
struct Problem {
  std::string job;
  bool sorts = job.starts_with("sort");
  Index size;
  Array<T> in{"in", static_cast<std::size_t>(size)};
  Array<T> out{"out", static_cast<std::size_t>(size)};
  Array<std::int32_t> keys{"keys", static_cast<std::size_t>(size)};
  Array<std::int32_t> other{"other", static_cast<std::size_t>(size)};
  Kokkos::View<std::int64_t, Exec::memory_space> count{"count"};
  Workspace<Exec> workspace;

  Problem(std::string name, Index items) : job(std::move(name)), size(items) {
    korral::transform(Exec{}, counting(0, size), in, Draw<T>{sorts});
    korral::transform(Exec{}, counting(0, size), keys, Draw<std::int32_t>{false, 2});
  }

  peers::Arrays<T> arrays() const {
    return {size, in.data(), keys.data(), out.data(), other.data(), count.data()};
  }

  Jobs korral_jobs() {
    Exec const exec;
    Jobs jobs{{"sort", [=, this] { korral::sort(exec, out, workspace); }}};
    if constexpr (std::is_signed_v<T>) {
      jobs["sort_by_key"] = [=, this] { sort_by_key(exec, out, other, workspace); };
      jobs["transform"] = [=, this] { korral::transform(exec, in, out, Unchanged{}); };
      jobs["scan"] = [=, this] { korral::inclusive_scan(exec, in, out, workspace); };
      jobs["reduce"] = [=, this] { korral::reduce(exec, in, Kokkos::subview(out, 0), workspace); };
      jobs["unique"] = [=, this] { korral::unique_copy(exec, in, out, count, workspace); };
      jobs["copy_if"] = [=, this] { korral::copy_if(exec, in, out, IsKept{}, count, workspace); };
      jobs["reduce_by_key"] = [=, this] {
        reduce_by_key(exec, keys, in, other, out, count, workspace);
      };
    }
    return jobs;
  }

  void measure_job(benchmark::State& state, std::function<void()> const& work) {
    Exec const exec;
    auto const reset = [&] {
      korral::copy(exec, in, out);
      korral::copy(exec, counting(0, size), other);
      exec.fence();
    };
    if (sorts) reset();
    work();
    exec.fence();
    sorts ? check_sorted() : check_against_serial_loop();
    while (state.KeepRunning()) {
      if (sorts) {
        state.PauseTiming();
        reset();
        state.ResumeTiming();
      }
      work();
      exec.fence();
    }
    state.SetItemsProcessed(size * state.iterations());
    Index const columns = job.ends_with("by_key") ? 2 : 1;
    count_bytes(state, columns * (size + rows_written()) * Index{sizeof(T)});
  }

  Index rows_written() const {
    if (job == "unique" || job == "copy_if" || job == "reduce_by_key")
      return to_host(Exec{}, count)[0];
    return job == "reduce" ? 1 : size;
  }

  /// The items ascend, a hash of them all is unchanged, and each value still points at its key.
  void check_sorted() const {
    auto const given = in;
    auto const sorted = out;
    auto const from = other;
    bool const by_key = job == "sort_by_key";
    auto const faults = korral::transform_reduce(
        "check", Exec{}, 0, size, KOKKOS_LAMBDA(Index i) {
          auto const hash = [](T x) {
            return detail::RandomStream(0, static_cast<Index>(x)).bits();
          };
          bool const wrong =
              (i > 0 && sorted(i) < sorted(i - 1)) || (by_key && given(from(i)) != sorted(i));
          return hash(sorted(i)) - hash(given(i)) + (wrong ? 1 : 0);
        });
    require(faults == 0, "the items aren't sorted");
  }

  /// A serial loop checks the first rows. All of them must hash as every other implementation's
  /// did.
  void check_against_serial_loop() const {
    Index const checked = std::min<Index>(size, 1 << 20);
    auto const result = to_host(Exec{}, Array<T>(out.data(), checked));
    Draw<T> const item{false};
    Draw<std::int32_t> const key{false, 2};
    Index row = 0;
    auto const expect = [&](T value) {
      require(result[row++] == value, "an item differs from a serial loop's");
    };
    T sum = 0;
    for (Index i = 0; i < checked; ++i) {
      T const x = item(i);
      sum += x;
      bool const ends_run = i + 1 == size || (job != "reduce" && key(i) != key(i + 1));
      if (job == "scan") expect(sum);
      if (job.starts_with("reduce") && ends_run) expect(std::exchange(sum, 0));
      if (job == "transform" || (job == "copy_if" && IsKept{}(x)) ||
          (job == "unique" && (i == 0 || x != item(i - 1)))) {
        expect(x);
      }
    }

    auto const written = out;
    auto const hash = korral::transform_reduce(
        "check", Exec{}, 0, rows_written(), KOKKOS_LAMBDA(Index i) {
          return detail::RandomStream(static_cast<Index>(written(i)), i).bits();
        });
    static std::map<std::pair<std::string, Index>, std::uint64_t> hashes;
    require(hashes.try_emplace({job, size}, hash).first->second == hash,
            "the implementations disagree");
  }
};

template <class T>
void add(std::string const& suffix, std::string const& implementation, Index size,
         std::vector<std::string> const& jobs, std::function<Jobs(Problem<T>&)> const& make) {
  for (std::string const& job : jobs) {
    add_case(job + suffix, implementation, std::to_string(size), [=](benchmark::State& state) {
      Problem<T> problem(job, size);
      problem.measure_job(state, make(problem).at(job));
    });
  }
}

template <class T>
void add_cpu_sort_peers([[maybe_unused]] std::string const& suffix, [[maybe_unused]] Index size) {
#if defined(KORRAL_PEERS_CPU_SORTS)
  add<T>(suffix, "tbb", size, {"sort"}, [=](auto& problem) {
    return Jobs{{"sort", [=, keys = problem.out.data()] {
                   peers::tbb_sort(keys, size, Exec{}.concurrency());
                 }}};
  });
  add<T>(suffix, "vqsort", size, {"sort"}, [=](auto& problem) {
    return Jobs{{"sort", [=, keys = problem.out.data()] { peers::vqsort(keys, size); }}};
  });
#endif
}

template <class T>
void add_primitive_cases(std::string const& suffix, Index size) {
  std::vector<std::string> jobs{"scan",          "reduce", "unique",     "copy_if",
                                "reduce_by_key", "sort",   "sort_by_key"};
  if constexpr (with_cub) {
    auto const cub = [](auto& problem) { return peers::cub_jobs(problem.arrays()); };
    add<T>(suffix, "cub", size, jobs, cub);
    add<T>(suffix, "memcpy", size, {"transform"}, cub);
  }
  jobs.emplace_back("transform");
  add<T>(suffix, "korral", size, jobs, [](auto& problem) { return problem.korral_jobs(); });
  if constexpr (std::is_integral_v<T>) {
    add<T>(suffix, "kokkos", size, {"scan", "reduce", "unique", "sort"},
           [](auto& problem) { return peers::kokkos_jobs(problem.arrays()); });
    if constexpr (!on_gpu) {
      add<T>(suffix, "serial", size, {"scan", "unique", "reduce_by_key"},
             [](auto& problem) { return peers::serial_jobs(problem.arrays()); });
      add_cpu_sort_peers<T>(suffix, size);
    }
  }
}

template <class T>
void add_unsigned_sort_cases(Index size) {
  auto const add_sort = [=](char const* implementation, auto const& make) {
    add<T>("_uint32", implementation, size, {"sort"}, make);
  };
  add_sort("korral", [](auto& problem) { return problem.korral_jobs(); });
  add_sort("kokkos", [](auto& problem) { return peers::kokkos_jobs(problem.arrays()); });
  add_cpu_sort_peers<T>("_uint32", size);
}

/// Each index reads what the one before wrote.
void measure_chain(benchmark::State& state, Index size, bool one_kernel) {
  Exec const exec;
  Array<Index> const chain("chain", size + 1);
  auto const body = KOKKOS_LAMBDA(Index i) { chain(i + 1) = chain(i) + i; };
  auto const work = [&] {
    if (one_kernel) return korral::sequential_for("chain", exec, 0, size, body);
    for (Index i = 0; i < size; ++i)
      Kokkos::parallel_for("chain", Kokkos::RangePolicy<Exec>(exec, i, i + 1), body);
  };
  measure(state, static_cast<double>(size), work, [&] {
    require(to_host(exec, chain).back() == size * (size - 1) / 2, "the chain's end differs");
  });
}

}  // namespace

void add_cases() {
  for (Index const size : {Index{4096}, Index{1} << (on_gpu ? 28 : 24)}) {
    add_primitive_cases<std::int32_t>("", size);
    add_primitive_cases<float>("_float", size);
    if constexpr (!on_gpu) add_unsigned_sort_cases<std::uint32_t>(size);
  }
  for (Index const size : {4096, 100'000}) {
    for (bool const one_kernel : {true, false}) {
      add_case("sequential_for", one_kernel ? "korral" : "launches", std::to_string(size),
               [=](benchmark::State& state) { measure_chain(state, size, one_kernel); });
    }
  }
}

}  // namespace korral::bench
