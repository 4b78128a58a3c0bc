// What a snapshot says beside its bodies' motion, to be carried through a run to its output.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <korral/particles/options.hpp>

namespace korral::io {

/// The defaults are Gadget's: a kiloparsec, 10^10 suns, and a kilometre a second.
struct Units {
  double length_in_cm = 3.085678e21;
  double mass_in_g = 1.989e43;
  double velocity_in_cm_per_s = 1e5;
  std::optional<double> stated_G = {};  ///< In these units, if it isn't nature's.

  double G() const {
    constexpr double in_cgs = 6.6743e-8;  // CODATA 2018.
    return stated_G.value_or(in_cgs * mass_in_g / length_in_cm / velocity_in_cm_per_s /
                             velocity_in_cm_per_s);
  }
};

/// An HDF5 attribute.
struct SnapshotAttribute {
  /// A group, such as "/Header", or a dataset of each type, such as "Coordinates".
  std::string owner;
  std::string name;
  std::variant<std::vector<double>, std::vector<std::int64_t>, std::string> value;
  bool is_scalar = true;  ///< One value is stored alone, and not as a list of one.
};

/// A number for each body of type 0, in order.
struct GasField {
  std::string name;
  std::vector<double> values;
};

struct SnapshotInfo {
  /// One for each body, or none to number them from 1.
  std::vector<std::uint64_t> ids = {};
  /// One for each body, or none for type 1.
  std::vector<std::uint8_t> types = {};
  std::optional<Units> units = {};
  /// The box, the cosmology and the run's parameters, by which other programs know how to show it.
  std::vector<SnapshotAttribute> attributes = {};
  /// Densities and smoothing lengths, without which yt doesn't open AREPO's or SWIFT's gas.
  std::vector<GasField> gas = {};
  /// The sides of a periodic box that starts at the origin, with 0 for an open axis.
  std::array<double, 3> box = {};
  /// The force of the run, if that isn't gravity.
  std::optional<particles::LennardJonesOptions> pair = {};
  /// Words such as "Ar", and for each body the place of its own among them; or neither.
  std::vector<std::string> species_names = {};
  std::vector<std::uint8_t> species = {};
  /// One for each body, in a run under Coulomb's force.
  std::optional<std::vector<double>> charges = {};
  /// One for each body, in a run where they have their own.
  std::optional<std::vector<double>> softenings = {};
};

}  // namespace korral::io
