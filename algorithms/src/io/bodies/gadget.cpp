#include "bodies/gadget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/file.hpp"

namespace korral::io::detail {
namespace {

constexpr char const* header = "/Header";

double header_value(Hdf5File const& file, char const* name, double otherwise) {
  return file.has_attribute(header, name) ? file.attribute(header, name, 1)[0] : otherwise;
}

/// `first_body` is the number of the body that `values` begins with.
template <class IsSound>
void append_checked(Hdf5File const& file, std::string const& path, Hdf5File::Rows const& rows,
                    Index columns, Index first_body, std::vector<double>& values,
                    IsSound const& is_sound) {
  auto const before = std::ssize(values);
  file.append_dataset(path, rows, columns, values);
  auto const bad = std::find_if_not(values.begin() + before, values.end(), is_sound);
  if (bad == values.end()) return;
  file.fail("body ", first_body + (bad - values.begin()) / columns + 1, " has ", *bad, " in ",
            path);
}

bool is_finite(double value) { return std::isfinite(value); }
bool is_mass(double value) { return std::isfinite(value) && value >= 0; }

void add_header(Hdf5File const& file, Index count, SnapshotOptions const& options) {
  auto const of_type_1 = [](Index value) {
    return std::vector<double>{0, static_cast<double>(value), 0, 0, 0, 0};
  };
  file.add_group(header);
  file.add_attribute(header, "NumPart_ThisFile", H5T_STD_I64LE, of_type_1(count));
  file.add_attribute(header, "NumPart_Total", H5T_STD_U32LE, of_type_1(count & 0xffffffff));
  file.add_attribute(header, "NumPart_Total_HighWord", H5T_STD_U32LE, of_type_1(count >> 32));
  file.add_attribute(header, "MassTable", H5T_IEEE_F64LE, of_type_1(0));
  for (auto const& [name, value] : {std::pair{"Time", options.time},
                                    {"Redshift", 0},
                                    {"BoxSize", 0},
                                    {"Omega0", 0},
                                    {"OmegaLambda", 0},
                                    {"HubbleParam", 1}}) {
    file.add_attribute(header, name, H5T_IEEE_F64LE, {value});
  }
  for (auto const& [name, value] : {std::pair{"NumFilesPerSnapshot", 1.0},
                                    {"Flag_Sfr", 0},
                                    {"Flag_Cooling", 0},
                                    {"Flag_StellarAge", 0},
                                    {"Flag_Metals", 0},
                                    {"Flag_Feedback", 0},
                                    {"Flag_DoublePrecision", options.single_precision ? 0 : 1}}) {
    file.add_attribute(header, name, H5T_STD_I32LE, {value});
  }
}

}  // namespace

BodiesFile read_gadget(Hdf5File const& file, Share const& share) {
  if (!file.has(header)) file.fail("it has no group /Header, so it is not a Gadget snapshot");
  if (double const files = header_value(file, "NumFilesPerSnapshot", 1); files > 1) {
    file.fail("it is one of ", files, " files of a snapshot; join them into one");
  }
  auto const counts = file.attribute(header, "NumPart_ThisFile");
  auto const table = file.has_attribute(header, "MassTable")
                         ? file.attribute(header, "MassTable", std::ssize(counts))
                         : std::vector<double>(counts.size());
  BodiesFile read{{}, {}, header_value(file, "Time", 0)};
  if (!std::isfinite(read.time)) file.fail("its time is ", read.time);
  auto& [positions, velocities, masses] = read.bodies;
  auto const group_of = [](std::size_t type) { return "/PartType" + std::to_string(type); };
  Index total = 0;
  for (std::size_t type = 0; type < counts.size(); ++type) {
    if (!(counts[type] >= 0 && counts[type] + static_cast<double>(total) < 0x1p53) ||
        !is_mass(table[type])) {
      file.fail("the header gives ", group_of(type), " ", counts[type], " particles of mass ",
                table[type]);
    }
    total += static_cast<Index>(counts[type]);
  }
  Index const first = share.begin(total);
  for (Index type = 0, begin = first; type < std::ssize(counts); ++type) {
    std::string const group = group_of(type);
    auto const count = static_cast<Index>(counts[type]);
    Hdf5File::Rows const rows{count, std::clamp<Index>(begin, 0, count),
                              std::clamp<Index>(begin + share.size(total), 0, count)};
    begin -= count;
    if (count == 0 && !file.has(group + "/Coordinates")) continue;
    append_checked(file, group + "/Coordinates", rows, 3, first, positions, is_finite);
    if (count == 0) continue;
    append_checked(file, group + "/Velocities", rows, 3, first, velocities, is_finite);
    if (table[type] > 0) {
      masses.insert(masses.end(), rows.end - rows.begin, table[type]);
    } else {
      append_checked(file, group + "/Masses", rows, 1, first, masses, is_mass);
    }
  }
  if (std::ranges::count_if(counts, [](double count) { return count > 0; }) > 1) {
    read.notes.emplace_back(
        "took the particles of all types as one kind, in the order of their types");
  }
  if (header_value(file, "Omega0", 0) > 0) {
    read.notes.emplace_back(
        "ignored the cosmology and the periodic box; the numbers are taken as they are");
  }
  return read;
}

void write_gadget(std::filesystem::path const& path, particles::HostBodies const& bodies,
                  SnapshotOptions const& options, Share const& share,
                  std::function<void(Hdf5File const&)> const& add_more) {
  if (std::ssize(bodies.positions) != 3 * bodies.size() ||
      std::ssize(bodies.velocities) != 3 * bodies.size()) {
    fail(path.string(), bodies.size(), " masses have ", bodies.positions.size(),
         " coordinates and ", bodies.velocities.size(), " components of velocity");
  }
  Index const total = share.sum(bodies.size());
  std::vector<double> ids(bodies.size());
  std::iota(ids.begin(), ids.end(), share.sum_before(bodies.size()) + 1);
  std::optional<Hdf5File> file;
  if (share.part == 0) {
    add_header(file.emplace(path, Hdf5File::to_write), total, options);
    add_more(*file);
    file->add_group("/PartType1");
    if (share.parts > 1) file->move_to_disk(total * (options.single_precision ? 36 : 64));
  }
  auto const add = [&](char const* name, hid_t type, Index columns,
                       std::vector<double> const& values) {
    std::string const dataset = std::string("/PartType1/") + name;
    if (file) file->add_dataset(dataset, type, total, columns);
    Index row = 0;
    share.collect({reinterpret_cast<char const*>(values.data()), values.size() * sizeof(double)},
                  [&](std::string_view bytes) {
                    Index const rows = std::ssize(bytes) / (columns * Index{sizeof(double)});
                    file->write_rows(dataset, {total, row, row + rows}, bytes.data());
                    row += rows;
                  });
  };
  hid_t const real = options.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  add("Coordinates", real, 3, bodies.positions);
  add("Velocities", real, 3, bodies.velocities);
  add("Masses", real, 1, bodies.masses);
  add("ParticleIDs", H5T_STD_U64LE, 1, ids);
  if (file) file->commit();
}

}  // namespace korral::io::detail

namespace korral::io {

using namespace detail;

bool is_snapshot_name(std::filesystem::path const& path) {
  std::string const extension = lower_extension(path);
  return extension == ".hdf5" || extension == ".h5";
}

void write_snapshot(std::filesystem::path const& path, particles::HostBodies const& bodies,
                    SnapshotOptions const& options, Share const& share) {
  write_gadget(path, bodies, options, share, [](Hdf5File const&) {});
}

}  // namespace korral::io
