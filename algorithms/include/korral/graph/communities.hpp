// Communities by the Leiden method. Vertices move to the neighbouring community that most raises
// the modularity. Each community is then refined into connected clusters, which become the vertices
// of a coarser graph, and so on. Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing
// well-connected communities", 2019.
//
// Vertices take turns by a hash. Those of one turn choose at once, from the state before it, and
// all weights are integers. So the result depends on the seed alone.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/support/copies.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/core/vector3.hpp>
#include <korral/graph/community_types.hpp>
#include <korral/graph/detail/whole_weights.hpp>
#include <korral/graph/frontier.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/tally_neighbors.hpp>
#include <korral/graph/union_find.hpp>

namespace korral::graph::detail {

/// The best place for a vertex so far, and its weight towards its own community.
struct Choice {
  std::int64_t gain = std::numeric_limits<std::int64_t>::min();
  std::int64_t to_own = 0;
  std::uint32_t lot = 0;  ///< Decides a tie. It differs between labels.
  std::int32_t label = -1;

  friend KOKKOS_FORCEINLINE_FUNCTION Choice operator+(Choice const& a, Choice const& b) {
    bool const takes_b = b.gain > a.gain || (b.gain == a.gain && b.lot > a.lot);
    return {takes_b ? b.gain : a.gain, a.to_own + b.to_own, takes_b ? b.lot : a.lot,
            takes_b ? b.label : a.label};
  }
};

/// One level's vertices, divided by `labels`.
struct Partition {
  std::int64_t const* strengths;  ///< Each vertex's weighted degree.
  std::int32_t* labels;
  std::int64_t* volumes;  ///< For each label, the sum of its vertices' strengths.
  double density;         ///< γ over the sum of all strengths.

  /// The weight that chance would put between v and so much volume. It has no sum that a compiler
  /// could fuse with its products.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t expected(Index v, std::int64_t volume) const {
    return static_cast<std::int64_t>(
        Min{}(density * static_cast<double>(strengths[v]) * static_cast<double>(volume), 0x1p61));
  }

  KOKKOS_FORCEINLINE_FUNCTION Choice choice(Index v, std::int32_t label,
                                            std::int64_t weight) const {
    if (label == labels[v]) return {.to_own = weight};
    return {weight - expected(v, volumes[label]), 0,
            static_cast<std::uint32_t>(label ^ v) * 0x9e3779b1U, label};
  }

  KOKKOS_FORCEINLINE_FUNCTION void move(Index v, std::int32_t to) const {
    Kokkos::atomic_add(volumes + labels[v], -strengths[v]);
    Kokkos::atomic_add(volumes + to, strengths[v]);
    labels[v] = to;
  }
};

template <class Exec, class Graph>
class Leiden {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  using Memory = typename Exec::memory_space;
  using Groups = VertexGroups<Vertex, Memory>;

  static constexpr int turns = 8;

  struct ArcArrays {
    Vertex* neighbors = nullptr;
    std::int64_t* weights = nullptr;
  };

  /// A graph with each vertex's strength and community. A coarse one has no loops.
  struct Level {
    Graph graph;
    WholeWeights weights;
    std::int64_t const* strengths;
    std::int32_t* communities;
    ArcArrays own = {};    ///< A coarse graph's.
    ArcArrays spare = {};  ///< Those of the level before, which the next may overwrite.
  };

  struct Numbered {
    Index with_arcs = 0;
    Index all = 0;
  };

  Leiden(Exec const& exec, CommunityOptions const& options, std::int64_t total)
      : exec_(exec),
        seed_(options.seed),
        total_(total),
        density_(options.resolution / static_cast<double>(total)),
        progress_(options.progress) {}

  /// Improves `level.communities`, on this level and all coarser ones.
  KORRAL_HOLDS_LAMBDAS void improve(Level const& level, int iteration, Scratch<Exec> scratch) {
    Index const count = level.graph.num_vertices();
    auto* const clusters = scratch.template take<std::int32_t>(exec_, count);
    move_vertices(level, scratch);
    refine(level, clusters, scratch);
    if (progress_) progress_(iteration);
    Numbered const numbered = number_clusters(level.graph, clusters, scratch);
    if (numbered.all == count) return;
    Level const coarse = coarsen(level, clusters, numbered, scratch);
    improve(coarse, iteration, scratch);
    std::int32_t* const communities = level.communities;
    std::int32_t const* const found = coarse.communities;
    korral::parallel_for(
        label("project"), exec_, 0, count, KOKKOS_LAMBDA(Index v) {
          communities[v] = clusters[v] < numbered.with_arcs ? found[clusters[v]] : clusters[v];
        });
  }

