// The optional arguments that end a primitive's list: its functions, in their order; a
// zero-dimensional View that takes its result; and a Workspace.
#pragma once

#include <array>
#include <tuple>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

enum class Argument : std::uint8_t { function, result, workspace, misplaced };
enum class Returns : bool { nothing, value };

template <class T>
inline constexpr bool is_workspace = false;
template <class Exec>
inline constexpr bool is_workspace<Workspace<Exec>> = true;
template <class Exec>
inline constexpr bool is_workspace<Scratch<Exec>> = true;

template <class T>
constexpr Argument kind_of() {
  if constexpr (Kokkos::is_view_v<T>) {
    return T::rank == 0 ? Argument::result : Argument::misplaced;
  } else if constexpr (is_workspace<T>) {
    return Argument::workspace;
  } else {
    return std::is_class_v<T> ? Argument::function : Argument::misplaced;
  }
}

template <class Exec, std::size_t MostFunctions, Returns Kind, class... Args>
class TrailingArguments {
  static constexpr std::size_t absent = sizeof...(Args);

  /// Where the argument is that has `skip` others of its kind before it.
  static constexpr std::size_t find(Argument kind, std::size_t skip) {
    constexpr std::array<Argument, absent> kinds{kind_of<std::remove_cvref_t<Args>>()...};
    std::size_t position = 0;
    for (Argument const next : kinds) {
      if (next == kind && skip-- == 0) break;
      ++position;
    }
    return position;
  }

  static constexpr std::size_t workspace_at = find(Argument::workspace, 0);
  static constexpr std::size_t result_at = find(Argument::result, 0);

 public:
  static constexpr bool is_well_formed =
      find(Argument::misplaced, 0) == absent && find(Argument::function, MostFunctions) == absent &&
      find(Argument::result, Kind == Returns::value ? 1 : 0) == absent &&
      find(Argument::workspace, 1) == absent;
  static constexpr bool stays_on_device = result_at != absent;

  explicit TrailingArguments(Args&... args) : args_(args...) {}

  template <std::size_t N, class Default>
  auto function([[maybe_unused]] Default const& otherwise) const {
    if constexpr (constexpr std::size_t at = find(Argument::function, N); at != absent) {
      return std::get<at>(args_);
    } else {
      return otherwise;
    }
  }

  Scratch<Exec> scratch() const {
    if constexpr (workspace_at != absent) {
      return std::get<workspace_at>(args_);
    } else {
      return {};
    }
  }

  /// Calls run(result, scratch), with a pointer to device memory. Unless that is the caller's View,
  /// it then fences and returns the T.
  template <class T, class Run>
  auto deliver(std::string const& label, Exec const& exec, Run const& run) const {
    Scratch<Exec> buffer = scratch();
    if constexpr (stays_on_device) {
      auto const& view = std::get<result_at>(args_);
      static_cast<void>(accepts<Reaches<Exec, std::remove_cvref_t<decltype(view)>>>);
      if (view.data() == nullptr) fail(label, "the View for the result is not allocated");
      run(view.data(), buffer);
    } else {
      T* const result = buffer.template take<T>(exec, 1);
      run(result, buffer);
      return read_back(label, exec, result);
    }
  }

  /// The same for a count of items, of which the outputs hold `capacity`.
  template <class Run>
  auto deliver_count(std::string const& label, Exec const& exec, [[maybe_unused]] Index capacity,
                     Run const& run) const {
    if constexpr (stays_on_device) {
      deliver<Index>(label, exec, run);
    } else {
      Index const count = deliver<Index>(label, exec, run);
      if (count > capacity)
        fail(label, "the output has room for ", capacity, " items, but needs ", count);
      return count;
    }
  }

 private:
  std::tuple<Args&...> args_;
};

template <class Exec, std::size_t MostFunctions, Returns Kind = Returns::nothing, class... Args>
TrailingArguments<Exec, MostFunctions, Kind, Args...> trailing(Args&... args) {
  return TrailingArguments<Exec, MostFunctions, Kind, Args...>(args...);
}

template <class Exec, std::size_t MostFunctions, Returns Kind, class... Args>
struct EndsWith {
  static constexpr bool well_formed =
      TrailingArguments<Exec, MostFunctions, Kind,
                        std::remove_reference_t<Args>...>::is_well_formed;
  static constexpr bool usable =
      ((!is_workspace<std::remove_cvref_t<Args>> || std::is_convertible_v<Args&, Scratch<Exec>>) &&
       ...);
  static constexpr bool value = well_formed && usable;
  static_assert(well_formed,
                "korral: the last arguments may only be this call's function objects, a "
                "zero-dimensional View if it has a result, and a Workspace");
  static_assert(usable || !well_formed,
                "korral: the Workspace can't be const, and must be for this execution space");
};

template <class Exec, std::size_t MostFunctions, class... Args>
using EndsWithoutResult = EndsWith<Exec, MostFunctions, Returns::nothing, Args...>;
template <class Exec, std::size_t MostFunctions, class... Args>
using EndsWithResult = EndsWith<Exec, MostFunctions, Returns::value, Args...>;

/// The type of the N-th function among the last arguments, or `Default`.
template <std::size_t N, class Default, class... Args>
using FunctionAt =
    decltype(std::declval<TrailingArguments<DefaultExecutionSpace, 0, Returns::nothing,
                                            std::remove_reference_t<Args>...>>()
                 .template function<N>(Default{}));

}  // namespace korral::detail
