// pynbody and yt know a snapshot's program, and so its units and its factors of a and h, by its
// attributes. So those of the input are kept, but for what a run changes.
#include "bodies/snapshot_writer.hpp"

namespace korral::io::detail {
namespace {

void set_counts(Attributes& all, Wholes counts) {
  constexpr std::size_t usual_types = 6;
  std::size_t stated = numbers_of(all, header_group, "NumPart_ThisFile").size();
  if (!are_swifts(all)) stated = std::min(stated, usual_types);  // yt knows no more of Gadget's.
  counts.resize(std::max(counts.size(), stated == 0 ? usual_types : stated));
  Wholes low = counts;
  Wholes high = counts;
  for (auto& count : low) count &= 0xffffffff;
  for (auto& count : high) count >>= 32;
  set_attribute(all, header_group, "NumPart_ThisFile", counts);
  set_attribute(all, header_group, "NumPart_Total", low);
  set_attribute(all, header_group, "NumPart_Total_HighWord", high);
  set_attribute(all, header_group, "MassTable", Reals(counts.size()));
  for (SnapshotAttribute& attribute : all) {
    if (attribute.name == "NumFilesPerSnapshot") attribute.value = Wholes{1};
    if (attribute.name == "ThisFile" || attribute.name == "Virtual") attribute.value = Wholes{0};
  }
  set_attribute(all, header_group, "NumFilesPerSnapshot", Wholes{1});
}

void set_units(Attributes& all, Units const& units) {
  for (auto const& [name, value] : {std::pair{length_name, units.length_in_cm},
                                    {mass_name, units.mass_in_g},
                                    {velocity_name, units.velocity_in_cm_per_s},
                                    {gravity_name, units.G()}}) {
    for (char const* const group : {header_group, "/Units"})
      set_attribute(all, group, name, Reals{value});
    bool const is_natures = std::string_view(name) == gravity_name && !units.stated_G;
    if (auto* const parameter = find_attribute(all, "/Parameters", name))
      parameter->value = Reals{is_natures ? 0 : value};
  }
}

/// A file that claims to be SWIFT's is opened as such, which fails unless it has all of SWIFT's
/// groups.
void make_plain_gadget(Attributes& all) {
  std::erase_if(all, [](auto const& attribute) {
    return attribute.owner == header_group && attribute.name == "Code";
  });
  for (char const* const name : {"Redshift", "BoxSize"})
    set_attribute(all, header_group, name,
                  Reals{number_in(all, {header_group, "/Parameters"}, name).value_or(0)});
  for (SnapshotAttribute& attribute : all) {
    if (attribute.owner == header_group && !attribute.name.starts_with("NumPart") &&
        attribute.name != "MassTable")
      attribute.is_scalar = true;
  }
}

}  // namespace

Attributes attributes_to_write(SnapshotOptions const& options, Wholes const& counts) {
  Attributes all = options.info.attributes;
  // Where an input leaves these out, viewers assume their own, and must do so for the output too.
  if (all.empty()) {
    all = {{header_group, "Omega0", Reals{0}},
           {header_group, "OmegaLambda", Reals{0}},
           {header_group, "HubbleParam", Reals{1}}};
  }
  set_counts(all, counts);
  set_attribute(all, header_group, "Time", Reals{options.time});
  for (char const* const flag :
       {"Flag_Sfr", "Flag_Cooling", "Flag_StellarAge", "Flag_Metals", "Flag_Feedback"})
    set_attribute(all, header_group, flag, Wholes{0});
  set_attribute(all, header_group, "Flag_DoublePrecision",
                Wholes{options.single_precision ? 0 : 1});
  if (options.info.units) set_units(all, *options.info.units);
  if (!are_swifts(all)) make_plain_gadget(all);
  add_molecular_settings(options.info, all);
  for (BodyExtra const& extra : body_extras) {
    if (options.info.*extra.values) set_attribute(all, header_group, extra.attribute, Wholes{1});
  }
  return all;
}

}  // namespace korral::io::detail
