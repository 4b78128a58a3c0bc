#include <algorithm>

#include "bodies/extended_xyz.hpp"
#include "bodies/molecular_settings.hpp"
#include "bodies/xyz_header.hpp"
#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

bool reaches_second_line(LineReader& lines) {
  return lines.next() && parse_number<std::uint64_t>(trim(lines.line())) && lines.next_any();
}

class XyzReader {
 public:
  XyzReader(TextBlocks& blocks, Share const& share, ReadBodiesOptions const& options)
      : blocks_(blocks), share_(share), options_(options), lines_(blocks.opening()) {}

  BodiesFile read() {
    Index frames = 0;
    for (; next_line(); ++frames) read_frame(frames);
    if (frames == 0) lines_.fail("it is empty, but must begin with the number of atoms");
    auto& notes = frame_.notes;
    if (frames > 1) notes.push_back(concat("read the last of its ", frames, " frames"));
    if (columns_.velocity < 0 && columns_.momentum < 0)
      notes.emplace_back("took the bodies to be at rest, since it has neither velo nor momenta");
    for (std::size_t k = 0; columns_.mass < 0 && k < std::max<std::size_t>(weights_.size(), 1);
         ++k) {
      notes.push_back(weights_.empty() ? "it has no masses, so each is 1"
                                       : concat("it has no masses, so that of ",
                                                printable_name(frame_.info.species_names[k]),
                                                " is ", weights_[k]));
    }
    return std::move(frame_);
  }

 private:
  bool next_line(bool (LineReader::*next)() = &LineReader::next) {
    while (!(lines_.*next)()) {
      if (!blocks_.advance(lines_)) return false;
    }
    return true;
  }

  void read_frame(Index frames_before) {
    auto const count = parse_number<Index>(trim(lines_.line()));
    if (!count || *count < 0) {
      lines_.fail(excerpt(lines_.line()), " is not a number of atoms",
                  frames_before > 0 ? "; the frame before may have more rows than it says" : "");
    }
    if (!next_line(&LineReader::next_any)) lines_.fail("it ends after the number of atoms");
    frame_ = {};
    weights_.clear();
    columns_ = read_xyz_header(lines_, options_, frame_);
    Index const first = share_.begin(*count);
    for (Index row = 0; row < *count; ++row) {
      if (!next_line()) lines_.fail("it ends after ", row, " of the frame's ", *count, " atoms");
      if (!LineReader::split(lines_.line(), ' ', fields_) || std::ssize(fields_) != columns_.width)
        lines_.fail("atom ", row + 1, " has ", fields_.size(), " columns, but Properties makes ",
                    columns_.width);
      std::optional<std::uint8_t> const species = read_species();
      if (row >= first && row - first < share_.size(*count)) add_atom(species);
    }
  }

  std::optional<std::uint8_t> read_species() {
    if (columns_.species < 0 && columns_.atomic_number < 0) return {};
    std::string_view const name =
        columns_.species >= 0
            ? fields_[columns_.species]
            : element_symbol(read_whole(lines_, fields_[columns_.atomic_number], "Z"));
    auto& names = frame_.info.species_names;
    auto const place = std::ranges::find(names, name) - names.begin();
    if (place == std::ssize(names)) {
      if (!is_species_name(name))
        lines_.fail("the species is ", excerpt(name), ", but must be an element or one short word");
      if (place == limits::species)
        lines_.fail("its species are past the limit of ", limits::species);
      names.emplace_back(name);
      weights_.push_back(atomic_weight(name).value_or(1));
    }
    return static_cast<std::uint8_t>(place);
  }

  double finite(Index column, char const* what, double divisor = 1) const {
    double const value = read_real<double>(lines_, fields_[column], what) / divisor;
    if (!std::isfinite(value)) lines_.fail(what, " is ", value, ", but must be finite");
    return value;
  }

  void add_atom(std::optional<std::uint8_t> species) {
    double const usual_mass = species ? weights_[*species] : 1;
    double const mass = columns_.mass >= 0 ? finite(columns_.mass, "the mass") : usual_mass;
    if (mass < 0) lines_.fail("the mass is ", mass, ", but can't be negative");
    frame_.bodies.masses.push_back(mass);
    for (Index axis = 0; axis < 3; ++axis) {
      frame_.bodies.positions.push_back(finite(columns_.position + axis, "a coordinate"));
      double& velocity = frame_.bodies.velocities.emplace_back();
      if (columns_.velocity >= 0) {
        velocity = finite(columns_.velocity + axis, "a velocity");
      } else if (columns_.momentum >= 0) {
        velocity = finite(columns_.momentum + axis, "a momentum over its mass", mass);
      }
    }
    if (species) frame_.info.species.push_back(*species);
    if (auto& charges = frame_.info.charges)
      charges->push_back(finite(columns_.charge, "the charge"));
    if (auto& softenings = frame_.info.softenings;
        softenings && softenings->emplace_back(finite(columns_.softening, "the softening")) < 0)
      lines_.fail("the softening is ", softenings->back(), ", but can't be negative");
    if (columns_.id < 0) return;
    auto const id = parse_number<std::uint64_t>(fields_[columns_.id]);
    frame_.info.ids.push_back(id ? *id : read_whole(lines_, fields_[columns_.id], "the id"));
  }

  TextBlocks& blocks_;
  Share const& share_;
  ReadBodiesOptions options_;
  LineReader lines_;
  Fields fields_;
  XyzColumns columns_;
  std::vector<double> weights_;  ///< Of each species.
  BodiesFile frame_;
};

}  // namespace

bool has_xyz_keys(LineReader opening) {
  if (!reaches_second_line(opening)) return false;
  auto const keys = xyz_keys(opening.line());
  return keys.contains("properties") || keys.contains("lattice");
}

bool has_atom_rows(LineReader opening) {
  Fields fields;
  auto const is_number = [](std::string_view field) {
    return parse_number<double>(field).has_value();
  };
  return reaches_second_line(opening) && opening.next() &&
         LineReader::split(opening.line(), ' ', fields) && fields.size() == 4 &&
         !is_number(fields[0]) && std::all_of(fields.begin() + 1, fields.end(), is_number);
}

BodiesFile read_extended_xyz(TextBlocks& blocks, Share const& share,
                             ReadBodiesOptions const& options) {
  return XyzReader(blocks, share, options).read();
}

}  // namespace korral::io::detail
