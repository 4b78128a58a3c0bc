#include "graph/vertex_names.hpp"

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/detail/common/messages.hpp>
#include <korral/mpi/detail/common/splitters.hpp>
#endif

#include "common/collect.hpp"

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

}  // namespace

void VertexNames::spread(io::GraphFile& file) {
  mpi::Communicator const& ranks = *request_->ranks;
  auto const own = listed(ids_);
  Index const stride = detail::sample_stride(ranks, ranks.sum(std::ssize(own)));
  std::vector<std::int64_t> samples;
  for (Index k = stride / 2; k < std::ssize(own); k += stride) samples.push_back(own[k]);
  auto sent = places_in(own, detail::choose_splitters(ranks, samples));
  sent.insert(sent.begin(), 0);
  sent.push_back(std::ssize(own));
  detail::Routing const routing(ranks, sent);
  auto asked = all_to_all(ranks, routing, own);
  ids_ = io::VertexIds(distinct(asked));
  starts_ = ranks.starts(ids_.size());
  if (size() > std::numeric_limits<std::int32_t>::max())
    detail::fail(request_->input, size(), " vertices are past the limit of 2^31 - 1");
  for (auto& id : asked) id = starts_[ranks.rank()] + ids_.vertex_of(id).value_or(0);
  auto const vertices = all_to_all(ranks, routing.reversed(), asked);
  for (std::int32_t& end : file.edges) end = static_cast<std::int32_t>(vertices[end]);
}

std::vector<std::int64_t> VertexNames::ask_owners(std::vector<std::int32_t> const& vertices) const {
  mpi::Communicator const& ranks = *request_->ranks;
  auto wanted = distinct(vertices);
  std::erase(wanted, -1);
  detail::Routing const routing(ranks, places_in(wanted, starts_));
  std::vector<std::int64_t> answers;
  for (Index const v : all_to_all(ranks, routing, wanted))
    answers.push_back(ids_.id_of(v - starts_[ranks.rank()]));
  answers = all_to_all(ranks, routing.reversed(), answers);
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
