// Where Gadget, AREPO, GIZMO and SWIFT each state their units, softenings and cosmology.
#include <cmath>

#include "bodies/snapshot_file.hpp"

namespace korral::io::detail {
namespace {

std::optional<Units> find_units(Attributes const& all, std::vector<std::string>& notes) {
  auto const find = [&](std::initializer_list<char const*> names) -> std::optional<double> {
    for (char const* const name : names) {
      if (auto const value = number_in(all, {"/Units", "/Parameters", header_group}, name))
        return value;
    }
    return {};
  };
  auto const length = find({length_name, "Unit length in cgs (U_L)", "UnitLength_In_CGS"});
  auto const mass = find({mass_name, "Unit mass in cgs (U_M)", "UnitMass_In_CGS"});
  auto velocity = find({velocity_name, "UnitVelocity_In_CGS"});
  auto const time = find({"UnitTime_in_s", "Unit time in cgs (U_t)"});
  if (!velocity && length && time) velocity = *length / *time;
  Units units{length.value_or(0), mass.value_or(0), velocity.value_or(0)};
  double const natural = units.G();
  if (!(units.length_in_cm > 0 && units.velocity_in_cm_per_s > 0 && natural > 0 &&
        std::isfinite(natural))) {
    notes.push_back(concat(length || mass || velocity
                               ? "ignored its units, which aren't all there and positive"
                               : "it states no units",
                           ", so G is 1 unless --G gives it"));
    return {};
  }
  auto stated = find({gravity_name});
  if (!stated) stated = number_in(all, {"/PhysicalConstants/InternalUnits"}, "newton_G");
  // To Gadget, 0 means nature's.
  if (stated && *stated != 0 && std::isfinite(*stated) && *stated != natural)
    units.stated_G = stated;
  notes.push_back(concat("G is ", units.G(),
                         units.stated_G ? " as the file states" : " in the file's units",
                         ", unless --G gives it"));
  return units;
}

bool is_comoving(Attributes const& all) {
  for (auto const& flag : {number_in(all, {"/Parameters", header_group}, "ComovingIntegrationOn"),
                           number_in(all, {"/Cosmology"}, "Cosmological run")}) {
    if (flag) return *flag != 0;
  }
  return number_in(all, {header_group, "/Parameters"}, "Omega0").value_or(0) > 0;
}

}  // namespace

std::optional<double> softening_of_type(Attributes const& all, Index type) {
  auto const parameter = [&](auto const&... name) {
    return number_in(all, {"/Parameters"}, concat(name...));
  };
  for (char const* const kind : {"Class", "Type"}) {
    if (auto const number = parameter("Softening", kind, "OfPartType", type))
      return parameter("SofteningComoving", kind, *number);
  }
  constexpr std::array names{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"};
  return type < std::ssize(names) ? parameter("Softening", names.at(type)) : std::nullopt;
}

void interpret_attributes(BodiesFile& file) {
  Attributes const& all = file.info.attributes;
  std::vector<std::string> notes_on_G;
  file.info.units = find_units(all, file.info.pair || file.info.charges ? notes_on_G : file.notes);
  if (std::ranges::max(file.info.box) > 0) return;
  double const box = number_in(all, {header_group}, "BoxSize").value_or(0);
  if (is_comoving(all)) {
    file.notes.emplace_back(
        "ignored the cosmology and the periodic box; the comoving numbers are taken as they are, "
        "as an isolated system unless --box gives one");
  } else if (box > 0) {
    file.notes.push_back(concat("ignored the box of side ", box,
                                ", which may be periodic; the bodies are taken as an isolated "
                                "system unless --box gives one"));
  }
}

}  // namespace korral::io::detail
