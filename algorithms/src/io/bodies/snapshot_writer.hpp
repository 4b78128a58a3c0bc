// Writes bodies in Gadget's HDF5 layout, for snapshots and checkpoints.
#pragma once

#include <korral/io/snapshots.hpp>

#include "bodies/attribute_list.hpp"
#include "bodies/hdf5_file.hpp"
#include "bodies/molecular_settings.hpp"

namespace korral::io::detail {

inline bool are_swifts(Attributes const& all) {
  return std::ranges::count(all, "/Policy", &SnapshotAttribute::owner) != 0;
}

void require_matching_sizes(std::string const& name, particles::HostBodies const& bodies,
                            SnapshotInfo const& info);

/// The attributes that came with the bodies, made true of the new file, which has `counts` of each
/// type.
Attributes attributes_to_write(SnapshotOptions const& options, Wholes const& counts);

/// `add_more` is called by the part that holds the file.
void write_gadget(std::filesystem::path const& path, particles::HostBodies const& bodies,
                  SnapshotOptions const& options, Share const& share,
                  std::function<void(Hdf5File const&)> const& add_more);

}  // namespace korral::io::detail
