// Communities by the Leiden method. Vertices move to the neighbouring community that most raises
// the modularity. Each community is then refined into connected clusters, which become the nodes
// of a coarser graph, and so on. Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing
// well-connected communities", 2019.
//
// Nodes take turns by a hash. Those of one turn choose at once, from the state before it, and
// all weights are integers. So the result depends on the seed alone.
#pragma once

#include <korral/core/detail/support/random.hpp>
#include <korral/core/relaxed.hpp>
#include <korral/core/vector3.hpp>
#include <korral/graph/community_types.hpp>
#include <korral/graph/detail/coarse_graph.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/union_find.hpp>

namespace korral::graph::detail {

/// The best place for a node so far, and its weight towards its own community.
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

/// One level's nodes, divided by `labels`.
struct Partition {
  WholeSums strengths;  ///< Each node's weighted degree.
  std::int32_t* labels;
  WholeSums volumes;  ///< For each label, the sum of its nodes' strengths.
  double density;     ///< γ over the sum of all strengths.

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
    volumes.atomic_add(labels[v], -strengths[v]);
    volumes.atomic_add(to, strengths[v]);
    labels[v] = to;
  }
};

/// An arc's weight at its row's vertex. A loop is one arc, but has both its ends there.
struct WeightOfEnds {
  WholeWeights weights;

  template <class Vertex, class Offset>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(Vertex v, Vertex u, Offset arc) const {
    return (u == v ? 2 : 1) * weights[static_cast<Index>(arc)];
  }
};

/// Its arrays have an entry for each vertex, and every level uses their first ones. The steps are
/// public because a GPU compiler allows kernels only in public functions.
template <class Exec, class Graph>
class Leiden {
 public:
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  using Labels = Kokkos::View<std::int32_t*, typename Exec::memory_space>;

  Leiden(Exec const& exec, Graph const& graph, WholeWeights const& weights,
         Strided<Vertex> const& labels, CommunityOptions const& options, Scratch<Exec>& scratch)
      : exec_(exec),
        options_(options),
        scratch_(scratch),
        labels_(labels),
        level_(exec, graph, weights, labels, room_for_arcs(graph, weights), scratch),
        strengths_(weights.take_sums(exec, graph.num_arcs(), labels.size, scratch)),
        volumes_(weights.take_sums(exec, graph.num_arcs(), labels.size, scratch)),
        communities_(scratch.template view<std::int32_t>(exec, labels.size)),
        clusters_(scratch.template take<std::int32_t>(exec, labels.size)),
        marks_(scratch.template take<std::uint8_t>(exec, 2 * labels.size)),
        goals_(scratch.template take<std::int32_t>(exec, turn(0).size())),
        rises_(scratch.template view<std::int64_t>(exec, turn(0).size())) {}

  CommunityResult run() {
    korral::copy(exec_, counting(std::int32_t{0}, static_cast<std::int32_t>(labels_.size)),
                 communities_);
    weigh_vertices();
    for (int iteration = 0; iteration < options_.iterations; ++iteration) {
      do {
        move_nodes();
        refine();
        if (options_.progress) options_.progress(iteration);
      } while (coarsen());
      return_to_vertices();
      weigh_vertices();
    }
    return finish();
  }

  KORRAL_HOLDS_LAMBDAS void weigh_vertices() {
    WholeSums const strengths = strengths_;
    auto const out = out_arcs(level_.rows);
    WholeWeights const weights = level_.weights;
    if (level_.rows.structure().simple && !weights.are_given()) {
      korral::parallel_for(
          label("strengths"), exec_, 0, labels_.size,
          KOKKOS_LAMBDA(Index v) { strengths.set(v, out.degree(v) * weights.unit); });
    } else {
      graph::neighbor_reduce(
          label("strengths"), exec_, level_.rows, std::int64_t{0}, Plus{}, WeightOfEnds{weights},
          KOKKOS_LAMBDA(Index v, std::int64_t sum) { strengths.set(v, sum); }, scratch_);
    }
    total_ = static_cast<double>(korral::transform_reduce(
        label("strengths"), exec_, 0, labels_.size, KOKKOS_LAMBDA(Index v) { return strengths[v]; },
        scratch_));
  }

  KORRAL_HOLDS_LAMBDAS Partition partition(std::int32_t* labels) const {
    Partition const parts{strengths_, labels, volumes_,
                          options_.resolution / std::max(total_, 1.0)};
    korral::parallel_for(
        label("volumes"), exec_, 0, level_.nodes.count,
        KOKKOS_LAMBDA(Index c) { parts.volumes.set(c, 0); });
    korral::parallel_for(
        label("volumes"), exec_, 0, level_.nodes.count, KOKKOS_LAMBDA(Index v) {
          if (parts.strengths[v] != 0) parts.volumes.atomic_add(labels[v], parts.strengths[v]);
        });
    return parts;
  }