  KORRAL_HOLDS_LAMBDAS Partition partition(Level const& level, std::int32_t* labels,
                                           Scratch<Exec>& scratch) const {
    Index const count = level.graph.num_vertices();
    Partition const parts{level.strengths, labels,
                          scratch.template take<std::int64_t>(exec_, count), density_};
    korral::parallel_for(
        label("volumes"), exec_, 0, count, KOKKOS_LAMBDA(Index c) { parts.volumes[c] = 0; });
    korral::parallel_for(
        label("volumes"), exec_, 0, count, KOKKOS_LAMBDA(Index v) {
          if (parts.strengths[v] != 0)
            Kokkos::atomic_add(parts.volumes + labels[v], parts.strengths[v]);
        });
    return parts;
  }

  /// Deals out turns anew, to the vertices that have arcs and are marked in `is_due`. Returns where
  /// each turn begins in `order`, and then where the last ends.
  KORRAL_HOLDS_LAMBDAS std::vector<Index> deal_turns(Level const& level, std::uint8_t const* is_due,
                                                     std::uint8_t* turn_of, Vertex* order,
                                                     Scratch<Exec> scratch) {
    std::uint64_t const seed = RandomStream(seed_, deals_++).bits();
    auto const out = out_arcs(level.graph);
    Index const count = level.graph.num_vertices();
    auto keys = take_double_buffer<std::uint32_t>(exec_, count, scratch);
    DoubleBuffer<Vertex> vertices{order, scratch.template take<Vertex>(exec_, count)};
    Index const due = select_indices(
        label("turns"), exec_, count,
        KOKKOS_LAMBDA(Index v) {
          return (is_due == nullptr || is_due[v] != 0) && out.degree(v) > 0;
        },
        KOKKOS_LAMBDA(Index v, Index place) {
          keys.current[place] = turn_of[v] =
              static_cast<std::uint8_t>(RandomStream(seed, v).bits() % turns);
          order[place] = static_cast<Vertex>(v);
        },
        scratch);
    radix_sort(label("turns"), exec_, due, {0, bits_for(turns - 1)}, scratch, keys, vertices);
    if (vertices.current != order) copy_values(exec_, order, vertices.current, due);
    return download(exec_, starts_of_keys(keys.current, due, turns, scratch), turns + 1);
  }

  /// Where each key below `distinct` begins among some that ascend, and then their number.
  KORRAL_HOLDS_LAMBDAS Index const* starts_of_keys(std::uint32_t const* keys, Index count,
                                                   Index distinct, Scratch<Exec>& scratch) const {
    auto* const starts = scratch.template take<Index>(exec_, distinct + 1);
    korral::parallel_for(
        label("starts"), exec_, 0, count + 1, KOKKOS_LAMBDA(Index k) {
          for (Index key = k == 0 ? 0 : keys[k - 1] + 1; key <= (k == count ? distinct : keys[k]);
               ++key)
            starts[key] = k;
        });
    return starts;
  }

