#include <korral/io/bodies.hpp>

#include <cmath>

#include "bodies/gadget.hpp"
#include "text/text_blocks.hpp"
#include "text/text_table.hpp"

namespace korral::io {

using namespace detail;

namespace {

bool has_hdf5_signature(std::filesystem::path const& path) {
  if (!is_regular_file(path)) return false;  // A pipe can be read only once.
  std::string start;
  InputFile(path).append_to(start, 4);
  return start == "\211HDF";
}

BodiesFile read_text(std::filesystem::path const& path, Share const& share) {
  constexpr std::size_t mass = 3;
  constexpr std::size_t vx = 4;
  std::vector<WantedColumn> columns = position_columns();
  columns.insert(columns.end(), {{{"mass", "m"}},
                                 {{"vx", "velx", "velocityx"}, false},
                                 {{"vy", "vely", "velocityy"}, false},
                                 {{"vz", "velz", "velocityz"}, false}});
  TextBlocks blocks(path);
  TextTable table(blocks.opening(), columns, true);
  bool const moving = table.has(vx) || table.has(vx + 1) || table.has(vx + 2);
  for (std::size_t c = vx; moving && c < columns.size(); ++c) {
    if (!table.has(c))
      table.lines().fail("the header names velocities, but not ", columns[c].names[0]);
  }
  BodiesFile file{{}, table.notes()};
  Index body = blocks
                   .narrow(table.lines(), share,
                           [&](std::string_view line) {
                             return holds_fields(line, table.layout().separator);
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
    double const weight = file.bodies.masses.emplace_back(finite(mass));
    if (weight < 0) fail_at_body("mass is ", weight, ", but can't be negative");
  }
  require_one_decimal_mark(table.decimal_mark(), share, path.string());
  return file;
}

}  // namespace

BodiesFile read_bodies(std::filesystem::path const& path, Share const& share) {
  require_shareable(path, share);
  return within_memory(path, [&] {
    return is_snapshot_name(path) || has_hdf5_signature(path)
               ? read_gadget(Hdf5File(path, Hdf5File::to_read), share)
               : read_text(path, share);
  });
}

}  // namespace korral::io
