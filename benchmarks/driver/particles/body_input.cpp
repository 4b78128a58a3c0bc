#include "particles/body_input.hpp"

#include <korral/particles/generators.hpp>

#include "command_line.hpp"
#include "common/jobs.hpp"
#include "common/run_files.hpp"
#include "common/text.hpp"
#include "particles/force_settings.hpp"

namespace korral::driver {
namespace {

io::Checkpoint start_afresh(Request const& request, Summary& summary) {
  io::Checkpoint start{{}, request.particles.step, request.particles.single_precision, {}};
  auto const generated = parse_generated(request.input, body_generators());
  io::BodiesFile file = generated ? generate_bodies(request, *generated) : read_body_file(request);
  if (generated && (request.particles.coulomb || request.particles.reads_softenings))
    fail(request.input, "generated bodies have no ",
         request.particles.coulomb ? "charges" : "softenings", "; give a file");
  require_separate_snapshots(request, start.run, file.files);
  summary.add_notes(file.notes);
  start.bodies = std::move(file.bodies);
  start.run.start_time = file.time;
  start.info = std::move(file.info);
  settle_forces(request, start, summary);
  if (auto& units = start.info.units; units && !start.info.charges) {
    if (request.particles.given.contains("--G")) units->stated_G = start.run.forces.G;
    start.run.forces.G = units->G();
  }
  return start;
}

bool has_same_softenings(Request const& request, io::SnapshotInfo const& saved, bool is_float) {
  if (!saved.softenings) return false;
  auto const& by_type = request.particles.softenings_by_type;
  bool differs = false;
  for (std::size_t i = 0; !by_type.empty() && i < saved.types.size(); ++i) {
    double const given = saved.types[i] < by_type.size() ? by_type[saved.types[i]] : -1;
    differs |= (*saved.softenings)[i] != (is_float ? static_cast<float>(given) : given);
  }
  return !request.share.any(differs);
}

/// Settings may be given again, as by a batch script, but only the number of steps may differ.
io::Checkpoint resume(Request const& request, Summary& summary) {
  ParticleRequest const& wanted = request.particles;
  io::Checkpoint saved = io::read_checkpoint(wanted.resume, request.share);
  particles::StepOptions& run = saved.run;
  auto const& forces = wanted.step.forces;
  auto const pair = saved.info.pair.value_or(particles::LennardJonesOptions{});
  for (auto const& [flag, is_same] :
       {std::pair{"--dt", wanted.step.dt == run.dt},
        {"--integrator", wanted.step.integrator == run.integrator},
        {"--eta", wanted.step.eta == run.eta},
        {"--method", forces.method == run.forces.method},
        {"--theta", forces.theta == run.forces.theta},
        {"--tolerance", forces.tolerance == run.forces.tolerance},
        {"--softening", forces.softening == run.forces.softening},
        {"--G", forces.G == run.forces.G},
        {"--block-steps", run.block_steps},
        {"--coulomb", wanted.coulomb == saved.info.charges.has_value()},
        {"--softenings", has_same_softenings(request, saved.info, saved.single_precision)},
        {"--pair", wanted.has_pair == saved.info.pair.has_value()},
        {"--cutoff", wanted.cutoff == pair.cutoff},
        {"--sigma", wanted.sigma == pair.sigma},
        {"--epsilon", wanted.epsilon == pair.epsilon},
        {"--box", request.box == saved.info.box},
        {"--precision", wanted.single_precision == saved.single_precision}}) {
    if (!is_same && wanted.given.contains(flag)) {
      fail(wanted.resume, "its run has another ", flag,
           "; leave the flag out, or give the file as the input of a new run");
    }
  }
  if (wanted.given.contains("--steps")) {
    run.steps = wanted.step.steps - run.steps_before;
    if (run.steps < 0) {
      fail(wanted.resume, "its run has taken ", run.steps_before, " steps, but --steps is ",
           wanted.step.steps, " and counts from the start");
    }
  }
  require_separate_snapshots(request, run, {});
  summary.add("resumed_at_step", run.steps_before);
  return saved;
}

}  // namespace

std::vector<std::string> body_generators() {
  return {"plummer", "hernquist", "cold", "collision", "cube", "fcc"};
}

io::BodiesFile generate_bodies(Request const& request, Generated const& generated) {
  auto const size = static_cast<double>(generated.size);
  if (generated.name == "fcc") {
    require_host_memory(request, 250 * 4 * size * size * size);
    io::BodiesFile lattice{particles::fcc_lattice(generated.size, request.seed, request.share), {}};
    lattice.info.box.fill(particles::fcc_side(generated.size));
    return lattice;
  }
  require_host_memory(request, 250 * size);
  auto* generate = particles::plummer_sphere;
  if (generated.name == "hernquist") generate = particles::hernquist_sphere;
  if (generated.name == "cold") generate = particles::cold_sphere;
  if (generated.name == "collision") generate = particles::colliding_spheres;
  if (generated.name == "cube") generate = particles::uniform_cube;
  return {generate(generated.size, request.seed, request.share), {}};
}

io::BodiesFile read_body_file(Request const& request) {
  io::ReadBodiesOptions const options{request.particles.coulomb,
                                      request.particles.reads_softenings};
  io::BodiesFile file =
      request.columns.empty()
          ? io::read_bodies(request.input, request.share, options)
          : io::read_body_table(request.input, request.columns, request.share, options);
  require_separate_files(request, file.files);
  return file;
}

io::Checkpoint load_bodies(Request const& request, Summary& summary) {
  io::Checkpoint start = summary.timed("load", [&] {
    return request.particles.resume.empty() ? start_afresh(request, summary)
                                            : resume(request, summary);
  });
  summary.add("bodies", request.share.sum(start.bodies.size()));
  summary.add("precision", start.single_precision ? "float" : "double");
  if (auto const& pair = start.info.pair) {
    summary.add("pair", "lj");
    summary.add("cutoff", pair->cutoff);
    summary.add("sigma", pair->sigma);
    summary.add("epsilon", pair->epsilon);
  }
  describe_box(start.info.box, summary);
  if (!has_long_range(start.info)) return start;
  if (start.info.charges) summary.add("long_range", "coulomb");
  summary.add("G", start.run.forces.G);
  particles::ForceOptions const& forces = start.run.forces;
  bool const is_tree = forces.method == particles::Method::tree;
  bool const is_fmm = forces.method == particles::Method::fmm;
  summary.add("method", is_tree ? "tree" : is_fmm ? "fmm" : "direct");
  if (is_tree) summary.add("theta", forces.theta);
  if (is_fmm) summary.add("tolerance", forces.tolerance);
  return start;
}

void write_state(std::string const& path, particles::HostBodies const& bodies, double time,
                 io::Checkpoint const& start, Share const& share) {
  auto* const write = io::is_snapshot_name(path) ? io::write_snapshot : io::write_extended_xyz;
  write(path, bodies, {time, start.single_precision, start.info}, share);
}

void write_by_body(Request const& request, Summary& summary, io::Checkpoint const& start,
                   std::vector<io::Column> columns) {
  if (!io::table_format(request.output)) return;
  Index const size = start.bodies.size();
  std::vector<std::uint64_t> numbers(size);
  std::iota(numbers.begin(), numbers.end(), request.share.sum_before(size) + 1);
  std::vector<std::uint8_t> const ones(size, 1);
  auto const& ids = start.info.ids.empty() ? numbers : start.info.ids;
  auto const& types = start.info.types.empty() ? ones : start.info.types;
  if (request.particles.ids) {
    columns.insert(columns.end(), {{"id", ids.data()}, {"type", types.data()}});
  } else if (request.share.any(ids != numbers || types != ones)) {
    summary.add_notes(
        {"the table leaves out the ids and types; --ids adds them, and a .hdf5 file keeps them"});
  }
  if (request.job == Job::nbody && (start.info.pair || std::ranges::max(start.info.box) > 0 ||
                                    !start.info.species_names.empty()))
    summary.add_notes(
        {"the table leaves out any box, pair force and species; a .xyz or .hdf5 file keeps them"});
  write_result(request, summary, size, columns);
}

}  // namespace korral::driver
