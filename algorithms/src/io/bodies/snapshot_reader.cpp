// A first pass over a snapshot's files counts their particles, and a second reads a share of them.
// Only one file is open at a time, since there may be hundreds.
#include <bit>
#include <cmath>
#include <iomanip>
#include <set>

#include "bodies/snapshot_file.hpp"
#include "common/file.hpp"
#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

using std::filesystem::path;

bool is_mass(double value) { return std::isfinite(value) && value >= 0; }

/// The files of a snapshot are NAME.0, NAME.1 and so on, with any extension after that.
std::vector<path> sibling_files(path const& one, double files) {
  if (!(files > 1)) return {one};
  if (files > limits::snapshot_files)
    fail(one.string(), files, " files are past the limit of ", limits::snapshot_files);
  path stem = one;
  std::string ending;
  while (stem.has_extension() && !parse_number<unsigned>(stem.extension().string().substr(1))) {
    ending.insert(0, stem.extension().string());
    stem.replace_extension();
  }
  auto const own = stem.has_extension()
                       ? parse_number<unsigned>(stem.extension().string().substr(1))
                       : std::nullopt;
  if (!own || *own >= files)
    fail(one.string(), "it is one of ", files,
         " files of a snapshot, but its name lacks a number to find the others by, as in "
         "NAME.0.hdf5");
  std::vector<path> all;
  for (Index k = 0; k < static_cast<Index>(files); ++k) {
    all.emplace_back(concat(path(stem).replace_extension().string(), '.', k, ending));
    if (!is_regular_file(all.back()))
      fail(one.string(), "it is one of ", files, " files of a snapshot, but ", all.back().string(),
           " is missing");
  }
  return all;
}

class SnapshotReader {
 public:
  SnapshotReader(path const& one, OpenSnapshotFile open, Share const& share,
                 ReadBodiesOptions const& options)
      : open_(open), share_(share), name_(one.string()) {
    auto const file = open_(one);
    for (BodyExtra const& extra : body_extras) {
      if (options.*extra.is_asked) (read_.info.*extra.values).emplace();
    }
    types_ = std::ssize(file->counts);
    if (types_ > limits::particle_types)
      fail(name_, types_, " types of particles are past the limit of ", limits::particle_types);
    read_.time = file->time;
    if (!std::isfinite(read_.time)) fail(name_, "its time is ", read_.time);
    paths_ = sibling_files(one, file->files);
    for (path const& each : paths_) count(each, *file);
    std::set<path> const distinct(read_.files.begin(), read_.files.end());
    read_.files.assign(distinct.begin(), distinct.end());
  }

  BodiesFile read() {
    Index const first = share_.begin(total_);
    Index const end = first + share_.size(total_);
    Index before = 0;
    for (Index type = 0; type < types_; ++type) {
      for (std::size_t f = 0; f < paths_.size(); ++f) {
        Index const count = counts_[f][type];
        SnapshotFile::Rows const rows{count, std::clamp<Index>(first - before, 0, count),
                                      std::clamp<Index>(end - before, 0, count)};
        if (rows.begin < rows.end) append(paths_[f], type, rows, before + rows.begin);
        before += count;
      }
    }
    number_the_rest(first);
    add_notes();
    interpret_attributes(read_);
    return std::move(read_);
  }

 private:
  void count(path const& each, SnapshotFile const& given) {
    auto const file = open_(each);
    if (std::ssize(file->counts) != types_ || file->time != given.time ||
        (paths_.size() > 1 && file->files != given.files))
      fail(each.string(), "its time, or its number of types or files, isn't that of ", name_);
    Wholes& counts = counts_.emplace_back();
    for (Index type = 0; type < types_; ++type) {
      double const number = file->counts[type];
      if (!(number >= 0 && number + static_cast<double>(total_) < 0x1p53) ||
          !is_mass(file->masses[type]))
        fail(each.string(), "the header gives /PartType", type, " ", number, " particles of mass ",
             file->masses[type]);
      total_ += counts.emplace_back(static_cast<Index>(number));
      if (counts.back() == 0) {
        file->append(Quantity::positions, type, {0, 0, 0}, read_.bodies.positions);
        continue;
      }
      if (!file->has_ids(type)) types_without_ids_.insert(type);
      if (types_seen_.insert(type).second) sort_other_fields(type, *file);
    }
    read_.files.push_back(each);
    std::ranges::copy(file->sources(), std::back_inserter(read_.files));
  }

  void sort_other_fields(Index type, SnapshotFile const& file) {
    if (read_.info.attributes.empty()) {
      read_.info.attributes = file.attributes(read_.notes);
      take_molecular_settings(name_, read_.info);
      for (BodyExtra const& extra : body_extras) {
        if (std::erase_if(read_.info.attributes,
                          [&](auto const& one) { return one.name == extra.attribute; }) != 0)
          (read_.info.*extra.values).emplace();
      }
    }
    auto names = file.other_fields(type);
    for (BodyExtra const& extra : body_extras) {
      if (read_.info.*extra.values) std::erase(names, extra.dataset);
    }
    for (std::string const& name : names) {
      if (type == 0 && std::ranges::count(gas_names, name) != 0) {
        read_.info.gas.push_back({name, {}});
      } else if (name != species_dataset || read_.info.species_names.empty()) {
        left_out_.insert(printable_name(name));
      }
    }
  }

