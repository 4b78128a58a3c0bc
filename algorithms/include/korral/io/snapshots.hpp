// Writes snapshots and checkpoints of bodies in Gadget's HDF5 layout or extended XYZ, and reads
// checkpoints. `read_bodies` reads snapshots. Each share has some of the bodies, and all else
// whole.
#pragma once

#include <filesystem>
#include <vector>

#include <korral/core/share.hpp>
#include <korral/io/snapshot_info.hpp>
#include <korral/particles/bodies.hpp>
#include <korral/particles/options.hpp>

namespace korral::io {

/// Whether the extension is .hdf5 or .h5.
bool is_snapshot_name(std::filesystem::path const& path);

struct SnapshotOptions {
  double time = 0;
  bool single_precision = false;
  SnapshotInfo info = {};
};

/// Writes the bodies by type, each type in its own order. The file appears whole or not at all.
void write_snapshot(std::filesystem::path const& path, particles::HostBodies const& bodies,
                    SnapshotOptions const& options = {}, Share const& share = {});

/// Whether the extension is .xyz or .extxyz.
bool is_extended_xyz_name(std::filesystem::path const& path);

/// Writes one frame, for ASE and OVITO. It has no place for types, units, attributes or gas. The
/// file appears whole or not at all.
void write_extended_xyz(std::filesystem::path const& path, particles::HostBodies const& bodies,
                        SnapshotOptions const& options = {}, Share const& share = {});

/// All that a run needs to go on. `run.steps_before` is the number of steps taken, and `run.steps`
/// the number left. `run.after_step` isn't stored.
struct Checkpoint {
  particles::HostBodies bodies;
  particles::StepOptions run;
  bool single_precision = false;
  /// Any numbers that the program wants back, such as its diagnostics so far.
  std::vector<double> history;
  /// Its types must ascend, as they do in a snapshot, so that the bodies keep their order.
  SnapshotInfo info = {};
};

/// A checkpoint is a snapshot with a group /Korral. The file appears whole or not at all.
void write_checkpoint(std::filesystem::path const& path, Checkpoint const& checkpoint,
                      Share const& share = {});

/// Throws if the file is damaged, or is of a later format than this library knows.
Checkpoint read_checkpoint(std::filesystem::path const& path, Share const& share = {});

}  // namespace korral::io
