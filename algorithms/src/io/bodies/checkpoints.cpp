#include <cmath>

#include "bodies/snapshot_file.hpp"
#include "bodies/snapshot_writer.hpp"
#include "common/file.hpp"

namespace korral::io {

using namespace detail;

namespace {

/// Every release reads every earlier version. A choice is stored as its number in its enum, so
/// those are only ever appended to.
constexpr int format_version = 4;
constexpr char const* group = "/Korral";

void add_run(Hdf5File const& file, Checkpoint const& checkpoint) {
  particles::StepOptions const& run = checkpoint.run;
  file.add_group(group);
  for (auto const& [name, value] : {std::pair<char const*, Index>{"FormatVersion", format_version},
                                    {"StepsTaken", run.steps_before},
                                    {"StepsLeft", run.steps},
                                    {"Integrator", static_cast<Index>(run.integrator)},
                                    {"Method", static_cast<Index>(run.forces.method)},
                                    {"SinglePrecision", checkpoint.single_precision ? 1 : 0}}) {
    file.add_attribute(group, {group, name, Wholes{value}});
  }
  for (auto const& [name, value] : {std::pair{"TimeStep", run.dt},
                                    {"StartTime", run.start_time},
                                    {"Eta", run.eta},
                                    {"Softening", run.forces.softening},
                                    {"G", run.forces.G},
                                    {"Theta", run.forces.theta}}) {
    file.add_attribute(group, {group, name, Reals{value}});
  }
  if (run.forces.method == particles::Method::fmm)
    file.add_attribute(group, {group, "Tolerance", Reals{run.forces.tolerance}});
  if (auto const& box = run.forces.box; box[0] > 0)
    file.add_attribute(group, {group, "Box", Reals(std::begin(box), std::end(box)), false});
  if (run.block_steps) file.add_attribute(group, {group, "BlockSteps", Wholes{1}});
  Index const size = std::ssize(checkpoint.history);
  file.add_dataset("/Korral/History", H5T_IEEE_F64LE, size, 1);
  file.write_rows("/Korral/History", {size, 0, size}, H5T_NATIVE_DOUBLE, checkpoint.history.data());
}

void require_ascending_types(std::string const& name, std::vector<std::uint8_t> const& types,
                             Share const& share) {
  auto const lasts = share.gather(types.empty() ? 0 : types.back());
  bool const follows = types.empty() || std::all_of(lasts.begin(), lasts.begin() + share.part,
                                                    [&](Index last) { return last <= types[0]; });
  if (!follows || !std::ranges::is_sorted(types))
    detail::fail(
        name, "a checkpoint keeps the bodies' order only if their types ascend; sort them by type");
}

}  // namespace

void write_checkpoint(std::filesystem::path const& path, Checkpoint const& checkpoint,
                      Share const& share) {
  require_ascending_types(path.string(), checkpoint.info.types, share);
  write_gadget(path, checkpoint.bodies,
               {checkpoint.run.time_at(checkpoint.run.steps_before), checkpoint.single_precision,
                checkpoint.info},
               share, [&](Hdf5File const& file) { add_run(file, checkpoint); });
}

Checkpoint read_checkpoint(std::filesystem::path const& path, Share const& share) {
  using particles::Integrator;
  using particles::Method;
  Hdf5File const file(path, Hdf5File::to_read);
  if (!file.has(group)) file.fail("it has no group /Korral, so it is not a checkpoint");
  auto const real = [&](char const* name) { return file.attribute(group, name, 1)[0]; };
  auto const whole = [&](char const* name, auto most) {
    double const value = real(name);
    if (!(value >= 0 && value <= static_cast<double>(most)))
      file.fail("its ", name, " is ", value, ", which no run has");
    return static_cast<decltype(most)>(static_cast<Index>(value));
  };
  if (double const version = real("FormatVersion");
      version != std::clamp<double>(std::floor(version), 1, format_version)) {
    file.fail("its format version is ", real("FormatVersion"),
              ", but this Korral reads only up to ", format_version);
  }
  constexpr Index most_steps = Index{1} << 61;
  BodiesFile state =
      within_memory(path, [&] { return read_snapshot(path, open_gadget_hdf5, share); });
  Checkpoint checkpoint{
      std::move(state.bodies),
      {.dt = real("TimeStep"),
       .steps = whole("StepsLeft", most_steps),
       .integrator = whole("Integrator", Integrator::hermite4),
       .forces = {real("Softening"), real("G"), whole("Method", Method::fmm), real("Theta")},
       .eta = real("Eta"),
       .steps_before = whole("StepsTaken", most_steps),
       .start_time = real("StartTime")},
      whole("SinglePrecision", true),
      {},
      std::move(state.info)};
  if (checkpoint.run.forces.method == Method::fmm)
    checkpoint.run.forces.tolerance = real("Tolerance");
  if (file.has_attribute(group, "Box"))
    std::ranges::copy(file.attribute(group, "Box", 3), checkpoint.run.forces.box);
  checkpoint.run.block_steps = file.has_attribute(group, "BlockSteps") && whole("BlockSteps", true);
  file.append_dataset("/Korral/History", {}, 1, checkpoint.history);
  return checkpoint;
}

}  // namespace korral::io
