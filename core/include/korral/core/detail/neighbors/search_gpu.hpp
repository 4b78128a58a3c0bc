// The GPU schedule of search_neighbors. In a cell list, a thread reads its query's runs. In the
// tree, a warp holds a query in each lane, and its lanes also serve to test a node's 32 children.
#pragma once

#include <korral/core/backend/warp.hpp>
#include <korral/core/detail/neighbors/search_common.hpp>

namespace korral::detail {

template <class Problem, class Search, class Warp>
class QueryWarp {
  using T = typename Problem::Real;
  static constexpr T far = Kokkos::Experimental::infinity_v<T>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION QueryWarp(Problem const& problem, Search const& search,
                                        Warp const& warp)
      : problem_(problem),
        search_(search),
        warp_(warp),
        lane_(warp.lane()),
        first_(problem.begin + static_cast<int>(warp.index()) * problem.group_size),
        query_(problem.query(first_ + lane_)) {}

  KOKKOS_FORCEINLINE_FUNCTION void run() {
    bool const has_query = lane_ < problem_.group_size && query_.slot < problem_.end;
    if (has_query) search_.start(state_, query_);
    bool const searches = has_query && query_.is_finite() && search_.reach(state_) >= 0;
    auto const most = [&](T x) { return warp_.max(searches ? x : -far); };
    Vector3<T> const p = query_.position;
    box_ = {{-most(-p.x), -most(-p.y), -most(-p.z)}, {most(p.x), most(p.y), most(p.z)}};
    bool const starts_at_home = SeeksNearest<Search> && problem_.queries_are_points;
    walk_packed_tree<Search>(problem_.tree, *this, warp_.ballot(searches), first_,
                             starts_at_home ? first_ / fanout : -1);
    if (has_query) search_.finish(state_, query_);
  }

  /// The nodes of a family that some of the queries may reach.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t sift(int family, std::uint32_t queries) const {
    if constexpr (SeeksNearest<Search>) {
      return ~0U;
    } else {
      return within(problem_.tree[family + lane_].box, warp_.max(reach(queries)));
    }
  }

  /// Takes one of `children`, or returns -1. Where reaches shrink, it is the nearest to the query
  /// that is worst off.
  KOKKOS_FORCEINLINE_FUNCTION int next_child(int family, std::uint32_t& children,
                                             [[maybe_unused]] std::uint32_t queries) const {
    if (children == 0) return -1;
    if constexpr (SeeksNearest<Search>) {
      Corners<T> const box = problem_.tree[family + lane_].box;
      T const own = reach(queries);
      T const widest = warp_.max(own);
      children &= within(box, widest);
      if (children == 0) return -1;
      Vector3<T> const p = problem_.queries[first_ + first_lane(own == widest)].position;
      T const nearness = has(children) ? -problem_.metric.gap_squared({p, p}, box) : -far;
      T const nearest = warp_.max(nearness);
      int const child = first_lane(has(children) && !(nearness < nearest));
      children &= ~(1U << child);
      return child;
    } else {
      return pop_lowest(children);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t entering(TreeNode<T> const& node,
                                                     [[maybe_unused]] NodePlace place,
                                                     std::uint32_t queries) {
    T const gap = problem_.metric.gap_squared(query_.box(), node.box);
    bool enters = gap <= reach(queries);
    if constexpr (ChoosesNodes<Search>)
      enters = enters && search_.enters(state_, query_, place, node, gap);
    return warp_.ballot(enters);
  }

  /// If few queries enter a leaf, the lanes take its points and the queries take turns. Otherwise
  /// each lane tests every point for its own query.
  KOKKOS_FORCEINLINE_FUNCTION void scan_leaf(int first, std::uint32_t queries) {
    constexpr bool collects = VisitsAreCostly<Search> || TakesHits<Search>;
    constexpr int few = collects ? 14 : 8;
    T const own = reach(queries);
    std::uint32_t hits = 0;
    if (Kokkos::Experimental::popcount_builtin(queries) <= few) {
      Vector3<T> const point = problem_.points[first + lane_].position;
      while (queries != 0) {
        int const turn = pop_lowest(queries);
        T const distance =
            problem_.metric.distance_squared(problem_.queries[first_ + turn].position, point);
        std::uint32_t const found = warp_.ballot(distance <= warp_.broadcast(own, turn));
        if (turn == lane_) hits = found;
      }
    } else {
      KORRAL_UNROLL(collects ? fanout : 8)
      for (int k = 0; k < fanout; ++k) {
        Neighbor<T> const neighbor = problem_.neighbor(query_, first + k);
        if (!(neighbor.distance_squared <= own)) continue;
        if constexpr (collects) {
          hits |= 1U << k;
        } else if (neighbor.slot != query_.self) {
          search_.visit(state_, query_, neighbor);
        }
      }
    }
    if (hits != 0) problem_.visit(search_, state_, query_, {first, hits});
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool has(std::uint32_t lanes) const {
    return (lanes >> lane_ & 1U) != 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(std::uint32_t queries) const {
    return has(queries) ? search_.reach(state_) : T(-1);
  }
  KOKKOS_FORCEINLINE_FUNCTION int first_lane(bool condition) const {
    return Kokkos::Experimental::countr_zero_builtin(warp_.ballot(condition));
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t within(Corners<T> const& box, T widest) const {
    return warp_.ballot(problem_.metric.gap_squared(box_, box) <= widest);
  }

  Problem const& problem_;
  Search const& search_;
  Warp const& warp_;
  int lane_;
  int first_;
  Query<T> query_;
  Corners<T> box_;
  typename Search::State state_{};
};

/// `Periodic` repeats what the metric says, so that an open box's kernel has no trace of images.
template <bool Periodic, class Problem, class Search>
struct SearchGpu {
  Problem given;
  Search search;

  KOKKOS_FORCEINLINE_FUNCTION Problem problem() const {
    Problem known = given;
    known.metric.is_periodic = Periodic;
    return known;
  }

  template <class Warp>
    requires(!std::is_integral_v<Warp>)
  KOKKOS_FUNCTION void operator()(Warp const& warp) const {
    Problem const known = problem();
    QueryWarp<Problem, Search, Warp>(known, search, warp).run();
  }

  KOKKOS_FUNCTION void operator()(Index thread) const {
    Problem const known = problem();
    auto const query = known.query(known.begin + static_cast<int>(thread));
    typename Search::State state;
    search.start(state, query);
    if (query.is_finite() && search.reach(state) >= 0) {
      known.cells.for_each_run(query.position, search.reach(state), [&](int begin, int end) {
        auto const reach = search.reach(state);
        if (LooksBack<Search>) end = Kokkos::min(end, query.slot);
        KORRAL_UNROLL(4)
        for (int slot = begin; slot < end; ++slot) {
          auto const neighbor = known.neighbor(query, slot);
          if (neighbor.distance_squared <= reach && slot != query.self)
            search.visit(state, query, neighbor);
        }
      });
    }
    search.finish(state, query);
  }
};

}  // namespace korral::detail
