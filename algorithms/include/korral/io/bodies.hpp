// Reads the bodies of an N-body run from a snapshot, extended XYZ or a text table.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <korral/core/share.hpp>
#include <korral/io/snapshot_info.hpp>
#include <korral/particles/bodies.hpp>

namespace korral::io {

struct BodiesFile {
  particles::HostBodies bodies;
  std::vector<std::string> notes;  ///< What was skipped or assumed, for the user to see.
  double time = 0;                 ///< A snapshot's own.
  SnapshotInfo info = {};
  std::vector<std::filesystem::path> files = {};  ///< All that were read.
};

/// What else a file must give for each body. One that Korral wrote with either gives it unasked.
struct ReadBodiesOptions {
  /// A column or property `charge` or `q`, or the datasets `Charges`. Masses may then be left out.
  bool charges = false;
  /// A column or property `softening` or `eps`, the datasets `Softenings`, or each type's among the
  /// parameters of Gadget or AREPO.
  bool softenings = false;
};

/// Reads a snapshot of Gadget, SWIFT or AREPO, from any one of its files; the last frame of
/// extended XYZ; or a text file whose header names x, y, z and mass (or m), and optionally vx, vy
/// and vz, in any order. An error names the file, the line and the cause.
BodiesFile read_bodies(std::filesystem::path const& path, Share const& share = {});
BodiesFile read_bodies(std::filesystem::path const& path, Share const& share,
                       ReadBodiesOptions const& options);

/// Whether read_bodies takes the file for a snapshot, by its name or its first bytes.
bool is_snapshot(std::filesystem::path const& path);

/// Whether the file begins as extended XYZ does, with the key Properties or Lattice.
bool is_extended_xyz(std::filesystem::path const& path);

/// Reads a text file with these columns, such as {"mass", "x", "y", "z"} or {"mass=Msun"}.
BodiesFile read_body_table(std::filesystem::path const& path,
                           std::vector<std::string> const& columns, Share const& share = {});
BodiesFile read_body_table(std::filesystem::path const& path,
                           std::vector<std::string> const& columns, Share const& share,
                           ReadBodiesOptions const& options);

}  // namespace korral::io