  /// Sweeps until the modularity hardly rises. A vertex is due again once a neighbour has moved to
  /// another community than its own.
  KORRAL_HOLDS_LAMBDAS void move_vertices(Level const& level, Scratch<Exec> scratch) {
    constexpr int most_sweeps = 20;
    constexpr double least_rise = 1e-3;
    Index const count = level.graph.num_vertices();
    Partition const parts = partition(level, level.communities, scratch);
    WholeWeights const weights = level.weights;
    auto* const is_due = scratch.template take<std::uint8_t>(exec_, count);
    auto* const turn_of = scratch.template take<std::uint8_t>(exec_, count);
    auto* const order = scratch.template take<Vertex>(exec_, count);
    auto* const goals = scratch.template take<std::int32_t>(exec_, count);
    auto* const rises = scratch.template take<std::int64_t>(exec_, count);
    auto movers = Frontier<Graph, Exec>::impl_in(exec_, level.graph, scratch);
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      auto const starts = deal_turns(level, sweep == 0 ? nullptr : is_due, turn_of, order, scratch);
      for (int turn = 0; turn < turns; ++turn) {
        Index const first = starts[turn];
        Index const size = starts[turn + 1] - first;
        tally_neighbors(
            label("choose"), exec_, level.graph, listed(order + first, size),
            static_cast<std::int32_t>(count),
            KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset arc) {
              return u == v ? Vote{} : Vote{parts.labels[u], weights[arc]};
            },
            Choice{}, Plus{},
            KOKKOS_LAMBDA(Index k, std::int32_t community, std::int64_t weight) {
              return parts.choice(order[first + k], community, weight);
            },
            KOKKOS_LAMBDA(Index k, Choice best) {
              auto const v = static_cast<Index>(order[first + k]);
              if (best.gain < 0 && parts.volumes[v] == 0)
                best = {0, best.to_own, 0, static_cast<std::int32_t>(v)};
              std::int64_t const staying =
                  best.to_own -
                  parts.expected(v, parts.volumes[parts.labels[v]] - parts.strengths[v]);
              goals[first + k] = best.gain > staying ? best.label : -1;
              rises[first + k] =
                  best.gain > staying ? Min{}(best.gain - staying, 2 * parts.strengths[v]) : 0;
            },
            scratch);
        korral::parallel_for(
            label("move"), exec_, first, first + size, KOKKOS_LAMBDA(Index k) {
              if (goals[k] >= 0) parts.move(order[k], goals[k]);
            });
      }
      std::int64_t const rise = korral::transform_reduce(label("rise"), exec_, 0, starts.back(),
                                                         ReadArray<std::int64_t>{rises}, scratch);
      if (2 * static_cast<double>(rise) <= least_rise * static_cast<double>(total_)) return;
      korral::parallel_for(
          label("wake"), exec_, 0, count, KOKKOS_LAMBDA(Index v) { is_due[v] = 0; });
      korral::parallel_for(
          label("wake"), exec_, 0, starts.back(),
          KOKKOS_LAMBDA(Index k) { is_due[order[k]] = goals[k] >= 0 ? 1 : 0; });
      movers.assign_if(label("wake"), exec_, KOKKOS_LAMBDA(Vertex v) { return is_due[v] != 0; });
      korral::parallel_for(
          label("wake"), exec_, 0, count, KOKKOS_LAMBDA(Index v) { is_due[v] = 0; });
      movers.advance(
          label("wake"), exec_, KOKKOS_LAMBDA(Vertex v, Vertex u) {
            if (is_due[u] == 0 && parts.labels[u] != parts.labels[v]) is_due[u] = 1;
            return false;
          });
    }
  }

  /// Each vertex starts as a cluster. In its turn, one that is still alone may join a neighbour's
  /// cluster in its community, unless that neighbour may be leaving. So each cluster is connected.
  KORRAL_HOLDS_LAMBDAS void refine(Level const& level, std::int32_t* clusters,
                                   Scratch<Exec> scratch) {
    Index const count = level.graph.num_vertices();
    auto* const turn_of =
        scratch.template take<std::uint8_t>(exec_, count);  // `turns` once it has company.
    auto* const order = scratch.template take<Vertex>(exec_, count);
    auto* const alone = scratch.template take<Vertex>(exec_, count);
    auto* const goals = scratch.template take<std::int32_t>(exec_, count);
    korral::parallel_for(
        label("refine"), exec_, 0, count,
        KOKKOS_LAMBDA(Index v) { clusters[v] = static_cast<std::int32_t>(v); });
    Partition const parts = partition(level, clusters, scratch);
    WholeWeights const weights = level.weights;
    std::int32_t const* const communities = level.communities;
    auto const starts = deal_turns(level, nullptr, turn_of, order, scratch);
    for (int turn = 0; turn < turns; ++turn) {
      Vertex const* const due = order + starts[turn];
      Index const size = select_indices(
          label("refine"), exec_, starts[turn + 1] - starts[turn],
          KOKKOS_LAMBDA(Index k) { return turn_of[due[k]] == turn; },
          KOKKOS_LAMBDA(Index k, Index place) { alone[place] = due[k]; }, scratch);
      tally_neighbors(
          label("refine"), exec_, level.graph, listed(alone, size),
          static_cast<std::int32_t>(count),
          KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset arc) {
            return communities[u] != communities[v] || turn_of[u] == turn
                       ? Vote{}
                       : Vote{clusters[u], weights[arc]};
          },
          Choice{}, Plus{},
          KOKKOS_LAMBDA(Index k, std::int32_t cluster, std::int64_t weight) {
            return parts.choice(alone[k], cluster, weight);
          },
          KOKKOS_LAMBDA(Index k, Choice const& best) {
            goals[k] = best.gain > 0 ? best.label : -1;
          },
          scratch);
      korral::parallel_for(
          label("join"), exec_, 0, size, KOKKOS_LAMBDA(Index k) {
            if (goals[k] < 0) return;
            parts.move(alone[k], goals[k]);
            turn_of[goals[k]] = turns;
          });
    }
  }

  /// Numbers the clusters from 0, and returns how many have arcs. The others follow those, and are
  /// final. Each cluster has kept the vertex that it was named after.
  KORRAL_HOLDS_LAMBDAS Numbered number_clusters(Graph const& graph, std::int32_t* clusters,
                                                Scratch<Exec> scratch) const {
    Index const count = graph.num_vertices();
    auto const out = out_arcs(graph);
    auto* const numbers = scratch.template take<std::int32_t>(exec_, count);
    Numbered found;
    for (bool const is_isolated : {false, true}) {
      Index const first = found.with_arcs = found.all;
      found.all += select_indices(
          label("number"), exec_, count,
          KOKKOS_LAMBDA(Index v) {
            return clusters[v] == v && (out.degree(v) == 0) == is_isolated;
          },
          KOKKOS_LAMBDA(Index v, Index place) {
            numbers[v] = static_cast<std::int32_t>(first + place);
          },
          scratch);
    }
    korral::parallel_for(
        label("number"), exec_, 0, count,
        KOKKOS_LAMBDA(Index v) { clusters[v] = numbers[clusters[v]]; });
    return found;
  }

  KORRAL_HOLDS_LAMBDAS Level coarsen(Level const& level, std::int32_t const* clusters,
                                     Numbered const& numbered, Scratch<Exec>& scratch) const {
    Index const coarse_count = numbered.with_arcs;
    std::string const name = label("coarsen");
    Index const count = level.graph.num_vertices();
    auto* const strengths = scratch.template take<std::int64_t>(exec_, coarse_count);
    auto* const communities = scratch.template take<std::int32_t>(exec_, coarse_count);
    auto* const offsets = scratch.template take<Offset>(exec_, coarse_count + 1);
    auto* const order = scratch.template take<Vertex>(exec_, count);
    auto keys = take_double_buffer<std::uint32_t>(exec_, count, scratch);
    DoubleBuffer<Vertex> members{order, scratch.template take<Vertex>(exec_, count)};
    korral::parallel_for(
        name, exec_, 0, count, KOKKOS_LAMBDA(Index v) {
          keys.current[v] = static_cast<std::uint32_t>(clusters[v]);
          order[v] = static_cast<Vertex>(v);
        });
    radix_sort(name, exec_, count, {0, bits_for(numbered.all)}, scratch, keys, members);
    Index const* const starts = starts_of_keys(keys.current, count, numbered.all, scratch);
    Groups const groups{listed(members.current, count).vertices,
                        Kokkos::View<Index const*, Memory>(starts, coarse_count + 1)};

    // A coarse community is named after its first cluster.
    std::uint32_t* const firsts = keys.spare;
    std::int32_t const* const fine_communities = level.communities;
    std::int64_t const* const fine_strengths = level.strengths;
    korral::parallel_for(
        name, exec_, 0, count, KOKKOS_LAMBDA(Index c) {
          firsts[c] = ~0U;
          if (c < coarse_count) strengths[c] = 0;
        });
    korral::parallel_for(
        name, exec_, 0, count, KOKKOS_LAMBDA(Index v) {
          if (clusters[v] >= coarse_count) return;
          std::uint32_t* const first = firsts + fine_communities[v];
          if (static_cast<std::uint32_t>(clusters[v]) < backend::load_cached(first))
            Kokkos::atomic_min(first, static_cast<std::uint32_t>(clusters[v]));
          Kokkos::atomic_add(strengths + clusters[v], fine_strengths[v]);
        });
    korral::parallel_for(
        name, exec_, 0, coarse_count, KOKKOS_LAMBDA(Index c) {
          communities[c] =
              static_cast<std::int32_t>(firsts[fine_communities[members.current[starts[c]]]]);
        });

    WholeWeights const fine_weights = level.weights;
    auto const vote = KOKKOS_LAMBDA(Index c, Vertex, Vertex u, Offset arc) {
      return clusters[u] == c ? Vote{} : Vote{clusters[u], fine_weights[arc]};
    };
    auto const labels = static_cast<std::int32_t>(coarse_count);
    tally_neighbors(
        name, exec_, level.graph, groups, labels, vote, Offset{0}, Plus{},
        KOKKOS_LAMBDA(Index, std::int32_t, std::int64_t) { return Offset{1}; },
        WriteArray<Offset>{offsets}, scratch);
    // A row's end is then pushed back to its beginning as the row is filled.
    scan_indices<Offset>(
        name, exec_, coarse_count + 1,
        KOKKOS_LAMBDA(Index c) { return c < coarse_count ? offsets[c] : Offset{0}; }, Plus{},
        KOKKOS_LAMBDA(Index c, Offset, Offset through) { offsets[c] = through; }, scratch);
    auto const arcs = static_cast<Index>(read_back(name, exec_, offsets + coarse_count));
    ArcArrays const room = level.spare.neighbors != nullptr
                               ? level.spare
                               : ArcArrays{scratch.template take<Vertex>(exec_, arcs),
                                           scratch.template take<std::int64_t>(exec_, arcs)};
    for_each_tally(
        name, exec_, level.graph, groups, labels, vote,
        KOKKOS_LAMBDA(Index c, std::int32_t other, std::int64_t weight) {
          // Kokkos may make a loop of a subtraction, which is very slow in a long row.
          Offset const arc = Kokkos::atomic_fetch_add(offsets + c, static_cast<Offset>(-1)) - 1;
          room.neighbors[arc] = static_cast<Vertex>(other);
          room.weights[arc] = weight;
        },
        scratch);
    return {{typename Graph::Offsets(offsets, coarse_count + 1),
             typename Graph::Neighbors(room.neighbors, arcs)},
            WholeWeights{room.weights},
            strengths,
            communities,
            room,
            level.own};
  }

 private:
  static std::string label(char const* phase) {
    return std::string("korral::graph::communities::") + phase;
  }

  static Groups listed(Vertex const* vertices, Index count) {
    return {Kokkos::View<Vertex const*, Memory>(vertices, count)};
  }

  Exec const& exec_;
  std::uint64_t seed_;
  std::int64_t total_;
  double density_;
  std::function<void(int)> const& progress_;
  Index deals_ = 0;
};

