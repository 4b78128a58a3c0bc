// One file of a snapshot, in HDF5 or in Gadget's binary format, and the reader of them all.
#pragma once

#include <korral/io/bodies.hpp>

#include "bodies/attribute_list.hpp"
#include "bodies/hdf5_file.hpp"
#include "bodies/molecular_settings.hpp"

namespace korral::io::detail {

enum class Quantity : std::uint8_t { positions, velocities, masses };

/// The gas' fields that are carried along.
inline constexpr std::array gas_names{"Densities", "Density", "SmoothingLength",
                                      "SmoothingLengths"};

class SnapshotFile {
 public:
  using Rows = Hdf5File::Rows;

  virtual ~SnapshotFile() = default;

  /// Appends rows of one type's particles, and returns the name by which the file knows them.
  virtual std::string append(Quantity quantity, Index type, Rows const& rows, Reals& values) = 0;
  virtual bool has_ids(Index type) const = 0;
  virtual void append_ids(Index type, Rows const& rows, std::vector<std::uint64_t>& ids) = 0;

  /// What else it has for a type, and the rows of one of those.
  virtual std::vector<std::string> other_fields(Index type) const = 0;
  virtual void append_field(std::string const& /*name*/, Index /*type*/, Rows const& /*rows*/,
                            Reals& /*values*/) {}
  virtual void append_species(Index /*type*/, Rows const& /*rows*/,
                              std::vector<std::uint64_t>& /*species*/) {}
  /// Other files that it takes data from.
  virtual std::vector<std::filesystem::path> sources() const { return {}; }
  /// What is worth carrying to an output, as HDF5 would hold it.
  virtual Attributes attributes(std::vector<std::string>& notes) const = 0;

  /// For each type, in this file. A mass of 0 means that each particle has its own.
  Reals counts;
  Reals masses;
  double time = 0;
  double files = 1;
};

using OpenSnapshotFile = std::unique_ptr<SnapshotFile> (*)(std::filesystem::path const&);

std::unique_ptr<SnapshotFile> open_gadget_hdf5(std::filesystem::path const& path);
std::unique_ptr<SnapshotFile> open_gadget_binary(std::filesystem::path const& path);
/// By a file's first bytes.
bool is_gadget_binary(std::string_view start);

/// From any one of its files. The particles come in the order of their types, then of the files,
/// and then of each file.
BodiesFile read_snapshot(std::filesystem::path const& one, OpenSnapshotFile open,
                         Share const& share, ReadBodiesOptions const& options = {});

/// The softening that the parameters of Gadget or AREPO give a type.
std::optional<double> softening_of_type(Attributes const& all, Index type);

/// Finds the units among the attributes, and notes what they and the cosmology mean for a run.
void interpret_attributes(BodiesFile& file);

}  // namespace korral::io::detail
