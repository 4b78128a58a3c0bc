#include "bodies/snapshot_writer.hpp"

#include <numeric>

#include "common/file.hpp"

namespace korral::io::detail {

void require_matching_sizes(std::string const& name, particles::HostBodies const& bodies,
                            SnapshotInfo const& info) {
  Index const size = bodies.size();
  if (std::ssize(bodies.positions) != 3 * size || std::ssize(bodies.velocities) != 3 * size)
    fail(name, size, " masses have ", bodies.positions.size(), " coordinates and ",
         bodies.velocities.size(), " components of velocity");
  if ((!info.ids.empty() && std::ssize(info.ids) != size) ||
      (!info.types.empty() && std::ssize(info.types) != size))
    fail(name, size, " bodies have ", info.ids.size(), " ids and ", info.types.size(), " types");
  if (Index const last = info.types.empty() ? 0 : std::ranges::max(info.types);
      last >= limits::particle_types)
    fail(name, "type ", last, " is past the limit of ", limits::particle_types, " types");
  for (GasField const& field : info.gas) {
    if (Index const gas = std::ranges::count(info.types, 0); std::ssize(field.values) != gas)
      fail(name, gas, " bodies of gas have ", field.values.size(), " values of ", field.name);
  }
  for (BodyExtra const& extra : body_extras) {
    if (auto const& values = info.*extra.values; values && std::ssize(*values) != size)
      fail(name, size, " bodies have ", values->size(), " values of ", extra.column);
  }
  if (std::ssize(info.species) != (info.species_names.empty() ? 0 : size))
    fail(name, size, " bodies have ", info.species.size(), " species, with ",
         info.species_names.size(), " names");
  if (!info.species.empty() && std::ranges::max(info.species) >= info.species_names.size())
    fail(name, "species ", int{std::ranges::max(info.species)}, " has no name");
  if (!std::ranges::all_of(info.species_names, is_species_name))
    fail(name, "each species' name must be one short word");
}

namespace {

class SnapshotWriter {
 public:
  SnapshotWriter(SnapshotOptions const& options, Index bodies, Share const& share)
      : options_(options), share_(share) {
    auto const& types = options.info.types;
    Index const last = std::ranges::max(share.gather(types.empty() ? 1 : std::ranges::max(types)));
    for (Index type = 0; type <= last; ++type)
      counts_.push_back(
          share.sum(types.empty() ? (type == 1 ? bodies : 0) : std::ranges::count(types, type)));
    attributes_ = attributes_to_write(options, counts_);
  }

  void write(std::filesystem::path const& path, particles::HostBodies const& bodies,
             std::function<void(Hdf5File const&)> const& add_more) {
    SnapshotInfo const& info = options_.info;
    Index const total = std::reduce(counts_.begin(), counts_.end());
    if (share_.part == 0) {
      file_ = std::make_unique<Hdf5File>(path, Hdf5File::to_write);
      add_more(*file_);
      for (SnapshotAttribute const& attribute : attributes_) {
        if (!attribute.owner.starts_with('/')) continue;
        file_->add_group(attribute.owner);
        file_->add_attribute(attribute.owner, attribute);
      }
      for (char const* const group : {"/HydroScheme", "/SubgridScheme"}) {
        if (are_swifts(attributes_)) file_->add_group(group);  // yt looks for them, even empty.
      }
      Index const real_bytes = options_.single_precision ? 4 : 8;
      if (share_.parts > 1)
        file_->move_to_disk(total * (16 + (7 + std::ssize(body_extras)) * real_bytes) +
                            counts_[0] * std::ssize(info.gas) * real_bytes);
    }
    std::vector<std::uint64_t> numbers(info.ids.empty() ? bodies.size() : 0);
    std::iota(numbers.begin(), numbers.end(), share_.sum_before(bodies.size()) + 1);
    for (Index type = 0; type < std::ssize(counts_); ++type) {
      if (counts_[type] == 0 && (total > 0 || type != 1)) continue;
      if (file_) file_->add_group(concat("/PartType", type));
      add(type, "Coordinates", 3, of_type(type, 3, bodies.positions));
      add(type, "Velocities", 3, of_type(type, 3, bodies.velocities));
      add(type, "Masses", 1, of_type(type, 1, bodies.masses));
      add(type, "ParticleIDs", 1, of_type(type, 1, info.ids.empty() ? numbers : info.ids));
      if (!info.species_names.empty())
        add(type, species_dataset, 1,
            of_type(type, 1, std::vector<std::uint64_t>(info.species.begin(), info.species.end())));
      for (BodyExtra const& extra : body_extras) {
        if (auto const& values = info.*extra.values)
          add(type, extra.dataset, 1, of_type(type, 1, *values));
      }
      for (GasField const& field : info.gas) {
        if (type == 0) add(type, field.name, 1, field.values);
      }
    }
    if (file_) file_->commit();
  }

 private:
  template <class T>
  std::vector<T> of_type(Index type, Index columns, std::vector<T> const& values) const {
    auto const& types = options_.info.types;
    if (types.empty()) return type == 1 ? values : std::vector<T>{};
    std::vector<T> rows;
    rows.reserve(std::ranges::count(types, type) * columns);
    for (Index i = 0; i < std::ssize(types); ++i) {
      if (types[i] == type)
        rows.insert(rows.end(), &values[i * columns], &values[i * columns] + columns);
    }
    return rows;
  }

  template <class T>
  void add(Index type, std::string const& name, Index columns, std::vector<T> const& values) {
    std::string const dataset = concat("/PartType", type, '/', name);
    hid_t const real = options_.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
    if (file_)
      file_->add_dataset(dataset, std::is_integral_v<T> ? H5T_STD_U64LE : real, counts_[type],
                         columns);
    for (SnapshotAttribute const& attribute : attributes_) {
      if (file_ && attribute.owner == name) file_->add_attribute(dataset, attribute);
    }
    Index row = 0;
    share_.collect({reinterpret_cast<char const*>(values.data()), values.size() * sizeof(T)},
                   [&](std::string_view bytes) {
                     Index const rows = std::ssize(bytes) / (columns * Index{sizeof(T)});
                     file_->write_rows(
                         dataset, {counts_[type], row, row + rows},
                         std::is_integral_v<T> ? H5T_NATIVE_UINT64 : H5T_NATIVE_DOUBLE,
                         std::to_address(bytes.begin()));
                     row += rows;
                   });
  }

  SnapshotOptions const& options_;
  Share const& share_;
  Wholes counts_;  ///< Of each type, in all shares.
  Attributes attributes_;
  std::unique_ptr<Hdf5File> file_;  ///< Only the first share has it.
};

}  // namespace

void write_gadget(std::filesystem::path const& path, particles::HostBodies const& bodies,
                  SnapshotOptions const& options, Share const& share,
                  std::function<void(Hdf5File const&)> const& add_more) {
  require_matching_sizes(path.string(), bodies, options.info);
  SnapshotWriter(options, bodies.size(), share).write(path, bodies, add_more);
}

}  // namespace korral::io::detail

namespace korral::io {

using namespace detail;

bool is_snapshot_name(std::filesystem::path const& path) {
  std::string const extension = lower_extension(path);
  return extension == ".hdf5" || extension == ".h5";
}

void write_snapshot(std::filesystem::path const& path, particles::HostBodies const& bodies,
                    SnapshotOptions const& options, Share const& share) {
  write_gadget(path, bodies, options, share, [](Hdf5File const&) {});
}

}  // namespace korral::io
