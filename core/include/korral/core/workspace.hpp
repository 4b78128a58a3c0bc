#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include <korral/core/backend/memory.hpp>
#include <korral/core/error.hpp>
#include <korral/core/index.hpp>

namespace korral {

namespace detail {

template <class Exec>
class Scratch;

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
                             backend::is_gpu<Exec> ? "device" : "host", " memory for ",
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
    for (Buffer const& buffer : buffers_) total += buffer.size();
    return total;
  }

  /// Gives the memory back.
  void clear() { buffers_.clear(); }

 private:
  friend class detail::Scratch<Exec>;
  using Buffer = Kokkos::View<unsigned char*, typename Exec::memory_space>;

  std::vector<Buffer> buffers_;
  std::size_t in_use_ = 0;
};

namespace detail {

/// One call's share of a workspace: the caller's, or a temporary one. Buffers are taken in stack
/// order, and a copy opens an inner scope, so passing it by value to a helper releases whatever the
/// helper took.
template <class Exec>
class Scratch {
 public:
  Scratch() : workspace_(&own_) {}
  // NOLINTNEXTLINE(google-explicit-constructor): users pass a Workspace where this is expected
  Scratch(Workspace<Exec>& workspace) : workspace_(&workspace), mark_(workspace.in_use_) {}
  Scratch(Scratch const& outer) : Scratch(*outer.workspace_) {}
  Scratch& operator=(Scratch const&) = delete;
  ~Scratch() { workspace_->in_use_ = mark_; }

  /// Uninitialised room for `count` values, valid until this scope ends.
  template <class T>
  T* take(Exec const& exec, Index count) {
    auto& buffers = workspace_->buffers_;
    if (workspace_->in_use_ == buffers.size()) buffers.emplace_back();
    auto& buffer = buffers[workspace_->in_use_++];
    std::size_t const bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (buffer.size() < bytes) {
      buffer = {};  // Freed first, so that the two never add up.
      buffer = allocate<typename Workspace<Exec>::Buffer>("korral::core::workspace::buffer", exec,
                                                          static_cast<Index>(bytes));
    }
    return reinterpret_cast<T*>(buffer.data());
  }

 private:
  Workspace<Exec> own_;
  Workspace<Exec>* workspace_;
  std::size_t mark_ = 0;
};

/// Brings one value to the host. Fences `exec`.
template <class Exec, class T>
T read_back(std::string const& label, Exec const& exec, T const* address) {
  if constexpr (backend::is_gpu<Exec>) {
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
