// Stored neighbours of moving points, and sums of a pair function over them.
#pragma once

#include <optional>

#include <korral/spatial/detail/verlet_state.hpp>
#include <korral/spatial/pairs_within.hpp>

namespace korral::spatial {

struct VerletOptions {
  double radius = 0;
  /// The list reaches this much further, and so lasts until a point has moved half as far. It
  /// changes the time that a run takes, and no bit of a result. The default is 0.12 × the radius.
  std::optional<double> skin = {};
  /// The sides of a periodic box that starts at the origin, with 0 for an open axis.
  double box[3] = {0, 0, 0};
};

namespace detail {

template <class T, class Exec>
void set_up_list(char const* name, char const* radius_name, VerletOptions const& options,
                 VerletState<T, Exec>& state) {
  constexpr double usual_skin = 0.12;
  state.radius = checked_length<T>(name, radius_name, options.radius);
  state.skin =
      checked_length<T>(name, "the skin", options.skin.value_or(usual_skin * options.radius));
  if (state.radius == 0) fail(name, radius_name, " is ", options.radius, ", but must be above 0");
  state.index.box = checked_box<T>(name, options.box);
  require_one_image(name, radius_name, state.radius, metric_of(state.index.box, false));
}

template <class T, class Exec, std::size_t N, class LoadSource>
struct SortListedSources {
  ListedPoints<T, Exec> list;
  LoadSource source;
  SourceRecord<T, N>* records;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    SourceRecord<T, N> record{};
    if (std::int32_t const index = list.points[slot].index; index >= 0) {
      auto const numbers = source(Index{index});
      for (std::size_t c = 0; c < N; ++c) record.numbers[c] = numbers[c];
    }
    records[slot] = record;
  }
};

/// Over the pairs whose squared distance is at most `reach`.
template <class Exec, class T, class LoadTarget, class LoadSource, class Pair, class Store>
void sum_over_list(std::string const& label, Exec const& exec, VerletState<T, Exec> const& state,
                   T reach, LoadTarget const& target, LoadSource const& source, Pair const& pair,
                   Store const& store, Scratch<Exec> scratch) {
  using Types = PairTypes<T, LoadTarget, LoadSource, Pair>;
  constexpr std::size_t numbers = Types::Source::size();
  if (state.listed.rows.rows == 0) return;
  SourceRecord<T, numbers>* records = nullptr;
  if constexpr (numbers > 0) {
    Index const slots = state.index.size() + 1;
    records = scratch.template take<SourceRecord<T, numbers>>(exec, slots);
    backend::for_each_index(
        label, exec, slots,
        SortListedSources<T, Exec, numbers, LoadSource>{state.listed, source, records});
  }
  sum_listed_pairs<Types::template works_on<backend::Lanes<T>>()>(
      label, exec,
      ListedPairs<T, Exec, numbers, LoadTarget, typename Types::Call, Store>{
          state.listed, reach, records, target, {pair}, store});
}

}  // namespace detail

/// Each point's neighbours, kept while the points move a little. It pays where the same pairs are
/// met at each step, as in molecular dynamics or SPH. Points are as for NeighborIndex, and copies
/// share their memory.
template <class T, class Exec = DefaultExecutionSpace>
class VerletList {
 public:
  using Real = T;

  /// A list of no points, for `update` to fill.
  explicit VerletList(VerletOptions const& options) {
    detail::set_up_list(name, "the radius", options, *state_);
  }

  /// Takes the points' positions, however far they went. It builds the list again, and returns
  /// true, only if one has moved more than half the skin or their number has changed. Fences.
  template <class Points>
  bool update(Exec const& exec, Points const& points, OptionalWorkspace<Exec> workspace = {}) {
    if constexpr (detail::accepts<detail::InputPoints<Exec, Points>,
                                  detail::HasCoordinatesOf<Points, T>>) {
      detail::PointColumns<T> const columns = detail::point_columns<Exec>(name, points);
      if (detail::follow_points(exec, columns, *state_)) return false;
      detail::build_list(exec, columns, {}, *state_, workspace);
    }
    return true;
  }

  Index size() const { return state_->listed.rows.rows; }

  /// The memory held.
  std::size_t bytes() const { return state_->bytes(); }

  detail::VerletState<T, Exec> const& impl_state() const { return *state_; }

 private:
  static constexpr char const* name = "korral::spatial::VerletList";

  std::shared_ptr<detail::VerletState<T, Exec>> state_ =
      std::make_shared<detail::VerletState<T, Exec>>();
};

/// pairs_within, at the list's radius and the positions of its last update. A point's terms are
/// added in the order of its neighbours' numbers, so a sum is the same to the bit on any number of
/// threads, whenever the list was built. Doesn't fence.
template <class Exec, class T, class LoadTarget, class LoadSource, class Pair, class Store>
void pairs_in_list(std::string const& label, Exec const& exec, VerletList<T, Exec> const& list,
                   LoadTarget const& target, LoadSource const& source, Pair const& pair,
                   Store const& store, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsCutoffProblem<VerletList<T, Exec>, LoadTarget, LoadSource,
                                                        Pair, Store>>) {
    auto const& state = list.impl_state();
    detail::require_displacement<detail::PairTypes<T, LoadTarget, LoadSource, Pair>>(
        "korral::spatial::pairs_in_list", state.listed.metric);
    detail::sum_over_list(label, exec, state, detail::reach_of(state.radius), target, source, pair,
                          store, workspace);
  }
}

KORRAL_IMPL_USAGE(pairs_in_list, "pairs_in_list(label, exec, list, target, source, pair, store)");

}  // namespace korral::spatial
