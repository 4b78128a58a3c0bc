#include "graph/input_ids.hpp"

#include <charconv>

#include "command_line.hpp"
#include "common/collect.hpp"
#include "common/text.hpp"
#include "graph/id_lists.hpp"

#if defined(KORRAL_HAS_MPI)
#include "graph/id_ranges.hpp"
#endif

namespace korral::driver {

InputIds::InputIds(Request const& request, io::GraphFile& file)
    : request_(&request), ids_(std::move(file.ids)), starts_{0, ids_.size()} {
  bool const is_named = request.share.any(!file.names.empty());
#if defined(KORRAL_HAS_MPI)
  if (file.ids_are_partial) {
    if (is_named) file.names = spread_ids(*request.ranks, listed(file.names), file.edges, starts_);
    if (!is_named) ids_ = spread_ids(*request.ranks, listed(ids_), file.edges, starts_);
    if (size() > std::numeric_limits<std::int32_t>::max())
      fail(request.input, size(), " vertices are past the limit of 2^31 - 1");
  }
#endif
  if (is_named) names_ = std::make_shared<io::VertexNames>(std::move(file.names));
}

IdColumn InputIds::ids_of(std::vector<std::int32_t> const& vertices) const {
  IdColumn ids{{vertices.begin(), vertices.end()}, names_};
#if defined(KORRAL_HAS_MPI)
  if (is_spread()) {
    auto wanted = distinct(vertices);
    std::erase(wanted, -1);
    std::vector<std::int64_t> numbers;
    if (names_)
      ids.names = std::make_shared<io::VertexNames>(
          index_of(ask_owners(*request_->ranks, *names_, starts_, wanted)));
    if (!names_) numbers = ask_owners(*request_->ranks, ids_, starts_, wanted);
    auto const places = places_in(wanted, vertices);
    for (std::size_t k = 0; k < places.size(); ++k) {
      if (vertices[k] >= 0) ids.values[k] = names_ ? places[k] : numbers[places[k]];
    }
    return ids;
  }
#endif
  for (std::int64_t& value : ids.values) {
    if (!names_ && value >= 0) value = ids_.id_of(value);
  }
  return ids;
}

std::optional<Index> InputIds::vertex_of(std::string const& id, char const* flag) const {
  Index number = -1;
  char const* const end = id.data() + id.size();
  if (!names_ && size() > 0 && (std::from_chars(id.data(), end, number).ptr != end || number < 0))
    throw UsageError(concat(flag, " is '", id,
                            "', but must be a whole number, 0 or more, as the graph's ids are"));
  auto const own = names_ ? names_->vertex_of(id) : ids_.vertex_of(number);
  if (!is_spread()) return own;
  Share const& share = request_->share;
  Index const found = std::ranges::max(share.gather(own ? starts_[share.part] + *own : -1));
  return found < 0 ? std::nullopt : std::optional(found);
}

std::vector<Index> InputIds::find(std::string const& list, char const* flag) const {
  // One name with a comma needs no quotes.
  if (auto const vertex = names_ ? vertex_of(list, flag) : std::nullopt) return {*vertex};
  std::vector<Index> vertices;
  for (std::string const& id : split_list(list)) {
    if (auto const vertex = vertex_of(id, flag)) {
      vertices.push_back(*vertex);
      continue;
    }
    auto const last = static_cast<std::int32_t>(size() - 1);
    IdColumn const ends = ids_of({std::min(0, last), last});
    fail(request_->input, flag + 2, ' ', names_ ? concat('\'', id, '\'') : id,
         " is not among the graph's ", size(), " vertices",
         size() == 0 ? "" : concat(" (ids from ", ends.text(0), " to ", ends.text(1), ")"));
  }
  return vertices;
}

io::GraphFile InputIds::collect() const {
  Share const& share = request_->share;
  io::GraphFile all;
  if (names_) {
    all.names =
        is_spread() ? index_of(unpacked(collected(share, packed(listed(*names_))))) : *names_;
    all.ids = {0, all.names.size()};
  } else {
    all.ids = is_spread() ? index_of(collected(share, listed(ids_))) : ids_;
  }
  return all;
}

}  // namespace korral::driver
