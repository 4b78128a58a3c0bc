// Reads and writes graphs as edge lists, Matrix Market, DIMACS or METIS, keeping the file's ids.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <korral/core/share.hpp>
#include <korral/io/vertex_names.hpp>

namespace korral::io {

/// Between a graph's vertices, which count from 0, and the ids that its file gave them.
class VertexIds {
 public:
  VertexIds() = default;
  /// The ids first, first + 1, ...
  VertexIds(std::int64_t first, Index count) : first_(first), count_(count) {}
  /// Fewer than 2^32 distinct ids, none negative.
  explicit VertexIds(std::vector<std::int64_t> ascending);

  Index size() const { return count_; }
  std::int64_t id_of(Index vertex) const {
    return listed_.empty() ? first_ + vertex : listed_[vertex];
  }
  std::optional<Index> vertex_of(std::int64_t id) const {
    if (count_ == 0 || id < first_ || id > id_of(count_ - 1)) return {};
    if (listed_.empty()) return id - first_;
    auto const bucket = (id - first_) >> bucket_bits_;
    auto const begin = listed_.begin() + bucket_starts_[bucket];
    auto const end = listed_.begin() + bucket_starts_[bucket + 1];
    auto const found = bucket_bits_ == 0 ? begin : std::lower_bound(begin, end, id);
    if (found == end || (bucket_bits_ != 0 && *found != id)) return {};
    return found - listed_.begin();
  }

 private:
  std::int64_t first_ = 0;
  Index count_ = 0;
  std::vector<std::int64_t> listed_;
  /// Where the ids of each stretch of 2^bucket_bits begin, so that a search takes a step or two.
  std::vector<std::uint32_t> bucket_starts_;
  int bucket_bits_ = 0;
};

struct GraphFile {
  VertexIds ids;
  /// The two vertices of each edge in turn, as the file lists them.
  std::vector<std::int32_t> edges;
  /// One for each edge, if the file has them and they were asked for.
  std::vector<double> weights;
  bool directed = false;
  std::vector<std::string> notes;  ///< What was skipped or assumed, for the user to see.
  /// In a share of an edge list, `ids` and `names` have only those that occur in the share.
  bool ids_are_partial = false;
  /// If the file's ids are text. Then `ids` only counts from 0.
  VertexNames names = {};
  /// The file has weights, whether they were kept or not.
  bool has_weights = false;
};

/// What to do with a file's weights.
enum class Weights : std::uint8_t {
  skip,
  keep,     ///< NaN is an error, and so are values that aren't one real number for each edge.
  lengths,  ///< As `keep`, and a negative one is an error too.
};

struct ReadGraphOptions {
  /// Makes an edge list's vertices 0 to num_vertices - 1, instead of the ids that occur in it.
  std::optional<Index> num_vertices = {};
  Weights weights = Weights::skip;
  /// Takes each listed edge one way, or both, whatever the format says.
  std::optional<bool> directed = {};
  /// An edge list's columns, such as {"_", "source", "target"} or {"source=Buyer", "target=Shop"}.
  std::vector<std::string> columns = {};
  /// Takes an edge list's ids as text, even if most are numbers.
  bool names = false;
};

/// Reads a Matrix Market, DIMACS or METIS file, or an edge list. An error names the file, the line
/// and the cause. While Kokkos is running, its host threads share the parsing.
GraphFile read_graph(std::filesystem::path const& path, ReadGraphOptions const& options = {},
                     Share const& share = {});

/// Whether the extension is one that `write_graph` knows.
bool can_write_graph(std::filesystem::path const& path);

/// Writes Matrix Market or an edge list, by the extension; "-" is CSV on standard output. Returns
/// notes on what the format couldn't hold.
std::vector<std::string> write_graph(std::filesystem::path const& path, GraphFile const& graph);

}  // namespace korral::io
