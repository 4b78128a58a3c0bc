// Domain decomposition for the tree: each rank gets a range of the Hilbert curve. A range is a few
// aligned runs of keys, each of which fills a box that no other rank's bodies enter. So the
// bounding boxes of those runs say closely where a rank needs forces.
#pragma once

#include <korral/mpi/detail/common/send_plan.hpp>
#include <korral/mpi/detail/particles/curve_ranges.hpp>
#include <korral/particles/detail/tree_sum.hpp>

namespace korral::mpi::detail {

using particles::detail::ScaledPosition;
using spatial::detail::Box;
using spatial::detail::write_hilbert_keys;

template <class T>
struct CurveDomains {
  SendPlan plan;
  std::vector<Box<T>> boxes;  ///< For each rank with bodies, one round them all and then its runs'.
  std::vector<Index> first_boxes;
  std::vector<Index> sizes;
  /// For this rank's tree. Its octants are the curve's, so that the ranks' trees fit together like
  /// one.
  Box<T> frame;
};

/// The box round each run's bodies on all ranks. `starts` cuts this rank's `order` into the runs.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::vector<Box<T>> box_runs(Exec const& exec, Communicator const& ranks,
                                                  ScaledPosition<T> const& position,
                                                  std::uint32_t const* order,
                                                  std::vector<Index> const& starts,
                                                  Scratch<Exec> scratch) {
  Index const runs = std::ssize(starts) - 1;
  auto* const own = scratch.template take<Box<T>>(exec, runs);
  ReadArray<Index> const start{upload(exec, starts, scratch)};
  reduce_segments(
      "korral::mpi::tree::boxes", exec, runs, starts.back(), start, Box<T>{}, Plus{},
      KOKKOS_LAMBDA(Index /*run*/, Index k) {
        Vector3<T> const at = position(order[k]);
        return Box<T>{at, at};
      },
      WriteArray<Box<T>>{own}, scratch);
  auto boxes = download(exec, own, runs);
  std::vector<double> sides;
  for (auto const& [low, high] : boxes)
    sides.insert(sides.end(), {low.x, low.y, low.z, -high.x, -high.y, -high.z});
  ranks.impl_all_reduce_min(sides);
  for (Index r = 0; r < runs; ++r) {
    double const* const s = &sides[6 * r];
    boxes[r] = {static_cast<Vector3<T>>(Vector3<double>{s[0], s[1], s[2]}),
                static_cast<Vector3<T>>(Vector3<double>{-s[3], -s[4], -s[5]})};
  }
  return boxes;
}

/// The box that the curve fills. It leaves out far outliers, which would give all the rest one key.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Box<T> find_frame(Exec const& exec, Communicator const& ranks,
                                       ScaledPosition<T> const& position, Sampling const& sampling,
                                       Scratch<Exec> scratch) {
  Index const count = position.positions.size();
  Box<T> frame = ranks.sum(korral::transform_reduce(
      "korral::mpi::tree::bounds", exec, 0, count,
      KOKKOS_LAMBDA(Index i) { return Box<T>{position(i), position(i)}; }, scratch));
  auto samples = ranks.join(evaluate_to_host<Vector3<T>>(
      exec, sampling.count(count), KOKKOS_LAMBDA(Index s) { return position(sampling[s]); },
      scratch));
  Box<T> bulk;
  for (auto const axis : {&Vector3<T>::x, &Vector3<T>::y, &Vector3<T>::z}) {
    if (samples.empty()) return frame;
    std::ranges::sort(samples, {}, axis);
    bulk.low.*axis = samples[samples.size() / 50].*axis;
    bulk.high.*axis = samples[samples.size() - 1 - samples.size() / 50].*axis;
  }
  T const margin = 16 * bulk.longest_side();
  if (margin == 0) return frame;
  return {frame.nearest(bulk.low - Vector3<T>{margin, margin, margin}),
          frame.nearest(bulk.high + Vector3<T>{margin, margin, margin})};
}

/// Doubles a frame until it holds `bodies`, so that its octants stay where they were.
template <class T>
Box<T> grown_frame(Box<T> frame, Box<T> const& bodies) {
  if (frame.longest_side() == 0) return bodies;
  for (T side = frame.longest_side();
       frame.nearest(bodies.low) != bodies.low || frame.nearest(bodies.high) != bodies.high;
       side *= 2) {
    for (auto const axis : {&Vector3<T>::x, &Vector3<T>::y, &Vector3<T>::z}) {
      if (bodies.low.*axis < frame.low.*axis) frame.low.*axis -= side;
      frame.high.*axis = frame.low.*axis + 2 * side;
    }
  }
  return frame;
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS CurveDomains<T> assign_domains(Exec const& exec, Communicator const& ranks,
                                                    ScaledPosition<T> const& position, Index bodies,
                                                    Scratch<Exec>& outer) {
  Index const count = position.positions.size();
  auto order = take_double_buffer<std::uint32_t>(exec, count, outer);
  Scratch<Exec> scratch(outer);
  Sampling const sampling(ranks, bodies);
  Box<T> const frame = find_frame(exec, ranks, position, sampling, scratch);
  auto keys = take_double_buffer<std::uint64_t>(exec, count, scratch);
  write_hilbert_keys(
      "korral::mpi::tree::keys", exec, count, domain_levels,
      KOKKOS_LAMBDA(Index i) { return frame.cell_of(frame.nearest(position(i)), domain_levels); },
      keys.current, order.current);
  radix_sort("korral::mpi::tree::sort", exec, count, {0, 3 * domain_levels}, scratch, keys, order);
  auto const samples = evaluate_to_host<Index>(
      exec, sampling.count(count),
      KOKKOS_LAMBDA(Index s) { return static_cast<Index>(keys.current[sampling[s]]); }, scratch);
  auto const [run_keys, first_runs] = aligned_runs(choose_splitters(
      ranks, samples, [&](auto const& sorted) { return estimate_costs(sorted, sampling.stride); }));
  auto const starts = count_below(exec, keys.current, count, run_keys, scratch);
  auto const boxes = box_runs(exec, ranks, position, order.current, starts, scratch);

  CurveDomains<T> domains;
  std::vector<Index> sent{0};
  for (int r = 0; r < ranks.size(); ++r) {
    sent.push_back(starts[first_runs[r + 1]]);
    domains.first_boxes.push_back(std::ssize(domains.boxes));
    auto const own = std::span(boxes).subspan(first_runs[r], first_runs[r + 1] - first_runs[r]);
    Box<T> const whole = std::reduce(own.begin(), own.end());
    if (whole.is_empty()) continue;
    if (r == ranks.rank()) domains.frame = grown_frame(frame, whole);
    domains.boxes.push_back(whole);
    std::ranges::remove_copy_if(own, std::back_inserter(domains.boxes), &Box<T>::is_empty);
  }
  domains.first_boxes.push_back(std::ssize(domains.boxes));
  domains.plan = {order.current, {ranks, sent}};
  domains.sizes = ranks.gather(domains.plan.routing.received());
  return domains;
}

}  // namespace korral::mpi::detail
