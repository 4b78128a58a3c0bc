// Reads and writes the particles of a Gadget HDF5 snapshot.
#pragma once

#include <korral/io/bodies.hpp>
#include <korral/io/snapshots.hpp>

#include "bodies/hdf5_file.hpp"

namespace korral::io::detail {

/// The particles of all types, in the order of their types and then of the file.
BodiesFile read_gadget(Hdf5File const& file, Share const& share);

/// `add_more` is called by the part that holds the file.
void write_gadget(std::filesystem::path const& path, particles::HostBodies const& bodies,
                  SnapshotOptions const& options, Share const& share,
                  std::function<void(Hdf5File const&)> const& add_more);

}  // namespace korral::io::detail