  /// Sweeps until the modularity hardly rises.
  KORRAL_HOLDS_LAMBDAS void move_nodes() {
    constexpr int most_sweeps = 20;
    constexpr double least_rise = 1e-3;
    Partition const parts = partition(communities_.data());
    Nodes<Vertex> const nodes = level_.nodes;
    WholeWeights const weights = level_.weights;
    std::uint8_t* const has_moved = marks_ + nodes.count;
    std::int32_t* const goals = goals_;
    auto const rises = Kokkos::subview(rises_, std::pair{Index{0}, turn(0).size()});
    auto const look_ahead = level_.look_ahead(parts.labels);
    std::uint8_t const* is_due = nullptr;
    for (int sweep = 0; sweep < most_sweeps; ++sweep, ++sweeps_) {
      korral::fill(exec_, rises, 0);
      for (int number = 0; number < turns_in_a_sweep; ++number) {
        Turn<Vertex> const now = turn(number, is_due);
        tally_neighbors(
            label("choose"), exec_, level_.rows, now, static_cast<std::int32_t>(nodes.count),
            KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset arc) {
              look_ahead(arc);
              std::int32_t const other = nodes.of(u);
              std::int32_t const community = parts.labels[Max{}(other, 0)];
              parts.volumes.prefetch(community);
              return vote_unless((other < 0) | (other == nodes.of(v)), community, weights[arc]);
            },
            Choice{}, Plus{},
            KOKKOS_LAMBDA(Index k, std::int32_t community, std::int64_t weight) {
              return parts.choice(now.node(k), community, weight);
            },
            KOKKOS_LAMBDA(Index k, Choice best) {
              Index const v = now.node(k);
              goals[k] = -1;
              if (!now.wants(v)) return;
              if (best.gain < 0 && parts.volumes[v] == 0)
                best = {0, best.to_own, 0, static_cast<std::int32_t>(v)};
              std::int64_t const staying =
                  best.to_own -
                  parts.expected(v, parts.volumes[parts.labels[v]] - parts.strengths[v]);
              if (best.gain <= staying) return;
              goals[k] = best.label;
              rises(k) += Min{}(best.gain - staying, 2 * parts.strengths[v]);
            },
            scratch_);
        korral::parallel_for(
            label("move"), exec_, 0, now.size(), KOKKOS_LAMBDA(Index k) {
              if (now.node(k) < nodes.count) has_moved[now.node(k)] = goals[k] >= 0 ? 1 : 0;
              if (goals[k] >= 0) parts.move(now.node(k), goals[k]);
            });
      }
      auto const rise = static_cast<double>(korral::reduce(exec_, rises, scratch_));
      if (2 * rise <= least_rise * total_) break;
      is_due = wake_neighbors(has_moved);
    }
    ++sweeps_;
  }

  /// A node is due again once a neighbour has moved to another community than its own. Returns null
  /// if so many have moved that about all are.
  KORRAL_HOLDS_LAMBDAS std::uint8_t const* wake_neighbors(std::uint8_t const* has_moved) const {
    Nodes<Vertex> const nodes = level_.nodes;
    std::uint8_t* const is_due = marks_;
    std::int32_t const* const communities = communities_.data();
    Index const movers = korral::transform_reduce(
        label("wake"), exec_, 0, nodes.count,
        KOKKOS_LAMBDA(Index v) {
          is_due[v] = 0;
          return Index{has_moved[v]};
        },
        scratch_);
    if (4 * movers > nodes.count) return nullptr;
    for (int number = 0; number < turns_in_a_sweep; ++number) {
      for_each_tally(
          label("wake"), exec_, level_.rows, Turn<Vertex>{nodes, 0, number, has_moved, true}, 1,
          KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset) {
            std::int32_t const other = nodes.of(u);
            if (other >= 0 && is_due[other] == 0 && communities[other] != communities[nodes.of(v)])
              is_due[other] = 1;
            return Vote{};
          },
          KOKKOS_LAMBDA(Index, std::int32_t, std::int64_t){}, scratch_);
    }
    return is_due;
  }

  /// Each node starts as a cluster. In its turn, one that is still alone may join a neighbour's
  /// cluster in its community, unless that neighbour may be leaving. So each cluster is connected.
  KORRAL_HOLDS_LAMBDAS void refine() {
    Nodes<Vertex> const nodes = level_.nodes;
    std::uint8_t* const is_alone = marks_;
    std::int32_t* const clusters = clusters_;
    std::int32_t* const goals = goals_;
    korral::parallel_for(
        label("refine"), exec_, 0, nodes.count, KOKKOS_LAMBDA(Index v) {
          clusters[v] = static_cast<std::int32_t>(v);
          is_alone[v] = 1;
        });
    Partition const parts = partition(clusters);
    WholeWeights const weights = level_.weights;
    std::int32_t const* const communities = communities_.data();
    auto const look_ahead = level_.look_ahead(communities);
    for (int number = 0; number < turns_in_a_sweep; ++number) {
      Turn<Vertex> const now = turn(number, is_alone);
      tally_neighbors(
          label("refine"), exec_, level_.rows, now, static_cast<std::int32_t>(nodes.count),
          KOKKOS_LAMBDA(Index, Vertex v, Vertex u, Offset arc) {
            look_ahead(arc);
            std::int32_t const other = nodes.of(u);
            return other < 0 || communities[other] != communities[nodes.of(v)] || now.has(other)
                       ? Vote{}
                       : Vote{clusters[other], weights[arc]};
          },
          Choice{}, Plus{},
          KOKKOS_LAMBDA(Index k, std::int32_t cluster, std::int64_t weight) {
            return parts.choice(now.node(k), cluster, weight);
          },
          KOKKOS_LAMBDA(Index k, Choice const& best) {
            goals[k] = best.gain > 0 ? best.label : -1;
          },
          scratch_);
      korral::parallel_for(
          label("join"), exec_, 0, now.size(), KOKKOS_LAMBDA(Index k) {
            if (goals[k] < 0) return;
            parts.move(now.node(k), goals[k]);
            is_alone[goals[k]] = 0;
          });
    }
    ++sweeps_;
  }

  /// Makes the clusters the nodes, unless each is one already. Those without weight drop out. A
  /// cluster has kept the node that it was named after.
  KORRAL_HOLDS_LAMBDAS bool coarsen() {
    std::string const name = label("coarsen");
    Index const count = level_.nodes.count;
    std::int32_t* const clusters = clusters_;
    WholeSums const strengths = strengths_;
    WholeSums const volumes = volumes_;
    auto const stays = KOKKOS_LAMBDA(Index v) { return volumes[v] != 0 ? 1 : 0; };
    if (korral::transform_reduce(
            name, exec_, 0, count, KOKKOS_LAMBDA(Index v) { return clusters[v] != v; }, scratch_) ==
        0)
      return false;
    Labels const numbers(level_.spare.data(), count);
    korral::exclusive_scan(exec_, transformed(counting(Index{0}, count), stays), numbers, 0,
                           scratch_);
    Index const coarse_count = korral::transform_reduce(
        name, exec_, 0, count,
        KOKKOS_LAMBDA(Index v) {
          if (stays(v) != 0) strengths.set(numbers(v), volumes[v]);
          clusters[v] = stays(clusters[v]) != 0 ? numbers(clusters[v]) : -1;
          return stays(v);
        },
        scratch_);

    // A coarse community is named after its first cluster.
    std::int32_t* const communities = communities_.data();
    name_after_least(
        numbers, count, KOKKOS_LAMBDA(Index v) { return communities[v]; },
        KOKKOS_LAMBDA(Index v) { return clusters[v]; });
    korral::parallel_for(
        name, exec_, 0, count,
        KOKKOS_LAMBDA(Index v) { communities[v] = numbers(communities[v]); });
    korral::parallel_for(
        name, exec_, 0, count, KOKKOS_LAMBDA(Index v) {
          if (clusters[v] >= 0) korral::store_relaxed(&numbers(clusters[v]), communities[v]);
        });
    std::swap(communities_, level_.spare);
    level_.merge(clusters, coarse_count, scratch_);
    return true;
  }

  /// Leaves in `names` the least name(i) of each community(i), unless either is -1.
  template <class Community, class Name>
  KORRAL_HOLDS_LAMBDAS void name_after_least(Labels const& names, Index count,
                                             Community const& community, Name const& name) const {
    korral::fill(exec_, names, std::numeric_limits<std::int32_t>::max());
    korral::parallel_for(
        label("name"), exec_, 0, count, KOKKOS_LAMBDA(Index i) {
          if (community(i) >= 0 && name(i) >= 0 &&
              name(i) < korral::load_cached(&names(community(i))))
            Kokkos::atomic_min(&names(community(i)), name(i));
        });
  }

  /// A community is then named after its smallest vertex.
  KORRAL_HOLDS_LAMBDAS void return_to_vertices() {
    auto const node_of = level_.node_of_vertex();
    std::int32_t const* const of_nodes = communities_.data();
    auto const community = KOKKOS_LAMBDA(Index v) {
      return node_of(v) < 0 ? -1 : of_nodes[node_of(v)];
    };
    Labels const names(clusters_, level_.nodes.count);
    name_after_least(
        names, labels_.size, community,
        KOKKOS_LAMBDA(Index v) { return static_cast<std::int32_t>(v); });
    Labels const of_vertices = level_.spare;
    korral::parallel_for(
        label("project"), exec_, 0, labels_.size, KOKKOS_LAMBDA(Index v) {
          of_vertices(v) = community(v) < 0 ? static_cast<std::int32_t>(v) : names(community(v));
        });
    std::swap(communities_, level_.spare);
    level_.reset();
  }

  /// It parts any community that isn't connected, which can only raise the modularity.
  KORRAL_HOLDS_LAMBDAS CommunityResult finish() {
    UnionFind const sets(exec_, level_.spare);
    std::int32_t* const communities = communities_.data();
    WeightOfEnds const ends{level_.weights};
    WholeSums const inside = volumes_;
    graph::neighbor_reduce(
        label("connect"), exec_, level_.rows, std::int64_t{0}, Plus{},
        KOKKOS_LAMBDA(Vertex v, Vertex u, Offset arc) {
          if (communities[u] != communities[v]) return std::int64_t{0};
          if (u < v) sets.join(static_cast<std::int32_t>(u), static_cast<std::int32_t>(v));
          return ends(v, u, arc);
        },
        KOKKOS_LAMBDA(Index v, std::int64_t sum) { inside.set(v, sum); }, scratch_);
    sets.flatten(exec_);
    auto const labels = labels_;
    auto const within = static_cast<double>(korral::transform_reduce(
        label("label"), exec_, 0, labels.size,
        KOKKOS_LAMBDA(Index v) {
          communities[v] = sets.find(static_cast<std::int32_t>(v));
          labels[v] = static_cast<Vertex>(communities[v]);
          return inside[v];
        },
        scratch_));
    Partition const parts = partition(communities);
    auto const sums = korral::transform_reduce(
        label("modularity"), exec_, 0, labels.size,
        KOKKOS_LAMBDA(Index v) {
          auto const volume = static_cast<double>(parts.volumes[v]);
          return Vector3<double>{communities[v] == v ? 1.0 : 0.0, volume * volume, 0};
        },
        scratch_);
    return {static_cast<Index>(sums.x),
            total_ == 0 ? 0 : (within - parts.density * sums.y) / total_};
  }

 private:
  static std::string label(char const* phase) {
    return std::string("korral::graph::communities::") + phase;
  }

  /// With the arrays for vertices, and those of tallies, it comes to under twice the graph.
  static Index room_for_arcs(Graph const& graph, WholeWeights const& weights) {
    Index const vertices = graph.num_vertices();
    Index const arcs = graph.num_arcs();
    Index const graph_bytes = vertices * Index{sizeof(Offset)} + arcs * Index{sizeof(Vertex)} +
                              4 * weights.floats.size + 8 * weights.doubles.size;
    Index const for_vertices = vertices * (weights.fits_counts(arcs) ? 28 : 36);
    return std::max({graph_bytes * 7 / 4 - for_vertices, 5 * vertices, Index{1} << 20});
  }

  Turn<Vertex> turn(int number, std::uint8_t const* is_due = nullptr) const {
    return {level_.nodes, RandomStream(options_.seed, sweeps_).bits(), number, is_due};
  }

  Exec const& exec_;
  CommunityOptions const& options_;
  Scratch<Exec>& scratch_;
  Index sweeps_ = 0;
  double total_ = 0;  ///< Of all strengths.
  Strided<Vertex> labels_;
  CoarseGraph<Exec, Graph> level_;
  WholeSums strengths_;
  WholeSums volumes_;
  Labels communities_;
  std::int32_t* clusters_;
  std::uint8_t* marks_;
  std::int32_t* goals_;  ///< For the nodes of one turn.
  Kokkos::View<std::int64_t*, typename Exec::memory_space> rises_;
};

template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS CommunityResult find_communities(Exec const& exec, Graph const& graph,
                                                      WholeWeights weights,
                                                      Strided<Vertex> const& labels,
                                                      CommunityOptions const& options,
                                                      Scratch<Exec> scratch) {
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
  return Leiden<Exec, Graph>(exec, graph, weights, labels, options, scratch).run();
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
