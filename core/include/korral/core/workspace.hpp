// Scratch memory that users keep between calls, and that algorithms take their temporary arrays
// from.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <korral/core/backend/memory.hpp>
#include <korral/core/error.hpp>
#include <korral/core/index.hpp>

namespace korral {

template <class Exec>
class Scratch;

namespace detail {

using korral::Scratch;

/// A workspace's memory. Calls in progress share it, so that it outlives a workspace that is
/// assigned to or destroyed meanwhile.
template <class Exec>
struct BufferStack {
  using Buffer = Kokkos::View<unsigned char*, typename Exec::memory_space>;

  std::vector<Buffer> buffers;
  std::size_t in_use = 0;
};

/// A new, uninitialised View in the memory of `exec`.
template <class View, class Exec, class... Columns>
View allocate(std::string const& label, Exec const& exec, Index rows, Columns... columns) {
  try {
    View view(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
              static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)...);
    backend::prefer_huge_pages(view);
    return view;
  } catch (std::exception const&) {  // Its type differs between Kokkos' versions.
    Index const row_bytes = (Index{sizeof(typename View::value_type)} * ... * columns) *
                            std::max<Index>(View::rank > 1 ? View::static_extent(1) : 1, 1);
    throw MemoryError(concat(label, ": there isn't enough ",
                             backend::Traits<Exec>::is_gpu ? "device" : "host", " memory for ",
                             rows * row_bytes, " more bytes"));
  }
}

}  // namespace detail

/// Scratch memory that is kept between calls, so that a repeated call allocates nothing.
///
/// Pass it last to any function that needs scratch. It serves one execution-space instance and one
/// host thread at a time and, like a View, must be gone before `Kokkos::finalize`.
template <class Exec = DefaultExecutionSpace>
class Workspace {
 public:
  Workspace() = default;
  Workspace(Workspace const&) = delete;
  Workspace& operator=(Workspace const&) = delete;
  Workspace(Workspace&&) noexcept = default;
  Workspace& operator=(Workspace&&) noexcept = default;
  ~Workspace() = default;

  /// The memory held.
  std::size_t bytes() const {
    std::size_t total = 0;
    if (!stack_) return total;
    for (auto const& buffer : stack_->buffers) total += buffer.size();
    return total;
  }

  /// Frees the memory. Throws if a call is still using it, as from within `after_step`.
  void clear() {
    if (stack_ && stack_->in_use > 0) {
      detail::fail("korral::Workspace::clear",
                   "a call is still using this workspace; clear it after that call returns");
    }
    if (stack_) stack_->buffers.clear();
  }

 private:
  friend detail::Scratch<Exec>;

  std::shared_ptr<detail::BufferStack<Exec>> stack_;  ///< Null until it is first used.
};

/// One call's share of a workspace: the caller's, or a temporary one. Buffers are taken in stack
/// order, and a copy opens an inner scope, so passing it by value to a helper releases whatever the
/// helper took. Take only from the innermost scope.
template <class Exec>
class Scratch {
 public:
  Scratch() : stack_(std::make_shared<Stack>()) {}
  // NOLINTNEXTLINE(google-explicit-constructor): users pass a Workspace where this is expected
  Scratch(Workspace<Exec>& workspace) {
    if (!workspace.stack_) workspace.stack_ = std::make_shared<Stack>();
    stack_ = workspace.stack_;
    mark_ = stack_->in_use;
  }
  Scratch(Scratch const& outer) : stack_(outer.stack_), mark_(stack_->in_use) {}
  Scratch& operator=(Scratch const&) = delete;
  ~Scratch() { stack_->in_use = mark_; }

  /// Uninitialised room for `count` values, valid until this scope ends.
  template <class T>
  T* take(Exec const& exec, Index count) {
    auto& buffers = stack_->buffers;
    if (stack_->in_use == buffers.size()) buffers.emplace_back();
    auto& buffer = buffers[stack_->in_use++];
    std::size_t const bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (buffer.size() < bytes) {
      buffer = {};  // Freed first, so that the two never add up.
      buffer = detail::allocate<typename Stack::Buffer>("korral::core::workspace::buffer", exec,
                                                        static_cast<Index>(bytes));
    }
    return reinterpret_cast<T*>(buffer.data());
  }

  /// The same as a View, which doesn't own it.
  template <class T>
  Kokkos::View<T*, typename Exec::memory_space> view(Exec const& exec, Index count) {
    return Kokkos::View<T*, typename Exec::memory_space>(take<T>(exec, count), count);
  }

 private:
  using Stack = detail::BufferStack<Exec>;

  std::shared_ptr<Stack> stack_;
  std::size_t mark_ = 0;
};

namespace detail {

/// Brings one value to the host. Fences `exec`.
template <class Exec, class T>
T read_back(std::string const& label, Exec const& exec, T const* address) {
  if constexpr (backend::Traits<Exec>::is_gpu) {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    T value;
    Kokkos::deep_copy(exec,
                      Kokkos::View<char*, Kokkos::HostSpace, Unmanaged>(
                          reinterpret_cast<char*>(&value), sizeof(T)),
                      Kokkos::View<char const*, typename Exec::memory_space, Unmanaged>(
                          reinterpret_cast<char const*>(address), sizeof(T)));
    exec.fence(label);
    return value;
  } else {
    exec.fence(label);
    return *address;
  }
}

}  // namespace detail

/// The type of a function's last parameter: a `Workspace<Exec>&`, or nothing for a temporary one.
template <class Exec>
using OptionalWorkspace = std::type_identity_t<detail::Scratch<Exec>>;

}  // namespace korral
