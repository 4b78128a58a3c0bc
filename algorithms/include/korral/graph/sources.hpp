// The source vertices of a search, and how they reach its first kernel.
#pragma once

#include <initializer_list>
#include <ranges>
#include <span>
#include <vector>

#include <korral/core/error.hpp>
#include <korral/core/loops.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph {

/// Where a search starts: one vertex, a braced list, or any range of integers on the host.
class Sources {
 public:
  // NOLINTBEGIN(google-explicit-constructor): each of these is a way to write the argument
  template <std::integral Vertex>
  Sources(Vertex source) : vertices_{static_cast<Index>(source)} {}
  Sources(std::initializer_list<Index> sources) : vertices_(sources) {}
  template <std::ranges::input_range Range>
  Sources(Range const& sources)
      : vertices_(std::ranges::begin(sources), std::ranges::end(sources)) {}
  // NOLINTEND(google-explicit-constructor)

  std::span<Index const> vertices() const { return vertices_; }

 private:
  std::vector<Index> vertices_;
};

}  // namespace korral::graph

namespace korral::graph::detail {

inline void check_sources(std::string_view name, Sources const& sources, Index vertices) {
  for (Index const source : sources.vertices()) {
    if (source < 0 || source >= vertices) {
      fail(name, "source ", source, " is not in a graph of ", vertices, " vertices");
    }
  }
}

/// Sources travel as kernel arguments, so the caller's list needn't be in device memory.
template <class Body>
struct AtSources {
  static constexpr Index capacity = 256;

  Body body;
  Kokkos::Array<Index, capacity> sources;

  KOKKOS_FUNCTION void operator()(Index k) const { body(sources[k]); }
};

template <class Exec, class Body>
void for_each_source(std::string const& label, Exec const& exec, Sources const& sources,
                     Body const& body) {
  auto const all = sources.vertices();
  for (Index first = 0; first < std::ssize(all); first += AtSources<Body>::capacity) {
    AtSources<Body> some{body, {}};
    Index const count = std::min(AtSources<Body>::capacity, std::ssize(all) - first);
    std::copy_n(all.begin() + first, count, some.sources.data());
    backend::for_each_index(label, exec, count, some);
  }
}

}  // namespace korral::graph::detail
