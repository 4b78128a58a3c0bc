// ASE takes an atom's motion from its momenta, and OVITO from velo, so a row has both.
#include <korral/io/output_file.hpp>

#include "bodies/snapshot_writer.hpp"
#include "common/file.hpp"
#include "text/numbers.hpp"

namespace korral::io {

using namespace detail;

namespace {

std::string second_line(SnapshotOptions const& options, bool has_ids) {
  auto const& box = options.info.box;
  std::string line;
  // Viewers want a cell with a volume, even where it is open.
  if (double const longest = std::ranges::max(box); longest > 0) {
    line = "Lattice=\"";
    for (std::size_t k = 0; k < 9; ++k) {
      double const side = box.at(k / 3) > 0 ? box.at(k / 3) : longest;
      append_number(line, k % 4 == 0 ? side : 0, k < 8 ? ' ' : '"');
    }
    line += ' ';
  }
  auto const flag = [&](std::size_t axis) { return box.at(axis) > 0 ? 'T' : 'F'; };
  line += "Properties=species:S:1:pos:R:3:velo:R:3:momenta:R:3:masses:R:1";
  std::string keys;
  for (BodyExtra const& extra : body_extras) {
    if (!(options.info.*extra.values)) continue;
    line += concat(':', extra.column, ":R:1");
    keys += concat(extra.xyz_key, "=T ");
  }
  line +=
      concat(has_ids ? ":id:I:1" : "", " pbc=\"", flag(0), ' ', flag(1), ' ', flag(2), "\" ", keys);
  if (auto const& pair = options.info.pair) {
    append_number(line += "pair=lj cutoff=", pair->cutoff, ' ');
    append_number(line += "sigma=", pair->sigma, ' ');
    append_number(line += "epsilon=", pair->epsilon, ' ');
  }
  append_number(line += "Time=", options.time, '\n');
  return line;
}

}  // namespace

bool is_extended_xyz_name(std::filesystem::path const& path) {
  std::string const extension = lower_extension(path);
  return extension == ".xyz" || extension == ".extxyz";
}

void write_extended_xyz(std::filesystem::path const& path, particles::HostBodies const& bodies,
                        SnapshotOptions const& options, Share const& share) {
  SnapshotInfo const& info = options.info;
  require_matching_sizes(path.string(), bodies, info);
  Index const first = share.sum_before(bodies.size());
  // Ids that only count the rows say nothing.
  bool is_numbered_otherwise = false;
  for (std::size_t i = 0; i < info.ids.size(); ++i)
    is_numbered_otherwise |= info.ids[i] != first + i + 1;
  bool const has_ids = share.any(is_numbered_otherwise);
  std::string const header = concat(share.sum(bodies.size()), '\n', second_line(options, has_ids));
  OutputFile file(path, share);
  if (share.part == 0) file.write(header);
  std::string row;
  auto const append = [&](double value) {
    options.single_precision ? append_number(row, static_cast<float>(value), ' ')
                             : append_number(row, value, ' ');
  };
  for (Index i = 0; i < bodies.size(); ++i) {
    row = info.species.empty() ? "X" : info.species_names[info.species[i]];
    row += ' ';
    for (Index k = 3 * i; k < 3 * i + 3; ++k) append(bodies.positions[k]);
    for (Index k = 3 * i; k < 3 * i + 3; ++k) append(bodies.velocities[k]);
    for (Index k = 3 * i; k < 3 * i + 3; ++k) append(bodies.velocities[k] * bodies.masses[i]);
    append(bodies.masses[i]);
    for (BodyExtra const& extra : body_extras) {
      if (auto const& values = info.*extra.values) append((*values)[i]);
    }
    if (has_ids)
      append_number(row, info.ids.empty() ? static_cast<std::uint64_t>(first + i + 1) : info.ids[i],
                    ' ');
    row.back() = '\n';
    file.write(row);
  }
  file.commit();
}

}  // namespace korral::io
