// The CPU schedule of search_neighbors. A query is tested against 32 consecutive points at once, in
// SIMD vectors, and then visits the hits. A thread takes 32 queries down the tree together.
#pragma once

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/neighbors/search_common.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

/// Joins the comparisons test(first lane), for the vectors of T that cover `count` lanes.
template <class T, class Test>
[[gnu::always_inline]] inline std::uint32_t bits_of_lanes(Test const& test, int count = fanout) {
  std::uint32_t bits = 0;
  for (int k = 0; k < count; k += backend::lane_count<backend::Lanes<T>>())
    bits |= backend::lane_bits<T>(test(k)) << k;
  return bits;
}

template <class Problem, class Search, class T>
void scan_slots(Problem const& problem, Search const& search, typename Search::State& state,
                Query<T> const& query, int first, int count) {
  using Real = backend::Lanes<T>;
  Vector3<Real> const from = in_every_lane<Real>(query.position);
  Real const reach(search.reach(state));
  std::uint32_t const hits = bits_of_lanes<T>([&](int k) {
    return problem.metric.distance_squared(from, problem.points.template lanes<Real>(first + k)) <=
           reach;
  });
  problem.visit(search, state, query, {first, hits & first_bits(count)});
}

template <class Problem, class Search>
class QueryBatch {
  using T = typename Problem::Real;
  using Real = backend::Lanes<T>;
  static constexpr T far = Kokkos::Experimental::infinity_v<T>;

 public:
  QueryBatch(Problem const& problem, Search const& search) : problem_(problem), search_(search) {}

  [[gnu::flatten]] void run(int first) {
    first_ = first;
    int const size = std::min(problem_.group_size, problem_.end - first);
    std::uint32_t queries = 0;
    Corners<T> box{{far, far, far}, {-far, -far, -far}};
    std::fill_n(reaches_, fanout, T(-1));
    for (int k = 0; k < size; ++k) {
      Query<T> const query = problem_.query(first + k);
      search_.start(states_[k], query);
      if (!query.is_finite() || search_.reach(states_[k]) < 0) continue;
      reaches_[k] = search_.reach(states_[k]);
      queries |= 1U << k;
      box = joined(box, query.box());
    }
    box_ = in_lanes(box);
    bool const starts_at_home = SeeksNearest<Search> && problem_.queries_are_points;
    walk_packed_tree<Search>(problem_.tree, *this, queries, first,
                             starts_at_home ? first / fanout : -1);
    for (int k = 0; k < size; ++k) search_.finish(states_[k], problem_.query(first + k));
  }

  // These four do what QueryWarp's do.

  std::uint32_t sift(int family, std::uint32_t queries) const {
    return SeeksNearest<Search> ? ~0U : within(family, reaches_[worst_off(queries)]);
  }

  int next_child(int family, std::uint32_t& children, std::uint32_t queries) const {
    if (children == 0) return -1;
    if (!SeeksNearest<Search>) return pop_lowest(children);
    int const worst = worst_off(queries);
    children &= within(family, reaches_[worst]);
    if (children == 0) return -1;
    Corners<Real> const from = in_lanes(problem_.query(first_ + worst).box());
    T gaps[fanout];
    for (int k = 0; k < fanout; k += width)
      store(gaps + k, problem_.metric.gap_squared(from, boxes(family + k)));
    int const child = first_best(gaps, children, Less{});
    children &= ~(1U << child);
    return child;
  }

  std::uint32_t entering(TreeNode<T> const& node, [[maybe_unused]] NodePlace place,
                         std::uint32_t queries) {
    Corners<Real> const box = in_lanes(node.box);
    T gaps[fanout];
    queries &= bits_of_lanes<T>([&](int k) {
      Vector3<Real> const p = problem_.queries.template lanes<Real>(first_ + k);
      Real const gap = problem_.metric.gap_squared({p, p}, box);
      store(gaps + k, gap);
      return gap <= backend::load_lanes<Real>(reaches_ + k);
    });
    if constexpr (ChoosesNodes<Search>) {
      for (std::uint32_t rest = queries; rest != 0;) {
        int const k = pop_lowest(rest);
        if (search_.enters(states_[k], problem_.query(first_ + k), place, node, gaps[k])) continue;
        queries &= ~(1U << k);
        reaches_[k] = search_.reach(states_[k]);
      }
    }
    return queries;
  }

