// The jobs. Each loads its input, runs, checks the result if asked to, and writes it. Kokkos must
// be initialised.
#pragma once

#include <korral/io/tables.hpp>

#include "common/request.hpp"
#include "common/summary.hpp"

namespace korral::driver {

/// A job saved its work and stopped, because a signal asked it to.
class Terminated : public std::runtime_error {
 public:
  Terminated(std::string const& message, int received) : runtime_error(message), signal(received) {}

  int signal;
};

Summary run_job(Request const& request);

void describe_machine(Summary& summary);
void run_bfs(Request const& request, Summary& summary);
void run_degree_sum(Request const& request, Summary& summary);
void run_components(Request const& request, Summary& summary);
void run_sssp(Request const& request, Summary& summary);
void run_pagerank(Request const& request, Summary& summary);
void run_triangles(Request const& request, Summary& summary);
void run_cores(Request const& request, Summary& summary);
void run_betweenness(Request const& request, Summary& summary);
void run_clustering_coefficients(Request const& request, Summary& summary);
void run_communities(Request const& request, Summary& summary);
void run_convert_graph(Request const& request, Summary& summary);
void run_convert_cloud(Request const& request, Summary& summary);
void run_forces(Request const& request, Summary& summary);
void run_nbody(Request const& request, Summary& summary);
void run_decimate(Request const& request, Summary& summary);
void run_spatial(Request const& request, Summary& summary);

/// If the request asks for it, calls `check`, which throws if the result is wrong.
void verify(Request const& request, Summary& summary, std::function<void()> const& check);

/// If the request names an output, writes the columns to it.
void write_result(Request const& request, Summary& summary, Index rows,
                  std::vector<io::Column> const& columns);

/// Throws if the machine has less memory than a rank's share of `bytes`. The system would grant it,
/// and later kill the program for using it.
void require_host_memory(Request const& request, double bytes);

/// The columns of an array that holds `names.size()` values for each row.
template <class T>
std::vector<io::Column> columns_of(std::vector<std::string> const& names,
                                   std::vector<T> const& rows) {
  std::vector<io::Column> columns;
  columns.reserve(names.size());
  for (auto const& name : names) {
    columns.push_back({name, rows.empty() ? nullptr : &rows[columns.size()], std::ssize(names)});
  }
  return columns;
}

}  // namespace korral::driver
