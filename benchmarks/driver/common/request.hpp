// What the command line asks for.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include <korral/graph/community_types.hpp>
#include <korral/graph/pagerank_types.hpp>
#include <korral/io/clouds.hpp>
#include <korral/particles/options.hpp>
#include <korral/points/options.hpp>

namespace korral::mpi {
class Communicator;
}

namespace korral::driver {

enum class Job : std::uint8_t {
  info,
  bfs,
  degree_sum,
  components,
  sssp,
  pagerank,
  triangles,
  cores,
  betweenness,
  clustering_coefficients,
  communities,
  convert_graph,
  convert_cloud,
  forces,
  nbody,
  decimate,
  neighbors,
  cluster,
  normals,
  outliers
};

struct GraphRequest {
  std::optional<bool> directed;
  std::optional<Index> vertices;
  bool keep_self_loops = false;
  bool keep_repeats = false;
  std::optional<std::string>
      sources;  ///< As they were typed. If none, the vertex of highest degree.
  std::optional<Index> max_depth;
  bool parents = false;
  bool names = false;
  bool weighted = false;
  bool unweighted = false;
  bool random_weights = false;
  std::optional<Index> iterations;
  graph::PageRankOptions pagerank;
  std::optional<std::string> personalize;  ///< As it was typed.
  bool strong = false;
  Index samples = 0;
  graph::CommunityOptions communities;
  bool quiet = false;
};

struct ParticleRequest {
  bool single_precision = false;
  particles::StepOptions step;
  std::set<std::string> given;   ///< The flags that were on the command line.
  std::optional<bool> has_pair;  ///< These four are the input's own unless they are given.
  std::optional<double> cutoff;
  std::optional<double> sigma;
  std::optional<double> epsilon;
  std::optional<double> skin;
  bool coulomb = false;
  bool reads_softenings = false;
  std::vector<double> softenings_by_type;
  std::string diagnostics;
  int diagnostics_every = 1;
  int snapshot_every = 0;
  std::string snapshot_prefix = "snapshot";
  std::string snapshot_extension = ".hdf5";
  std::string image;
  std::string checkpoint;
  double checkpoint_interval = 60;
  std::string resume;
  bool ids = false;
  bool quiet = false;
};

struct PointRequest {
  points::DecimateOptions options;
  bool cells = false;
  bool counts = false;
  std::string indices;
  std::vector<std::string> labels;  ///< Fields to merge by majority, whatever their names say.
  std::vector<std::string> means;
  std::optional<Index> chunk;
  io::ReadCloudOptions read;
  bool keep_withheld = false;
  io::WriteCloudOptions write;
  std::optional<std::array<double, 3>> shift;
  bool chooses_shift = false;
  std::optional<points::Scalar> coordinates;
  std::string image;
  bool quiet = false;
};

struct SpatialRequest {
  std::optional<double> radius;
  std::optional<int> k;
  std::optional<points::Scalar> precision;
  Index min_points = 1;
  std::optional<std::array<double, 3>> viewpoint;
  std::optional<double> std_ratio;
  std::optional<int> min_neighbors;
};

struct Request {
  Job job = Job::info;
  std::string input;
  std::vector<std::string> more_tiles;  ///< Of a cloud, after `input`.
  std::vector<std::string> columns;
  std::optional<std::array<double, 3>> box;  ///< If none, the input's own.
  std::string output;
  std::string json;
  std::uint64_t seed = 1;
  int trials = 1;
  bool verify = false;
  GraphRequest graph;
  ParticleRequest particles;
  PointRequest points;
  SpatialRequest spatial;
  /// These say which rank this is, if a launcher such as mpirun started the program.
  Share share;
  mpi::Communicator const* ranks = nullptr;
  std::vector<std::string> notes;  ///< On how the program was started.

  /// The files that the job writes, each after its flag.
  std::vector<std::pair<std::string, std::string>> outputs() const {
    std::vector<std::pair<std::string, std::string>> all{{"-o", output},
                                                         {"--json", json},
                                                         {"--diagnostics", particles.diagnostics},
                                                         {"--image", particles.image},
                                                         {"--image", points.image},
                                                         {"--indices", points.indices},
                                                         {"--checkpoint", particles.checkpoint}};
    std::erase_if(all, [](auto const& file) { return file.second.empty(); });
    return all;
  }
};

}  // namespace korral::driver
