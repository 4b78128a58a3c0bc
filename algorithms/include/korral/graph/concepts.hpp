// What the pieces of a traversal ask of your functions. Kernels call them, from many threads at
// once, so each is const and is copied to the device.
#pragma once

#include <concepts>
#include <cstdint>

#include <korral/core/index.hpp>

namespace korral::graph {

/// f(v, u) or f(v, u, arc), for the arc from v to u.
template <class F, class Vertex, class Offset>
concept ArcFunction =
    std::invocable<F const&, Vertex, Vertex> || std::invocable<F const&, Vertex, Vertex, Offset>;

/// An ArcFunction for a frontier that sets `tests_neighbors_first` gets no arc into a u for which
/// its is_open(u) was false a moment before. A CPU tests many arcs at once, ahead of the atomics
/// that would hold it up.
template <class F, class Vertex>
concept TestsNeighborsFirst =
    F::tests_neighbors_first && requires(F const f, Vertex u) { static_cast<bool>(f.is_open(u)); };

/// One that sets `chooses_once` promises to return true at most once for a vertex in a step, which
/// spares the frontier an atomic.
template <class F>
concept ChoosesOnce = static_cast<bool>(F::chooses_once);

template <class F, class Vertex>
concept VertexPredicate = requires(F const f, Vertex v) { static_cast<bool>(f(v)); };

/// The least comes first, and infinity drops the vertex.
template <class F, class Vertex>
concept VertexPriority = requires(F const f, Vertex v) {
  { f(v) } -> std::convertible_to<double>;
};

/// record(v, depth, parent), for a vertex that a search has reached. It may also have
/// prefetch(v), which a CPU calls a little earlier.
template <class F, class Vertex>
concept SearchRecorder = std::invocable<F const&, Vertex, Index, Vertex>;

/// A weight for a label from 0 on. The default counts for nothing.
struct Vote {
  std::int32_t label = -1;
  std::int64_t weight = 0;
};

/// vote(group, v, u, arc), which may be called more than once for an arc.
template <class F, class Vertex, class Offset>
concept VoteFunction = requires(F const f, Index group, Vertex v, Offset arc) {
  { f(group, v, v, arc) } -> std::convertible_to<Vote>;
};

struct PlaceRange {
  Index begin = 0;
  Index end = 0;
};

/// Groups of vertices, which may be worked out as they are read. Group g has vertex(place) for each
/// place in places(g). In all there are fewer than 2^32 groups and places.
template <class Groups, class Vertex>
concept VertexGrouping = requires(Groups const groups, Index k) {
  { groups.size() } -> std::convertible_to<Index>;
  { groups.places(k) } -> std::same_as<PlaceRange>;
  { groups.vertex(k) } -> std::convertible_to<Vertex>;
};

}  // namespace korral::graph
