#include "harness.hpp"

#include <malloc.h>

#include <korral/core/device.hpp>

#include "build_facts.hpp"

namespace korral::bench {
namespace {

bool any_case_failed = false;
/// Google Benchmark enters a case several times, and a check can take far longer than the work.
bool is_checked = false;

}  // namespace

void add_case(std::string const& job, std::string const& implementation, std::string const& size,
              std::function<void(benchmark::State&)> const& run) {
  std::string const name = job + "/" + implementation + "/" + size;
  auto const guarded = [run, was_entered = false](benchmark::State& state) mutable {
    is_checked = std::exchange(was_entered, true);
    try {
      run(state);
    } catch (std::exception const& error) {
      any_case_failed = true;
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), guarded)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void measure(benchmark::State& state, double items, std::function<void()> const& work,
             std::function<void()> const& check) {
  Exec const exec;
  work();
  exec.fence();
  if (!is_checked) {
    check();
    // A reference frees millions of small blocks. glibc would merge them in some later free(),
    // which can take most of a second of the timed calls.
    malloc_trim(0);
    work();
    exec.fence();
  }
  while (state.KeepRunning()) {
    work();
    exec.fence();
  }
  state.SetItemsProcessed(
      static_cast<std::int64_t>(items * static_cast<double>(state.iterations())));
}

void count_bytes(benchmark::State& state, Index bytes) {
  state.counters["bytes"] = static_cast<double>(bytes);
}

void require(bool condition, char const* what_is_wrong) {
  if (!condition) detail::fail("wrong result", what_is_wrong);
}

std::shared_ptr<void>& cached_input(std::string const& name) {
  static std::string cached_name;
  static std::shared_ptr<void> cached;
  if (name != std::exchange(cached_name, name)) cached.reset();
  return cached;
}

}  // namespace korral::bench

int main(int argc, char** argv) {
  using namespace korral::bench;
  // It is long, so it goes only with results that are saved.
  bool const with_configuration = std::any_of(argv, argv + argc, [](std::string_view argument) {
    return argument.starts_with("--benchmark_out=");
  });
  benchmark::Initialize(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("backend", Exec::name());
  benchmark::AddCustomContext("threads", std::to_string(Exec{}.concurrency()));
  benchmark::AddCustomContext("device", korral::device_name(Exec{}));
  benchmark::AddCustomContext("kokkos", std::to_string(KOKKOS_VERSION));
  benchmark::AddCustomContext("commit", commit);
  benchmark::AddCustomContext("compiler", compiler);
  std::ostringstream configuration;
  Kokkos::print_configuration(configuration);
  if (with_configuration) benchmark::AddCustomContext("kokkos_configuration", configuration.str());
  add_cases();
  std::size_t const cases = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  cached_input("");
  return any_case_failed || cases == 0 ? 1 : 0;
}
