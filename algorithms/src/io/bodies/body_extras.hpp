// The numbers that only some runs have for each body, and what each format calls them.
#pragma once

#include <cmath>

#include <korral/io/bodies.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

struct BodyExtra {
  bool ReadBodiesOptions::* is_asked;
  std::optional<std::vector<double>> SnapshotInfo::* values;
  char const* column;  ///< In a table or extended XYZ.
  char const* short_column;
  char const* xyz_key;  ///< It is T in a frame of such a run.
  char const* dataset;
  char const* attribute;  ///< The header of such a run's snapshot has it.
  bool is_signed;

  bool allows(double value) const { return std::isfinite(value) && (is_signed || value >= 0); }
};

inline constexpr std::array body_extras{
    BodyExtra{&ReadBodiesOptions::charges, &SnapshotInfo::charges, "charge", "q", "coulomb",
              "Charges", "KorralCharges", true},
    BodyExtra{&ReadBodiesOptions::softenings, &SnapshotInfo::softenings, "softening", "eps",
              "own_softenings", "Softenings", "KorralSoftenings", false}};

}  // namespace korral::io::detail
