#include "common/jobs.hpp"

#include <cmath>
#include <fstream>

#include <unistd.h>

#include "command_line.hpp"
#include "common/launch.hpp"
#include "common/run_files.hpp"
#include "common/text.hpp"

namespace korral::driver {

namespace {

/// Not from getrusage, whose figure starts at that of the program which launched this one.
Index peak_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  Index kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

}  // namespace

Summary run_job(Request const& request) {
  struct Entry {
    char const* name;
    void (*run)(Request const&, Summary&);
    bool is_distributed = true;
  };
  auto const entry = [&]() -> Entry {
    switch (request.job) {
      case Job::bfs:
        return {"bfs", run_bfs};
      case Job::degree_sum:
        return {"degree-sum", run_degree_sum};
      case Job::components:
        return {"components", run_components, !request.graph.strong};
      case Job::sssp:
        return {"sssp", run_sssp, !request.graph.parents};
      case Job::pagerank:
        return {"pagerank", run_pagerank, !request.graph.weighted};
      case Job::triangles:
        return {"triangles", run_triangles, false};
      case Job::cores:
        return {"cores", run_cores, false};
      case Job::betweenness:
        return {"betweenness", run_betweenness, false};
      case Job::clustering_coefficients:
        return {"lcc", run_clustering_coefficients, false};
      case Job::communities:
        return {"communities", run_communities, false};
      case Job::convert_graph:
        return {"convert", run_convert_graph, false};
      case Job::convert_cloud:
        return {"convert", run_convert_cloud};
      case Job::forces:
        return {"forces", run_forces};
      case Job::nbody:
        return {"nbody", run_nbody};
      case Job::decimate:
        return {"decimate", run_decimate};
      case Job::neighbors:
        return {"neighbors", run_spatial, false};
      case Job::cluster:
        return {"cluster", run_spatial, request.spatial.min_points == 1};
      case Job::normals:
        return {"normals", run_spatial, false};
      case Job::outliers:
        return {"outliers", run_spatial, false};
      case Job::info:
        break;
    }
    return {"info", nullptr};
  }();
  Summary summary;
  summary.add_notes(request.notes);
  if (entry.run != nullptr) {
    summary.add("job", entry.name);
    summary.add("input", request.input.empty() ? request.particles.resume : request.input);
    if (!request.more_tiles.empty()) summary.add("tiles", 1 + std::ssize(request.more_tiles));
    if (replaces_input(request))
      summary.add_notes({"the result replaces the input, as -o names it"});
    if (!entry.is_distributed && request.share.parts > 1) {
      throw UsageError(concat(entry.name, request.job == Job::convert_graph ? " of a graph" : "",
                              request.graph.weighted ? " --weighted" : "",
                              request.graph.strong ? " --strong" : "",
                              request.graph.parents ? " --parents" : "",
                              request.job == Job::cluster ? " --min-points" : "",
                              " has no distributed form; run it on one rank"));
    }
    Request own = request;
    if (!entry.is_distributed) own.ranks = nullptr;
    meter_traffic(own, summary);
    entry.run(own, summary);
    summary.add("peak_memory_bytes", std::ranges::max(request.share.gather(peak_memory())));
  }
  describe_machine(summary);
  return summary;
}

void verify(Request const& request, Summary& summary, std::function<void()> const& check) {
  if (!request.verify) return;
  summary.timed("verify", check);
  summary.add("verified", true);
}

void write_result(Request const& request, Summary& summary, Index rows,
                  std::vector<io::Column> const& columns) {
  auto const format = io::table_format(request.output);
  if (!format) return;
  summary.timed("write", [&] {
    io::OutputFile file(request.output, request.share);
    io::write_table(file, *format, rows, columns);
    file.commit();
  });
}

void require_host_memory(Request const& request, double bytes) {
  bytes /= static_cast<double>(request.share.parts);
  double const installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGE_SIZE));
  if (bytes > installed) {
    fail(request.input, "it needs about ", std::ceil(bytes / 1e9),
         " GB of memory, but the machine has ", std::floor(installed / 1e9), " GB");
  }
}

}  // namespace korral::driver