  void scan_leaf(int first, std::uint32_t queries) {
    while (queries != 0) {
      int const k = pop_lowest(queries);
      scan_slots(problem_, search_, states_[k], problem_.query(first_ + k), first, fanout);
      reaches_[k] = search_.reach(states_[k]);
    }
  }

 private:
  static constexpr int width = backend::lane_count<Real>();

  static void store(T* first, Real const& lanes) { std::memcpy(first, &lanes, sizeof(lanes)); }

  static Corners<Real> in_lanes(Corners<T> const& box) {
    return {in_every_lane<Real>(box.low), in_every_lane<Real>(box.high)};
  }

  template <class Better>
  static int first_best(T const* values, std::uint32_t among, Better const& better) {
    int best = pop_lowest(among);
    for (T value = values[best]; among != 0;) {
      int const k = pop_lowest(among);
      bool const wins = better(values[k], value);
      best = wins ? k : best;
      value = wins ? values[k] : value;
    }
    return best;
  }

  int worst_off(std::uint32_t queries) const { return first_best(reaches_, queries, Greater{}); }

  Corners<Real> boxes(int first_node) const {
    return {problem_.tree.lows.template lanes<Real>(first_node),
            problem_.tree.highs.template lanes<Real>(first_node)};
  }

  std::uint32_t within(int family, T widest) const {
    return bits_of_lanes<T>([&](int k) {
      return problem_.metric.gap_squared(box_, boxes(family + k)) <= Real(widest);
    });
  }

  Corners<Real> box_;
  Problem const problem_;
  Search const& search_;
  int first_ = 0;
  T reaches_[fanout];
  typename Search::State states_[fanout];
};

template <class Problem, class Search>
[[gnu::flatten]] void search_cells_cpu(Problem problem, Search const& search, int begin, int end) {
  bool const is_periodic = problem.metric.is_periodic;
  for (int slot = begin; slot < end; ++slot) {
    auto const query = problem.query(slot);
    typename Search::State state;
    search.start(state, query);
    if (query.is_finite() && search.reach(state) >= 0) {
      if (is_periodic) {
        double const radius = problem.cells.grid.widened(std::sqrt(search.reach(state)));
        problem.metric.is_periodic =
            !problem.metric.is_inside(query.position, static_cast<typename Problem::Real>(radius));
      }
      problem.cells.for_each_run(query.position, search.reach(state), [&](int first, int last) {
        if (LooksBack<Search>) last = std::min(last, slot);
        for (; first < last; first += fanout)
          scan_slots(problem, search, state, query, first, last - first);
      });
    }
    search.finish(state, query);
  }
}

template <class Exec, class Problem, class Search>
void search_neighbors_cpu(std::string const& label, Exec const& exec, Problem const& problem,
                          Search const& search) {
  Index const chunk = Index{4} * problem.group_size;
  backend::for_each_chunk(label, exec, ceil_div(problem.end - problem.begin, chunk), [=](Index c) {
    auto const begin = static_cast<int>(problem.begin + c * chunk);
    auto const end = static_cast<int>(std::min<Index>(begin + chunk, problem.end));
    if constexpr (!SeeksNearest<Search>) {
      if (problem.cells.starts != nullptr) return search_cells_cpu(problem, search, begin, end);
    }
    QueryBatch<Problem, Search> batch(problem, search);
    for (int first = begin; first < end; first += problem.group_size) batch.run(first);
  });
}

}  // namespace korral::detail