template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS CommunityResult find_communities(Exec const& exec, Graph const& graph,
                                                      WholeWeights weights,
                                                      Strided<Vertex> const& labels,
                                                      CommunityOptions const& options,
                                                      Scratch<Exec> scratch) {
  using Offset = typename Graph::Offset;
  std::string const name = "korral::graph::communities";
  Index const count = graph.num_vertices();
  require_size(name, "labels", labels.size, count);
  if (!(options.resolution >= 0) || std::isinf(options.resolution) || options.iterations < 1)
    fail(name, "the resolution is ", options.resolution, " and iterations ", options.iterations,
         ", but they must be at least 0 and 1");
  if (count > std::numeric_limits<std::int32_t>::max())
    fail(name, "it takes fewer than 2^31 vertices, but there are ", count);
  if (count == 0) return {};
  if (!graph.structure().symmetric) {
    if (weights.are_given()) fail(name, "a graph with weights must be marked symmetric");
    return find_communities(exec, graph::symmetrize(exec, graph, scratch), weights, labels, options,
                            scratch);
  }
  choose_scale(name, exec, graph.num_arcs(), weights, scratch);
  auto* const strengths = scratch.template take<std::int64_t>(exec, count);
  auto* const communities = scratch.template take<std::int32_t>(exec, count);
  // A loop is one arc, but has both its ends at the vertex.
  auto const ends = KOKKOS_LAMBDA(Vertex v, Vertex u, Offset arc) {
    return (u == v ? 2 : 1) * weights[arc];
  };
  reduce_neighbors(name + "::strengths", exec, graph, std::int64_t{0}, Plus{}, ends,
                   WriteArray<std::int64_t>{strengths}, scratch);
  std::int64_t const total = korral::transform_reduce(
      name + "::start", exec, 0, count,
      KOKKOS_LAMBDA(Index v) {
        communities[v] = static_cast<std::int32_t>(v);
        return strengths[v];
      },
      scratch);
  Leiden<Exec, Graph> leiden(exec, options, total == 0 ? 1 : total);
  typename Leiden<Exec, Graph>::Level const finest{graph, weights, strengths, communities};
  for (int iteration = 0; iteration < options.iterations; ++iteration)
    leiden.improve(finest, iteration, scratch);

  // This names each community after its smallest vertex. It would also part one that isn't
  // connected, which can only raise the modularity.
  UnionFind const sets(exec, Kokkos::View<std::int32_t*, typename Exec::memory_space>(
                                 scratch.template take<std::int32_t>(exec, count), count));
  auto* const inside = scratch.template take<std::int64_t>(exec, count);
  reduce_neighbors(
      name + "::connect", exec, graph, std::int64_t{0}, Plus{},
      KOKKOS_LAMBDA(Vertex v, Vertex u, Offset arc) {
        if (communities[u] != communities[v]) return std::int64_t{0};
        if (u < v) sets.join(static_cast<std::int32_t>(u), static_cast<std::int32_t>(v));
        return (u == v ? 2 : 1) * weights[arc];
      },
      WriteArray<std::int64_t>{inside}, scratch);
  sets.flatten(exec);
  korral::parallel_for(
      name + "::label", exec, 0, count, KOKKOS_LAMBDA(Index v) {
        communities[v] = sets.find(static_cast<std::int32_t>(v));
        labels[v] = static_cast<Vertex>(communities[v]);
      });
  Partition const parts = leiden.partition(finest, communities, scratch);
  auto const sums = korral::transform_reduce(
      name + "::modularity", exec, 0, count,
      KOKKOS_LAMBDA(Index v) {
        return Vector3<double>{
            communities[v] == v ? 1.0 : 0.0, static_cast<double>(inside[v]),
            static_cast<double>(parts.volumes[v]) * static_cast<double>(parts.volumes[v])};
      },
      scratch);
  return {static_cast<Index>(sums.x),
          total == 0 ? 0 : (sums.y - parts.density * sums.z) / static_cast<double>(total)};
}

