#include "graph/vertex_names.hpp"

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/communicator.hpp>
#endif

#include "common/collect.hpp"
#include "common/text.hpp"

namespace korral::driver {
namespace {

std::vector<std::int64_t> listed(io::VertexIds const& ids) {
  std::vector<std::int64_t> all(ids.size());
  for (Index v = 0; v < ids.size(); ++v) all[v] = ids.id_of(v);
  return all;
}

}  // namespace

#if defined(KORRAL_HAS_MPI)

namespace {

template <class T, class Bound>
std::vector<Index> places_in(std::vector<T> const& ascending, std::vector<Bound> const& bounds) {
  std::vector<Index> places(bounds.size());
  std::ranges::transform(bounds, places.begin(), [&](Bound bound) {
    return std::ranges::lower_bound(ascending, bound) - ascending.begin();
  });
  return places;
}

template <class T>
std::vector<T> distinct(std::vector<T> values) {
  std::ranges::sort(values);
  return {values.begin(), std::unique(values.begin(), values.end())};
}

/// Where the ids for each rank begin in `ascending`, and then its end. The ranks' ranges are the
/// quantiles of a sample of all their ids.
std::vector<Index> cut_into_ranges(mpi::Communicator const& ranks,
                                   std::vector<std::int64_t> const& ascending) {
  Index const stride = ranks.sum(std::ssize(ascending)) / (Index{128} * ranks.size()) + 1;
  std::vector<std::int64_t> samples;
  for (Index k = stride / 2; k < std::ssize(ascending); k += stride)
    samples.push_back(ascending[k]);
  samples = ranks.join(samples);
  std::ranges::sort(samples);
  std::vector<std::int64_t> lowest(ranks.size(), std::numeric_limits<std::int64_t>::min());
  for (int r = 1; r < ranks.size() && !samples.empty(); ++r)
    lowest[r] = samples[samples.size() * r / ranks.size()];
  auto starts = places_in(ascending, lowest);
  starts.push_back(std::ssize(ascending));
  return starts;
}

}  // namespace

void VertexNames::spread(io::GraphFile& file) {
  mpi::Communicator const& ranks = *request_->ranks;
  auto const own = listed(ids_);
  auto asked = ranks.all_to_all(mpi::ByRank<std::int64_t>{own, cut_into_ranges(ranks, own)});
  ids_ = io::VertexIds(distinct(asked.values));
  starts_ = ranks.starts(ids_.size());
  if (size() > std::numeric_limits<std::int32_t>::max())
    fail(request_->input, size(), " vertices are past the limit of 2^31 - 1");
  for (auto& id : asked.values) id = starts_[ranks.rank()] + ids_.vertex_of(id).value_or(0);
  auto const vertices = ranks.all_to_all(asked).values;
  for (std::int32_t& end : file.edges) end = static_cast<std::int32_t>(vertices[end]);
}

std::vector<std::int64_t> VertexNames::ask_owners(std::vector<std::int32_t> const& vertices) const {
  mpi::Communicator const& ranks = *request_->ranks;
  auto wanted = distinct(vertices);
  std::erase(wanted, -1);
  auto asked = ranks.all_to_all(
      mpi::ByRank<std::int64_t>{{wanted.begin(), wanted.end()}, places_in(wanted, starts_)});
  for (auto& v : asked.values) v = ids_.id_of(v - starts_[ranks.rank()]);
  auto const answers = ranks.all_to_all(asked).values;
  auto ids = places_in(wanted, vertices);
  for (std::size_t k = 0; k < ids.size(); ++k) ids[k] = vertices[k] < 0 ? -1 : answers[ids[k]];
  return ids;
}

#endif

VertexNames::VertexNames(Request const& request, io::GraphFile& file)
    : request_(&request), ids_(std::move(file.ids)), starts_{0, ids_.size()} {
#if defined(KORRAL_HAS_MPI)
  if (file.ids_are_partial) spread(file);
#endif
}

std::vector<std::int64_t> VertexNames::ids_of(std::vector<std::int32_t> const& vertices) const {
#if defined(KORRAL_HAS_MPI)
  if (is_spread()) return ask_owners(vertices);
#endif
  std::vector<std::int64_t> ids(vertices.size());
  std::ranges::transform(vertices, ids.begin(), [&](Index v) { return v < 0 ? v : ids_.id_of(v); });
  return ids;
}

std::optional<Index> VertexNames::vertex_of(std::int64_t id) const {
  auto const own = ids_.vertex_of(id);
  if (!is_spread()) return own;
  Share const& share = request_->share;
  Index const found = std::ranges::max(share.gather(own ? starts_[share.part] + *own : -1));
  return found < 0 ? std::nullopt : std::optional(found);
}

io::VertexIds VertexNames::collect() const {
  return is_spread() ? io::VertexIds(collected(request_->share, listed(ids_))) : ids_;
}

}  // namespace korral::driver
