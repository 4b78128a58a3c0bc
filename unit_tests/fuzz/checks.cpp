#include "fuzz/checks.hpp"

#include <cmath>
#include <fstream>

#include <korral/io.hpp>

#include "fuzz/edit_snapshot.hpp"

namespace korral::test {
namespace {

void require(bool holds, char const* promise) {
  if (!holds) throw std::logic_error(promise);
}

void store(std::filesystem::path const& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

void require_valid_bodies(particles::HostBodies const& bodies) {
  for (auto const* const values : {&bodies.positions, &bodies.velocities}) {
    require(std::ssize(*values) == 3 * bodies.size(), "each body has three coordinates");
    for (double const value : *values) require(std::isfinite(value), "coordinates are finite");
  }
  for (double const mass : bodies.masses) require(mass >= 0, "no mass is negative");
}

bool have_same_points(points::HostCloud const& a, points::HostCloud const& b) {
  return std::visit(
      [](auto const& first, auto const& second) {
        // Text has only the digits that its own type needs.
        return std::ranges::equal(first, second, [](auto x, auto y) {
          return x == static_cast<decltype(x)>(y) || (std::isnan(x) && std::isnan(y));
        });
      },
      a.xyz, b.xyz);
}

void check_names(io::GraphFile const& graph, std::filesystem::path const& folder) {
  if (graph.names.empty() || graph.edges.empty()) return;
  require(graph.names.size() == graph.ids.size(), "each vertex has a name");
  for (Index v = 0; v < graph.names.size(); ++v)
    require(graph.names.vertex_of(graph.names.name_of(v)) == v, "names are distinct and sorted");
  io::write_graph(folder / "copy.csv", graph);
  auto const copy = io::read_graph(folder / "copy.csv", {.names = true});
  require(std::ranges::equal(
              graph.edges, copy.edges,
              [&](int a, int b) { return graph.names.name_of(a) == copy.names.name_of(b); }),
          "a copy has the same names");
}

void check_survey(points::HostCloud const& cloud, std::filesystem::path const& copy) {
  io::write_cloud(copy, cloud);
  auto const again = io::read_cloud(copy);
  if (!cloud.las) return;
  for (auto const& field : cloud.fields) {
    require(is_real(field.type) || field.width > 1 ||
                std::ranges::count(again.fields, field.bytes, &points::HostField::bytes) > 0,
            "a survey's copy has the same integers");
  }
}

void require_valid_file(io::BodiesFile const& file, std::filesystem::path const& folder) {
  require_valid_bodies(file.bodies);
  if (file.info.ids.empty()) return;
  io::write_snapshot(folder / "copy.hdf5", file.bodies, {file.time, false, file.info});
  auto const copy = io::read_bodies(folder / "copy.hdf5");
  require(copy.info.ids == file.info.ids && copy.info.species == file.info.species &&
              (file.info.types.empty() || copy.info.types == file.info.types) &&
              copy.bodies.masses == file.bodies.masses,
          "a copy has the same bodies");
}

}  // namespace

void check_graph(std::filesystem::path const& path, std::string_view bytes) {
  // What follows a form feed is the vertex file of NAME.e.
  std::size_t const cut = path.extension() == ".e" ? bytes.find('\f') : bytes.npos;
  auto const vertex_file = std::filesystem::path(path).replace_extension(".v");
  remove(vertex_file);
  if (cut != bytes.npos) store(vertex_file, bytes.substr(cut + 1));
  store(path, bytes.substr(0, cut));
  auto const graph = io::read_graph(path, {.weights = static_cast<io::Weights>(bytes.size() % 3)});
  check_names(graph, path.parent_path());
  require(graph.edges.size() % 2 == 0, "each edge has two ends");
  require(graph.weights.empty() || 2 * graph.weights.size() == graph.edges.size(),
          "each edge has a weight, or none has");
  for (double const weight : graph.weights) require(!std::isnan(weight), "no weight is NaN");
  for (Index const vertex : graph.edges) {
    require(vertex >= 0 && vertex < graph.ids.size(), "each end is a vertex");
    require(graph.ids.vertex_of(graph.ids.id_of(vertex)) == vertex, "each vertex has its own id");
  }
}

void check_cloud(std::filesystem::path const& path, std::string_view bytes) {
  store(path, bytes);
  auto const cloud = io::read_cloud(path);
  for (auto const& field : cloud.fields)
    require(std::ssize(field.bytes) == cloud.size() * field.row_bytes(),
            "each point has each field");
  Index chunked = 0;
  for (io::CloudReader reader(path); !reader.at_end();) chunked += reader.read(2).size();
  require(chunked == cloud.size(), "the chunks add up to the cloud");

  // Whatever its fields are named, a copy has the same points.
  constexpr std::array names{"copy.csv", "copy.pcd", "copy.ply"};
  auto const copy = path.parent_path() / names.at(bytes.size() % 3);
  io::write_cloud(copy, cloud, {static_cast<io::CloudEncoding>(bytes.size() % 2)});
  require(have_same_points(cloud, io::read_cloud(copy)), "a copy has the same points");
  check_survey(cloud, path.parent_path() /
                          (io::supports_laz() && bytes.size() % 8 == 0 ? "copy.laz" : "copy.las"));
}

void check_bodies(std::filesystem::path const& path, std::string_view bytes) {
  store(path, bytes);
  require_valid_file(io::read_bodies(path), path.parent_path());
}

void check_snapshot(std::filesystem::path const& path, std::string_view edits) {
  io::Checkpoint sound;
  sound.bodies = {{1, 2, 3, 4, 5, 6}, {0, 0, 0, 1, 1, 1}, {1, 2}};
  sound.run.steps = 4;
  sound.history = {1, 2};
  sound.info.units = io::Units{};
  io::write_checkpoint(path, sound);
  edit_snapshot(path, edits);
  require_valid_file(io::read_bodies(path), path.parent_path());
  require(io::read_checkpoint(path).run.steps >= 0, "no run goes backwards");
}

}  // namespace korral::test
