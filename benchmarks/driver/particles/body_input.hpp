// Generates or reads the bodies that a job runs on, and writes a table with a row for each.
#pragma once

#include <korral/io/bodies.hpp>
#include <korral/io/snapshots.hpp>
#include <korral/io/tables.hpp>

#include "command_line.hpp"
#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

std::vector<std::string> body_generators();
io::BodiesFile generate_bodies(Request const& request, Generated const& generated);

/// Throws a UsageError if an output is one of the files that were read.
io::BodiesFile read_body_file(Request const& request);

/// The state that a job starts from: generated, read or resumed. Describes it in the summary.
io::Checkpoint load_bodies(Request const& request, Summary& summary);

/// Writes a snapshot in the format that its name says.
void write_state(std::string const& path, particles::HostBodies const& bodies, double time,
                 io::Checkpoint const& start, Share const& share);

/// If the request names a table as its output, writes the columns, with any ids that it asks for.
void write_by_body(Request const& request, Summary& summary, io::Checkpoint const& start,
                   std::vector<io::Column> columns);

}  // namespace korral::driver
