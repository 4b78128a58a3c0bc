#include <korral/io/bodies.hpp>

#include <cmath>

#include <korral/io/snapshots.hpp>

#include "bodies/extended_xyz.hpp"
#include "bodies/snapshot_file.hpp"
#include "text/numbers.hpp"
#include "text/text_blocks.hpp"
#include "text/text_table.hpp"

namespace korral::io {

using namespace detail;

namespace {

constexpr char const* formats =
    "tables of bodies as text, extended XYZ, and files of Gadget's binary or HDF5 snapshots";

/// Null for a text.
OpenSnapshotFile snapshot_format_of(std::filesystem::path const& path) {
  std::string start;
  if (is_regular_file(path)) InputFile(path).append_to(start, 8);  // A pipe can be read only once.
  if (is_gadget_binary(start)) return open_gadget_binary;
  return is_snapshot_name(path) || start.starts_with("\211HDF") ? open_gadget_hdf5 : nullptr;
}

BodiesFile read_text(std::filesystem::path const& path, Names const& given, Share const& share,
                     ReadBodiesOptions const& options) {
  std::vector<WantedColumn> columns = position_columns();
  std::vector<BodyExtra> extras;
  for (BodyExtra const& extra : body_extras) {
    if (!(options.*extra.is_asked)) continue;
    extras.push_back(extra);
    columns.push_back({{extra.column, extra.short_column}});
  }
  std::size_t const mass = columns.size();  // The required columns must come first.
  std::size_t const vx = mass + 1;
  columns.insert(columns.end(), {{{"mass", "m"}, !options.charges},
                                 {{"vx", "velx", "velocityx"}, false},
                                 {{"vy", "vely", "velocityy"}, false},
                                 {{"vz", "velz", "velocityz"}, false}});
  TextBlocks blocks(path, formats);
  if (given.empty() && (has_xyz_keys(blocks.opening()) || has_atom_rows(blocks.opening()) ||
                        format_extension(path) == ".extxyz")) {
    BodiesFile atoms = read_extended_xyz(blocks, share, options);
    atoms.files = {path};
    return atoms;
  }
  TextTable table(blocks.opening(),
                  {.wanted = columns,
                   .columns = given,
                   .needs_names = options.charges ? "x,y,z,charge" : "mass,x,y,z,vx,vy,vz",
                   .may_be_counted = true});
  bool const moving = table.has(vx) || table.has(vx + 1) || table.has(vx + 2);
  for (std::size_t c = vx; moving && c < columns.size(); ++c) {
    if (!table.has(c))
      table.lines().fail("the header names velocities, but not ", columns[c].names[0]);
  }
  BodiesFile file{.bodies = {}, .notes = table.notes(), .files = {path}};
  if (!moving)
    file.notes.emplace_back("took the bodies to be at rest, since no column is named vx");
  if (!table.has(mass)) file.notes.emplace_back("it has no masses, so each is 1");
  std::vector<std::vector<double>*> extra_values;
  extra_values.reserve(extras.size());
  for (BodyExtra const& extra : extras)
    extra_values.push_back(&(file.info.*extra.values).emplace());
  Index body = blocks
                   .narrow(table.lines(), share,
                           [&](std::string_view line) {
                             return holds_fields(line, table.layout().separator) &&
                                    !(table.layout().is_counted && parse_number<Index>(trim(line)));
                           })
                   .before;
  auto const next_row = [&] {
    while (!table.next()) {
      if (!blocks.advance(table.lines())) return false;
    }
    return true;
  };
  auto const fail_at_body = [&](auto const&... cause) {
    table.lines().fail(cause..., " (body ", body, ")");
  };
  auto const finite = [&](std::size_t column) {
    double const value = table.real(column);
    if (!std::isfinite(value))
      fail_at_body(columns[column].names[0], " is ", value, ", but must be finite");
    return value;
  };
  while (next_row()) {
    ++body;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      file.bodies.positions.push_back(finite(axis));
      file.bodies.velocities.push_back(moving ? finite(vx + axis) : 0);
    }
    double const weight = file.bodies.masses.emplace_back(table.has(mass) ? finite(mass) : 1);
    if (weight < 0) fail_at_body("mass is ", weight, ", but can't be negative");
    for (std::size_t k = 0; k < extras.size(); ++k) {
      BodyExtra const& extra = extras[k];
      double const value = extra_values[k]->emplace_back(finite(3 + k));
      if (!extra.allows(value))
        fail_at_body(extra.column, " is ", value, ", but can't be negative");
    }
  }
  require_counted_rows(table.rows_due(), share, path.string());
  require_one_decimal_mark(table.decimal_mark(), share, path.string());
  return file;
}

}  // namespace

BodiesFile read_bodies(std::filesystem::path const& path, Share const& share) {
  return read_bodies(path, share, {});
}

BodiesFile read_bodies(std::filesystem::path const& path, Share const& share,
                       ReadBodiesOptions const& options) {
  require_shareable(path, share);
  return within_memory(path, [&] {
    auto const open = snapshot_format_of(path);
    return open == nullptr ? read_text(path, {}, share, options)
                           : read_snapshot(path, open, share, options);
  });
}

bool is_snapshot(std::filesystem::path const& path) { return snapshot_format_of(path) != nullptr; }

bool is_extended_xyz(std::filesystem::path const& path) {
  if (!is_regular_file(path)) return false;  // A pipe can be read only once.
  InputFile file(path);
  std::string start;
  file.append_to(start, 1 << 16);
  return has_xyz_keys({file.name(), start});
}

BodiesFile read_body_table(std::filesystem::path const& path, Names const& columns,
                           Share const& share) {
  return read_body_table(path, columns, share, {});
}

BodiesFile read_body_table(std::filesystem::path const& path, Names const& columns,
                           Share const& share, ReadBodiesOptions const& options) {
  require_shareable(path, share);
  if (snapshot_format_of(path) != nullptr)
    detail::fail(path.string(), "it is a snapshot, so it takes no --columns");
  return within_memory(path, [&] { return read_text(path, columns, share, options); });
}

}  // namespace korral::io
