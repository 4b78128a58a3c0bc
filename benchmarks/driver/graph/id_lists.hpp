// Numeric ids and names as plain lists, so that one piece of code can send either.
#pragma once

#include <korral/io/graphs.hpp>

namespace korral::driver {

inline std::int64_t id_at(io::VertexIds const& ids, Index vertex) { return ids.id_of(vertex); }
inline std::string id_at(io::VertexNames const& names, Index vertex) {
  return std::string(names.name_of(vertex));
}

template <class Ids>
auto listed(Ids const& ids) {
  std::vector<decltype(id_at(ids, 0))> all(ids.size());
  for (Index v = 0; v < ids.size(); ++v) all[v] = id_at(ids, v);
  return all;
}

inline io::VertexIds index_of(std::vector<std::int64_t> ascending) {
  return io::VertexIds(std::move(ascending));
}

inline io::VertexNames index_of(std::vector<std::string> const& ascending) {
  io::VertexNames names;
  for (std::string const& name : ascending) names.append(name);
  return names;
}

/// Each name ends in a zero byte, which no name holds.
inline std::vector<char> packed(std::vector<std::string> const& names) {
  std::vector<char> bytes;
  for (std::string const& name : names)
    bytes.insert(bytes.end(), name.c_str(), name.c_str() + name.size() + 1);
  return bytes;
}

inline std::vector<std::string> unpacked(std::vector<char> const& bytes) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < bytes.size(); at += names.back().size() + 1)
    names.emplace_back(&bytes[at]);
  return names;
}

}  // namespace korral::driver