  void append(path const& each, Index type, SnapshotFile::Rows const& rows, Index first_body) {
    auto const file = open_(each);
    auto const append_checked = [&](Quantity quantity, Index columns, Reals& values,
                                    auto const& is_sound) {
      auto const before = std::ssize(values);
      std::string const place = file->append(quantity, type, rows, values);
      auto const bad = std::find_if_not(values.begin() + before, values.end(), is_sound);
      if (bad == values.end()) return;
      fail(each.string(), "body ", first_body + (bad - values.begin() - before) / columns + 1,
           " has ", *bad, " in ", place);
    };
    auto const is_finite = [](double value) { return std::isfinite(value); };
    auto& [positions, velocities, masses] = read_.bodies;
    append_checked(Quantity::positions, 3, positions, is_finite);
    append_checked(Quantity::velocities, 3, velocities, is_finite);
    if (file->masses[type] == 0) append_checked(Quantity::masses, 1, masses, is_mass);
    masses.resize(positions.size() / 3, file->masses[type]);
    SnapshotInfo& info = read_.info;
    if (!types_without_ids_.contains(type)) file->append_ids(type, rows, info.ids);
    info.ids.resize(masses.size());
    info.types.resize(masses.size(), static_cast<std::uint8_t>(type));
    for (GasField& field : info.gas) {
      if (type == 0) file->append_field(field.name, type, rows, field.values);
    }
    for (BodyExtra const& extra : body_extras) {
      if (auto& values = info.*extra.values)
        append_extra(extra, *file, type, rows, first_body, *values);
    }
    std::vector<std::uint64_t> species;
    if (!info.species_names.empty()) file->append_species(type, rows, species);
    for (std::uint64_t const one : species) {
      if (one >= std::min<std::size_t>(info.species_names.size(), limits::species))
        fail(each.string(), "species ", one, " has no name");
      info.species.push_back(static_cast<std::uint8_t>(one));
    }
  }

  void append_extra(BodyExtra const& extra, SnapshotFile& file, Index type,
                    SnapshotFile::Rows const& rows, Index first_body, Reals& values) const {
    auto const before = std::ssize(values);
    bool const may_be_by_type = extra.values == &SnapshotInfo::softenings;
    if (std::ranges::count(file.other_fields(type), extra.dataset) != 0) {
      file.append_field(extra.dataset, type, rows, values);
    } else if (auto const shared =
                   may_be_by_type ? softening_of_type(read_.info.attributes, type) : std::nullopt) {
      values.resize(before + rows.end - rows.begin, *shared);
    } else {
      fail(name_, "it has no /PartType", type, '/', extra.dataset,
           may_be_by_type ? ", and no parameter that gives that type's" : "");
    }
    for (Index k = before; k < std::ssize(values); ++k) {
      if (!extra.allows(values[k]))
        fail(name_, "body ", first_body + k - before + 1, " has the ", extra.column, ' ',
             values[k]);
    }
  }

  void number_the_rest(Index first_body) {
    if (types_without_ids_.empty()) return;
    auto& ids = read_.info.ids;
    std::uint64_t largest = ids.empty() ? 0 : std::ranges::max(ids);
    for (Index const bits : share_.gather(std::bit_cast<Index>(largest)))
      largest = std::max(largest, std::bit_cast<std::uint64_t>(bits));
    if (largest + total_ < largest)
      fail(name_, "some particles have no ids, and none are left above ", largest);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (types_without_ids_.contains(read_.info.types[i])) ids[i] = largest + first_body + i + 1;
    }
    read_.notes.push_back(
        concat("numbered the particles that have no ids by their places, from ", largest + 1));
  }

  void add_notes() {
    auto& notes = read_.notes;
    if (paths_.size() > 1)
      notes.push_back(concat("read all ", paths_.size(), " files of the snapshot"));
    double stated = 0;
    for (double const low : numbers_of(read_.info.attributes, header_group, "NumPart_Total"))
      stated += low;
    for (double const high :
         numbers_of(read_.info.attributes, header_group, "NumPart_Total_HighWord"))
      stated += high * 0x1p32;
    if (stated > 0 && stated != static_cast<double>(total_) && total_ >> 32 == 0)
      notes.push_back(concat("found ", total_, " particles, though NumPart_Total says ",
                             std::setprecision(17), stated));
    if (types_seen_.contains(0)) {
      notes.push_back(
          concat("took the gas as bodies that feel only gravity",
                 read_.info.gas.empty()
                     ? ""
                     : "; its densities and smoothing lengths are carried along unchanged"));
    }
    std::string names;
    for (std::string const& name : left_out_) names += (names.empty() ? "" : ", ") + name;
    if (!names.empty()) notes.push_back("left out " + names);
  }

  OpenSnapshotFile open_;
  Share const& share_;
  std::string name_;
  std::vector<path> paths_;
  Index types_ = 0;
  std::vector<Wholes> counts_;  ///< For each file and type.
  Index total_ = 0;
  std::set<Index> types_seen_;
  std::set<Index> types_without_ids_;
  std::set<std::string> left_out_;
  BodiesFile read_;
};

}  // namespace

BodiesFile read_snapshot(path const& one, OpenSnapshotFile open, Share const& share,
                         ReadBodiesOptions const& options) {
  return SnapshotReader(one, open, share, options).read();
}

}  // namespace korral::io::detail
