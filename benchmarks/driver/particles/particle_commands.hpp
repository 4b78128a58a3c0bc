// The commands for bodies, and their flags.
#pragma once

#include "common/commands.hpp"

namespace korral::driver {

inline void add_pair_flags(CLI::App& command, Request& request) {
  ParticleRequest& wanted = request.particles;
  add_choice<bool>(
      command, "--pair", "A short-range force in place of gravity, or else the input's own",
      {{"none", false}, {"lj", true}}, [&wanted](bool has_pair) { wanted.has_pair = has_pair; });
  add_number(command, "--cutoff", wanted.cutoff, positive(),
             "Pairs interact if they are nearer than this");
  add_number(command, "--sigma", wanted.sigma, positive(),
             "The distance at which a pair's energy is 0 (default 1)");
  add_number(command, "--epsilon", wanted.epsilon, not_negative(),
             "The depth of a pair's well (default 1)");
  add_number(command, "--skin", wanted.skin, not_negative(),
             "How much further the neighbour list reaches; if not given, 0.12 of the cutoff");
  add_box(command, request);
}

inline CLI::App& add_particle_job(CLI::App& app, Request& request, Job job, std::string const& name,
                                  std::string const& help) {
  using particles::Method;
  CLI::App& command =
      add_job(app, request, job, name, help,
              "A text file of bodies, extended XYZ, a snapshot of Gadget, SWIFT or AREPO, "
              "plummer:N, hernquist:N, cold:N, cube:N, collision:N or fcc:CELLS");
  ParticleRequest& wanted = request.particles;
  particles::ForceOptions& forces = wanted.step.forces;
  add_choice<Method>(command, "--method", "How forces are summed",
                     {{"direct", Method::direct}, {"tree", Method::tree}, {"fmm", Method::fmm}},
                     [&forces](Method method) { forces.method = method; });
  add_number(command, "--theta", forces.theta, zero_to_one(),
             "The tree's opening angle (default 0.5)");
  add_number(command, "--tolerance", forces.tolerance,
             Number<double>{"a number from 1e-10 to 0.01",
                            [](double x) { return x >= 1e-10 && x <= 1e-2; }},
             "The FMM's root-mean-square error, relative to the accelerations (default 1e-4)");
  add_choice<bool>(command, "--precision", "The type to compute in",
                   {{"double", false}, {"float", true}},
                   [&wanted](bool single) { wanted.single_precision = single; });
  add_number(command, "--softening", forces.softening, not_negative(),
             "The softening length (default 0)");
  add_text(command, "--softenings", "input|E0,E1,...",
           "Each body's own softening, as Gadget's spline: the input's, or one for each type",
           [&wanted](std::string const& text) {
             wanted.reads_softenings = text == "input";
             if (text != "input")
               wanted.softenings_by_type = not_negative().list(text, "--softenings");
           });
  command.get_option("--softenings")->excludes("--softening");
  command.add_flag("--coulomb,!--no-coulomb", wanted.coulomb,
                   "The force between the input's charges, in place of gravity; it adds to --pair");
  add_number(command, "--G", forces.G, Number<double>{"a finite number"},
             "The gravitational constant (default 1), unless a snapshot states its units");
  add_pair_flags(command, request);
  command.add_flag("--ids", wanted.ids, "Add each body's id and type to a table");
  command.parse_complete_callback([&wanted, &command] {
    for (auto const* const option : command.get_options()) {
      if (option->count() > 0) wanted.given.insert(option->get_name());
    }
    // A resumed run has its own method.
    if (wanted.given.contains("--tolerance") && wanted.step.forces.method != Method::fmm &&
        !wanted.given.contains("--resume"))
      throw UsageError("--tolerance needs --method fmm");
  });
  return command;
}

inline void add_run_files(CLI::App& nbody, ParticleRequest& wanted) {
  auto const add_file = [&](char const* name, std::string& path, char const* help) {
    return nbody.add_option(name, path, help)->type_name("FILE");
  };
  auto* const diagnostics = add_file("--diagnostics", wanted.diagnostics,
                                     "Write energy, momenta and virial ratio as a table, and with "
                                     "--pair the temperature and pressure");
  add_number(nbody, "--diagnostics-every", wanted.diagnostics_every, count_from_one(),
             "Take a row every N steps (default 1); each costs a force evaluation")
      ->needs(diagnostics);
  auto* const snapshots = add_number(nbody, "--snapshot-every", wanted.snapshot_every,
                                     count_from_one(), "Write a snapshot every N steps");
  add_choice<std::string>(
      nbody, "--snapshot-format", "Gadget's HDF5, or extended XYZ",
      {{"hdf5", ".hdf5"}, {"xyz", ".xyz"}},
      [&wanted](std::string const& extension) { wanted.snapshot_extension = extension; });
  nbody.get_option("--snapshot-format")->needs(snapshots);
  add_file("--snapshot-prefix", wanted.snapshot_prefix,
           "They are PREFIX_000.hdf5 and so on (default snapshot)")
      ->type_name("PREFIX")
      ->needs(snapshots);
  add_image(nbody, wanted.image, "Draw the final density as a PNG");
  auto* const checkpoint =
      add_file("--checkpoint", wanted.checkpoint,
               "Save the run at intervals, on SIGTERM or Ctrl-C, and at the end");
  add_number(nbody, "--checkpoint-interval", wanted.checkpoint_interval, not_negative(),
             "The seconds between checkpoints (default 60)")
      ->needs(checkpoint);
  add_file("--resume", wanted.resume,
           "Go on from a checkpoint, which holds the input and the settings");
  nbody.add_flag("--quiet", wanted.quiet, "Show no progress");
}

inline void check_nbody(ParticleRequest const& wanted) {
  for (char const* const needed : {"input", "--dt", "--steps"}) {
    if (wanted.resume.empty() && !wanted.given.contains(needed))
      throw UsageError(std::string(needed) + " is required");
  }
  if (wanted.step.integrator == particles::Integrator::hermite4 &&
      wanted.step.forces.method != particles::Method::direct) {
    throw UsageError("hermite4 needs --method direct");
  }
  if (wanted.step.block_steps && wanted.resume.empty() &&
      wanted.step.integrator != particles::Integrator::hermite4 &&
      wanted.step.integrator != particles::Integrator::leapfrog) {
    throw UsageError("--block-steps needs leapfrog or hermite4");
  }
  if (!wanted.diagnostics.empty()) require_table_name(wanted.diagnostics);
}

inline void add_particle_jobs(CLI::App& app, Request& request) {
  using particles::Integrator;
  particles::StepOptions& step = request.particles.step;
  add_particle_job(app, request, Job::forces, "forces", "Each body's acceleration and potential");
  CLI::App& nbody =
      add_particle_job(app, request, Job::nbody, "nbody",
                       "Move bodies under their own gravity, their charges or a pair force");
  nbody.get_option("input")->required(false);
  add_number(nbody, "--dt", step.dt,
             Number<double>{"a finite number other than 0", [](double x) { return x != 0; }},
             "The time step");
  add_number(nbody, "--steps", step.steps, whole(),
             "The number of steps, counted from the start of the run");
  add_choice<Integrator>(nbody, "--integrator", "How a step is taken",
                         {{"leapfrog", Integrator::leapfrog},
                          {"taylor", Integrator::taylor},
                          {"yoshida4", Integrator::yoshida4},
                          {"hermite4", Integrator::hermite4}},
                         [&step](Integrator integrator) { step.integrator = integrator; });
  add_number(nbody, "--eta", step.eta, zero_to_one(),
             "The accuracy of hermite4 and of block steps (default 0.01); 0 gives fixed steps");
  nbody.add_flag("--block-steps", step.block_steps,
                 "Each body divides --dt by a power of two of its own");
  add_run_files(nbody, request.particles);
  nbody.callback([&request] {
    request.job = Job::nbody;
    check_nbody(request.particles);
  });
}

}  // namespace korral::driver
