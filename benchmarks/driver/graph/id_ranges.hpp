// Spreads a graph's ids over the ranks in ascending ranges, and looks them up there. An Id is a
// number or a name.
#pragma once

#include <korral/mpi/communicator.hpp>

#include "graph/id_lists.hpp"

namespace korral::driver {

inline std::vector<std::int64_t> join(mpi::Communicator const& ranks,
                                      std::vector<std::int64_t> const& ids) {
  return ranks.join(ids);
}

inline std::vector<std::string> join(mpi::Communicator const& ranks,
                                     std::vector<std::string> const& names) {
  return unpacked(ranks.join(packed(names)));
}

inline mpi::ByRank<std::int64_t> all_to_all(mpi::Communicator const& ranks,
                                            mpi::ByRank<std::int64_t> const& ids) {
  return ranks.all_to_all(ids);
}

inline mpi::ByRank<std::string> all_to_all(mpi::Communicator const& ranks,
                                           mpi::ByRank<std::string> const& names) {
  mpi::ByRank<char> sent{packed(names.values), {0}};
  for (int r = 0; r < ranks.size(); ++r) {
    Index end = sent.starts.back();
    for (Index k = names.starts[r]; k < names.starts[r + 1]; ++k)
      end += std::ssize(names.values[k]) + 1;
    sent.starts.push_back(end);
  }
  auto const [bytes, starts] = ranks.all_to_all(sent);
  mpi::ByRank<std::string> received{unpacked(bytes), {0}};
  for (int r = 0; r < ranks.size(); ++r)
    received.starts.push_back(received.starts.back() + std::count(bytes.begin() + starts[r],
                                                                  bytes.begin() + starts[r + 1],
                                                                  0));
  return received;
}

template <class T, class Bound>
std::vector<Index> places_in(std::vector<T> const& ascending, std::vector<Bound> const& bounds) {
  std::vector<Index> places(bounds.size());
  std::ranges::transform(bounds, places.begin(), [&](Bound const& bound) {
    return std::ranges::lower_bound(ascending, bound) - ascending.begin();
  });
  return places;
}

template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// Where the ids for each rank begin in `ascending`, and then its end. The ranks' ranges are the
/// quantiles of a sample of all their ids.
template <class Id>
std::vector<Index> cut_into_ranges(mpi::Communicator const& ranks,
                                   std::vector<Id> const& ascending) {
  Index const stride = ranks.sum(std::ssize(ascending)) / (Index{128} * ranks.size()) + 1;
  std::vector<Id> samples;
  for (Index k = stride / 2; k < std::ssize(ascending); k += stride)
    samples.push_back(ascending[k]);
  samples = join(ranks, samples);
  std::ranges::sort(samples);
  std::vector<Id> lowest(ranks.size());
  for (int r = 1; r < ranks.size() && !samples.empty(); ++r)
    lowest[r] = samples[samples.size() * r / ranks.size()];
  auto starts = places_in(ascending, lowest);
  starts.push_back(std::ssize(ascending));
  return starts;
}

/// `edges` name places among the ids `seen` here, and then vertices of the whole graph. Returns
/// this rank's range of ids, whose first vertex is in `starts`.
template <class Id>
auto spread_ids(mpi::Communicator const& ranks, std::vector<Id> seen,
                std::vector<std::int32_t>& edges, std::vector<Index>& starts) {
  auto const cuts = cut_into_ranges(ranks, seen);
  auto const asked = all_to_all(ranks, mpi::ByRank<Id>{std::move(seen), cuts});
  auto range = index_of(distinct(asked.values));
  starts = ranks.starts(range.size());
  mpi::ByRank<std::int32_t> answers{{}, asked.starts};
  for (Id const& id : asked.values)
    answers.values.push_back(
        static_cast<std::int32_t>(starts[ranks.rank()] + range.vertex_of(id).value_or(0)));
  auto const vertices = ranks.all_to_all(answers).values;
  for (std::int32_t& end : edges) end = vertices[end];
  return range;
}

/// The ids of vertices that are `wanted`, in ascending order, from the ranks whose ranges have
/// them.
template <class Range>
auto ask_owners(mpi::Communicator const& ranks, Range const& range,
                std::vector<Index> const& starts, std::vector<std::int32_t> const& wanted) {
  auto const asked = ranks.all_to_all(mpi::ByRank<std::int32_t>{wanted, places_in(wanted, starts)});
  mpi::ByRank<decltype(id_at(range, 0))> answers{{}, asked.starts};
  for (Index const vertex : asked.values)
    answers.values.push_back(id_at(range, vertex - starts[ranks.rank()]));
  return all_to_all(ranks, answers).values;
}

}  // namespace korral::driver