extern template CommunityResult find_communities(DefaultExecutionSpace const&, Csr<> const&,
                                                 WholeWeights, Strided<std::int32_t> const&,
                                                 CommunityOptions const&,
                                                 Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Divides the vertices into connected communities of high modularity, and labels each with the
/// smallest of its own. A seed gives the same labels on every backend and thread count. For a graph
/// that isn't marked symmetric, the call builds one that is, without loops or repeats. Fences
/// `exec`.
template <class Exec, class Graph, class Labels>
CommunityResult communities(Exec const& exec, Graph const& graph, Labels const& labels,
                            CommunityOptions const& options = {},
                            OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Labels>,
                                detail::HoldsVertices<Labels, Graph>>) {
    return detail::find_communities(exec, graph, {}, detail::writable<Exec>(labels), options,
                                    workspace);
  } else {
    return {};
  }
}

/// The same for a symmetric graph with a float or double of 0 or more for each arc, the same both
/// ways.
template <class Exec, class Graph, class Weights, class Labels>
  requires Kokkos::is_view_v<Labels>
CommunityResult communities(Exec const& exec, Graph const& graph, Weights const& weights,
                            Labels const& labels, CommunityOptions const& options = {},
                            OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::InputArray<Exec, Weights>,
                                detail::HoldsReals<Weights>, detail::OutputArray<Exec, Labels>,
                                detail::HoldsVertices<Labels, Graph>>) {
    auto const given = detail::strided<Exec>(weights).as_const();
    detail::require_size("korral::graph::communities", "weights", given.size, graph.num_arcs());
    return detail::find_communities(exec, graph, detail::WholeWeights::of(given),
                                    detail::writable<Exec>(labels), options, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(communities, "communities(exec, graph[, weights], labels[, options])");

}  // namespace korral::graph
