#include "common/run_files.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>

#include "command_line.hpp"
#include "common/text.hpp"

namespace korral::driver {
namespace {

using std::filesystem::path;

path place_of(path const& name) {
  std::error_code unknown;  // As for /dev/stdin, when that is a pipe.
  path const place = weakly_canonical(absolute(name), unknown);
  return unknown ? name : place;
}

bool are_one_file(path const& a, path const& b) {
  return !a.empty() && !b.empty() && place_of(a) == place_of(b);
}

/// The vertices of NAME.e are in NAME.v.
path vertex_file_of(path name) {
  if (name.extension() == ".gz") name.replace_extension();
  return name.extension() == ".e" ? name.replace_extension(".v") : path();
}

Paths inputs_of(Request const& request, Paths read) {
  read.insert(read.end(), request.more_tiles.begin(), request.more_tiles.end());
  read.insert(read.end(), {request.input, vertex_file_of(request.input)});
  return read;
}

void refuse(std::string const& flag, path const& file) {
  throw UsageError(flag + " would overwrite '" + file.string() + "'");
}

}  // namespace

bool replaces_input(Request const& request) { return are_one_file(request.output, request.input); }

void require_separate_files(Request const& request, Paths const& read) {
  bool const converts = request.job == Job::convert_graph || request.job == Job::convert_cloud;
  bool const updates_input =
      replaces_input(request) && request.more_tiles.empty() && read.size() <= 1 &&
      (converts || request.job == Job::nbody || request.job == Job::decimate);
  auto outputs = request.outputs();
  if (converts) outputs.emplace_back("-o", vertex_file_of(request.output));
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    Paths others;
    if (output->first != "-o" || !updates_input) others = inputs_of(request, read);
    if (output->first != "--checkpoint") others.emplace_back(request.particles.resume);
    for (auto earlier = outputs.begin(); earlier != output; ++earlier)
      others.emplace_back(earlier->second);
    for (path const& other : others) {
      if (are_one_file(other, output->second)) refuse(output->first, other);
    }
  }
}

std::string snapshot_name(ParticleRequest const& wanted, Index number) {
  return concat(wanted.snapshot_prefix, '_', std::setfill('0'), std::setw(3), number,
                wanted.snapshot_extension);
}

void require_separate_snapshots(Request const& request, particles::StepOptions const& run,
                                Paths const& read) {
  ParticleRequest const& wanted = request.particles;
  Index const every = wanted.snapshot_every;
  if (every == 0) return;
  Paths others = inputs_of(request, read);
  others.emplace_back(wanted.resume);
  for (auto const& output : request.outputs()) others.emplace_back(output.second);
  // There may be too many snapshots to try each. One that clashes has another file's name, or is a
  // link.
  Paths suspects;
  for (path const& other : others) suspects.push_back(other.empty() ? other : place_of(other));
  std::error_code missing;
  for (auto const& entry : std::filesystem::directory_iterator(
           absolute(path(snapshot_name(wanted, 0))).parent_path(), missing)) {
    if (entry.is_symlink()) suspects.push_back(entry.path());
  }
  for (path const& suspect : suspects) {
    std::string const name = suspect.filename().string();
    Index number = -1;
    std::from_chars(name.data() + (name.rfind('_') + 1), name.data() + name.size(), number);
    if (number < (run.steps_before + every - 1) / every ||
        number > (run.steps_before + run.steps) / every)
      continue;
    for (path const& other : others) {
      if (are_one_file(other, snapshot_name(wanted, number)))
        throw UsageError(concat("--snapshot-every would overwrite '", other.string(),
                                "'; give another --snapshot-prefix"));
    }
  }
}

OldCheckpoint::OldCheckpoint(Request const& request) {
  std::string const& name = request.particles.checkpoint;
  if (request.share.part != 0 || !is_regular_file(path(name)) ||
      are_one_file(name, request.particles.resume))
    return;
  path const old = is_symlink(path(name)) ? canonical(path(name)) : path(name);
  std::string const backup = old.string() + ".bak";
  notes_.push_back(concat("kept the old checkpoint as ", backup, "; --resume would go on from it"));
  if (exists(path(backup))) {
    int number = 1;
    while (exists(path(concat(backup, '.', number)))) ++number;
    move(backup, concat(backup, '.', number));
    notes_.push_back(concat("kept the still older ", backup, " as ", backup, '.', number));
  }
  move(old, backup);
}

OldCheckpoint::~OldCheckpoint() {
  std::error_code failure;
  for (auto const& [from, to] : moves_) {
    if (exists(from, failure) || failure) return;
    rename(to, from, failure);
  }
}

void OldCheckpoint::move(path const& from, path const& to) {
  rename(from, to);
  moves_.emplace(moves_.begin(), from, to);
}

}  // namespace korral::driver
