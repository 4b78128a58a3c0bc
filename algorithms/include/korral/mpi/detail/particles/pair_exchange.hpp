// Brings a pair force the bodies of each rank's domain and halo, and keeps the domains balanced.
#pragma once

#include <korral/mpi/detail/spatial/move_rows.hpp>
#include <korral/particles/detail/whole_system.hpp>

namespace korral::mpi::detail {

template <class Exec, class T>
class PairsOnRanks final : public particles::detail::PairExchange<Exec, T> {
 public:
  PairsOnRanks(Communicator const& ranks, Vector3<T> const& box, T radius)
      : near_{{ranks, {box.x, box.y, box.z}}}, radius_(radius) {}

  bool serves(Communicator const& ranks) const { return ranks.impl_is(near_.map.ranks); }

  void plan(Exec const& exec, Triples<T const> const& positions, Scratch<Exec> scratch) override {
    constexpr double tolerated = 1.03;
    bool must_cut = near_.map.nodes.empty();
    if (!must_cut) {
      plan_migration<Exec, T>(exec, near_.map, {positions}, near_.migration, scratch);
      must_cut = imbalance() > tolerated * first_imbalance_;
    }
    if (must_cut) {
      cut_domains<Exec, T>(exec, {positions}, near_.map, scratch);
      plan_migration<Exec, T>(exec, near_.map, {positions}, near_.migration, scratch);
      // One that no cut could mend mustn't excuse a later one for ever.
      first_imbalance_ = std::min(imbalance(), tolerated);
    }
    near_.template plan_ghosts<T>(exec, {positions}, radius_, scratch);
  }

  Index sent() const override { return near_.migration.routing.sent(); }
  Index owned() const override { return near_.halo.owned; }
  Index size() const override { return near_.size(); }

  T* fetch(Exec const& exec, T const* rows, Index width, Scratch<Exec> scratch) override {
    T* const fetched = reserved<T>(exec, memory_, (size() + 1) * width);
    near_.template fetch<T>(exec, {rows, width}, fetched, scratch);
    return fetched;
  }

  std::int64_t* fetch_ids(Exec const& exec, std::int64_t const* ids,
                          Scratch<Exec>& scratch) const override {
    auto* const fetched = scratch.template take<std::int64_t>(exec, size());
    near_.template fetch<std::int64_t>(exec, {ids}, fetched, scratch);
    return fetched;
  }

  void give_back(Exec const& exec, T const* of_owned, Index width, T* rows,
                 Scratch<Exec> scratch) const override {
    send_rows_back<Exec, T>(exec, near_.map.ranks, near_.migration, {of_owned, width},
                            {rows, width}, scratch);
  }

  bool any(bool condition) const override { return near_.map.ranks.sum(Index{condition}) > 0; }

 private:
  /// The fullest domain's bodies over the mean.
  double imbalance() const {
    auto const counts =
        near_.map.ranks.gather(static_cast<double>(near_.migration.routing.received()));
    return std::ranges::max(counts) * static_cast<double>(counts.size()) /
           std::max(std::reduce(counts.begin(), counts.end()), 1.0);
  }

  Neighborhood<Exec> near_;
  T radius_;
  double first_imbalance_ = 1;
  typename KeptPlan<Exec>::Bytes memory_;
};

}  // namespace korral::mpi::detail
