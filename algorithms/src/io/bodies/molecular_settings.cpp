#include "bodies/molecular_settings.hpp"

#include <cmath>

#include "text/line_reader.hpp"

namespace korral::io::detail {

void add_molecular_settings(SnapshotInfo const& info, Attributes& all) {
  if (double const longest = std::ranges::max(info.box); longest > 0) {
    all.push_back({molecular_group, "Box", Reals(info.box.begin(), info.box.end()), false});
    set_attribute(all, header_group, "BoxSize", Reals{longest});
  }
  if (info.pair) {
    set_attribute(all, molecular_group, "Pair", "lj");
    set_attribute(all, molecular_group, "Cutoff", Reals{info.pair->cutoff});
    set_attribute(all, molecular_group, "Sigma", Reals{info.pair->sigma});
    set_attribute(all, molecular_group, "Epsilon", Reals{info.pair->epsilon});
  }
  std::string names;
  for (std::string const& species : info.species_names)
    names += (names.empty() ? "" : " ") + species;
  if (!names.empty()) set_attribute(all, molecular_group, "SpeciesNames", names);
}

void take_molecular_settings(std::string const& name, SnapshotInfo& info) {
  Attributes& all = info.attributes;
  auto const has = [&](char const* key) {
    return find_attribute(all, molecular_group, key) != nullptr;
  };
  auto const numbers = [&](char const* key, std::size_t count) {
    Reals values = numbers_of(all, molecular_group, key);
    if (values.size() != count ||
        !std::ranges::all_of(values, [](double x) { return std::isfinite(x) && x >= 0; }))
      fail(name, "its ", molecular_group, '/', key, " is damaged");
    return values;
  };
  auto const text = [&](char const* key) {
    auto const* const value =
        std::get_if<std::string>(&find_attribute(all, molecular_group, key)->value);
    return value == nullptr ? std::string() : *value;
  };
  if (has("Box")) std::ranges::copy(numbers("Box", 3), info.box.begin());
  if (has("Pair")) {
    if (text("Pair") != "lj")
      fail(name, "its pair force is ", excerpt(text("Pair")), ", but this Korral knows only lj");
    info.pair = {numbers("Cutoff", 1)[0], numbers("Sigma", 1)[0], numbers("Epsilon", 1)[0]};
  }
  if (has("SpeciesNames")) {
    std::string const names = text("SpeciesNames");
    Fields words;
    LineReader::split(names, ' ', words);
    if (words.empty() || !std::ranges::all_of(words, is_species_name))
      fail(name, "its species' names are damaged");
    info.species_names.assign(words.begin(), words.end());
  }
  std::erase_if(all, [](SnapshotAttribute const& one) { return one.owner == molecular_group; });
}

}  // namespace korral::io::detail
