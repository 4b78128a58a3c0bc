// Gadget's HDF5 layout, which SWIFT, AREPO, GIZMO and EAGLE follow, some with names of their own.
#include "bodies/snapshot_file.hpp"
#include "text/line_reader.hpp"

namespace korral::io::detail {
namespace {

/// For each Quantity, the first of these that a type has counts. SWIFT's black holes pull with
/// their DynamicalMasses.
std::vector<char const*> names_of(Quantity quantity) {
  if (quantity == Quantity::positions) return {"Coordinates"};
  if (quantity == Quantity::velocities) return {"Velocities", "Velocity"};
  return {"DynamicalMasses", "Masses", "Mass"};
}

class GadgetHdf5 : public SnapshotFile {
 public:
  explicit GadgetHdf5(std::filesystem::path const& path) : file_(path, Hdf5File::to_read) {
    if (!file_.has(header_group))
      file_.fail("it has no group /Header, so it is not a Gadget snapshot");
    counts = file_.attribute(header_group, "NumPart_ThisFile");
    masses = header_values("MassTable", std::ssize(counts), 0);
    time = header_values("Time", 1, 0)[0];
    files = header_values("NumFilesPerSnapshot", 1, 1)[0];
  }

  std::string append(Quantity quantity, Index type, Rows const& rows, Reals& values) override {
    std::string const path = path_of(quantity, type);
    // A type that the header doesn't count may be absent, but must have no particles.
    if (rows.total > 0 || file_.has(path))
      file_.append_dataset(path, rows, quantity == Quantity::masses ? 1 : 3, values);
    return path;
  }

  bool has_ids(Index type) const override { return file_.has(path_of("ParticleIDs", type)); }

  void append_ids(Index type, Rows const& rows, std::vector<std::uint64_t>& ids) override {
    file_.append_dataset(path_of("ParticleIDs", type), rows, 1, ids);
  }

  std::vector<std::string> other_fields(Index type) const override {
    if (!file_.has(path_of(Quantity::positions, type))) return {};
    auto names = file_.members(concat("/PartType", type));
    for (std::string const& read : read_paths(type))
      std::erase(names, read.substr(read.rfind('/') + 1));
    return names;
  }

  void append_field(std::string const& name, Index type, Rows const& rows, Reals& values) override {
    file_.append_dataset(path_of(name, type), rows, 1, values);
  }

  void append_species(Index type, Rows const& rows, std::vector<std::uint64_t>& species) override {
    file_.append_dataset(path_of(species_dataset, type), rows, 1, species);
  }

  std::vector<std::filesystem::path> sources() const override {
    std::vector<std::filesystem::path> all;
    for (Index type = 0; type < std::ssize(counts); ++type) {
      std::string const path = path_of(Quantity::positions, type);
      if (!file_.has(path)) continue;
      for (auto const& source : file_.sources_of(path)) all.push_back(source.file);
    }
    return all;
  }

  Attributes attributes(std::vector<std::string>& notes) const override {
    Attributes all;
    std::vector<std::string> skipped;
    auto const add = [&](std::string const& path, char const* owner) {
      if (!file_.has(path) || std::ranges::count(all, owner, &SnapshotAttribute::owner) != 0)
        return;
      for (SnapshotAttribute& attribute : file_.attributes(path, skipped)) {
        attribute.owner = owner;
        all.push_back(std::move(attribute));
      }
    };
    for (char const* const group :
         {"/Header", "/Parameters", "/Config", "/Units", "/InternalCodeUnits", "/Cosmology",
          "/Policy", "/RuntimePars", "/GravityScheme", "/HydroScheme", "/SubgridScheme",
          "/PhysicalConstants/InternalUnits", molecular_group}) {
      add(group, group);
    }
    constexpr std::array written_names{"Coordinates", "Velocities", "Masses", "ParticleIDs"};
    for (Index type = 0; type < std::ssize(counts); ++type) {
      auto const paths = read_paths(type);
      for (std::size_t k = 0; k < paths.size(); ++k) add(paths[k], written_names.at(k));
    }
    for (char const* const name : gas_names) add(path_of(name, 0), name);
    if (!skipped.empty())
      notes.push_back(concat("left out ", skipped.size(),
                             " attributes that are neither numbers nor one text, such as ",
                             excerpt(skipped[0])));
    return all;
  }

 private:
  Reals header_values(char const* name, Index count, double otherwise) const {
    return file_.has_attribute(header_group, name) ? file_.attribute(header_group, name, count)
                                                   : Reals(count, otherwise);
  }

  static std::string path_of(std::string_view name, Index type) {
    return concat("/PartType", type, '/', name);
  }

  std::string path_of(Quantity quantity, Index type) const {
    auto const names = names_of(quantity);
    for (char const* const name : names) {
      if (file_.has(path_of(name, type))) return path_of(name, type);
    }
    return path_of(quantity == Quantity::masses ? "Masses" : names[0], type);
  }

  std::array<std::string, 4> read_paths(Index type) const {
    return {path_of(Quantity::positions, type), path_of(Quantity::velocities, type),
            path_of(Quantity::masses, type), path_of("ParticleIDs", type)};
  }

  Hdf5File file_;
};

}  // namespace

std::unique_ptr<SnapshotFile> open_gadget_hdf5(std::filesystem::path const& path) {
  return std::make_unique<GadgetHdf5>(path);
}

}  // namespace korral::io::detail
