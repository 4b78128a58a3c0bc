"""Runs the benchmark programs."""
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .jobs import JOBS, LIMITS, Job
from .results import Machine, ReportError, Result

Row = dict[str, Any]


@dataclass
class Runner:
    programs: Path
    kind: str
    repetitions: int

    def run_suite(self, suite: str, pattern: str, threads: int | None = None) -> Row:
        environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ}
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "out.json"
            command = [str(self.programs / f"korral_bench_{suite}"),
                       f"--benchmark_filter={pattern}", f"--benchmark_out={out}",
                       f"--benchmark_repetitions={self.repetitions}",
                       f"--benchmark_min_time={0.001 if self.kind == 'quick' else 0.1}"]
            if threads is not None:
                command.append(f"--kokkos-num-threads={threads}")
            done = subprocess.run(command, env=environment, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True, errors="replace")
            if done.returncode != 0:
                raise ReportError(f"{command[0]} ended with status {done.returncode}:\n"
                                  + done.stdout)
            results: Row = json.loads(out.read_bytes())
        return results

    def run(self, jobs: list[Job], threads: int | None = None) -> dict[Job, dict[str, Row]]:
        """Each implementation's run of median time. With `threads`, only Korral's."""
        runs = defaultdict(list)
        for suite in dict.fromkeys(job.suite for job in jobs):
            print(f"Running {suite}" + (f" on {threads} of the threads" if threads else ""),
                  file=sys.stderr)
            pattern = "|".join(
                f"^{job.name}/{job.ours if threads else job.cases}/{job.size(self.kind)}/"
                for job in jobs if job.suite == suite)
            for row in self.run_suite(suite, pattern, threads)["benchmarks"]:
                if row["run_type"] == "iteration":
                    runs[tuple(row["name"].split("/")[:3])].append(row)
        return {job: {implementation: median_run(rows)
                      for (name, implementation, size), rows in runs.items()
                      if (name, size) == (job.name, job.size(self.kind))} for job in jobs}


def seconds(row: Row) -> float:
    return float(row["real_time"]) / 1000


def median_run(rows: list[Row]) -> Row:
    return {**rows[0], "real_time": statistics.median(row["real_time"] for row in rows)}


def describe(context: Row) -> dict[str, str]:
    version = int(context["kokkos"])
    caches = ", ".join(f"L{cache['level']} {cache['size'] // 1024} KiB"
                       for cache in context["caches"] if cache["type"] != "Instruction")
    return {**{key: context[key] for key in ("date", "commit", "device", "backend", "threads")},
            "host": f"{context['num_cpus']} CPUs at {context['mhz_per_cpu']} MHz; {caches}; "
                    f"{platform.system()} {platform.machine()}",
            "compiler": context["compiler"],
            "Kokkos": f"{version // 10000}.{version // 100 % 100}.{version % 100}",
            "Kokkos configuration": context["kokkos_configuration"]}


def measure(programs: Path, name: str | None, quick: bool, repetitions: int) -> Iterator[Machine]:
    """Gives the results after each program, so that a run which is cut short leaves them."""
    probe = Runner(programs, "quick", 1).run_suite("machine", "^copy/loop/4096/")
    facts = describe(probe["context"])
    on_gpu = facts["backend"] in ("Cuda", "HIP", "SYCL")
    threads = int(facts["threads"])
    runner = Runner(programs, "quick" if quick else "gpu" if on_gpu else "cpu", repetitions)
    facts["repetitions"] = f"{repetitions}" + (", of the smallest cases" if quick else "")

    peaks = runner.run(list(LIMITS.values()))
    limits = {key: max(row[key] / seconds(row) for row in peaks[job].values())
              for key, job in LIMITS.items()}
    default_name = facts["device"] if on_gpu else f"{facts['backend']} on {threads}"
    results = {}
    for suite in dict.fromkeys(job.suite for job in JOBS):
        for job, rows in runner.run([job for job in JOBS if job.suite == suite]).items():
            ours = rows.pop(job.ours)
            results[job.title] = Result(job.size(runner.kind), seconds(ours),
                                        {peer: seconds(row) for peer, row in rows.items()},
                                        {key: ours[key] for key in LIMITS if key in ours})
        machine = Machine(name or default_name, facts, limits,
                          {job.title: results[job.title] for job in JOBS if job.title in results})
        yield machine

    core_jobs = [job for job in JOBS if job.is_core]
    for k in reversed(range(0 if on_gpu else (threads - 1).bit_length())):
        for job, rows in runner.run(core_jobs, 2**k).items():
            result = results[job.title]
            result.seconds_by_threads |= {str(threads): result.seconds,
                                          str(2**k): seconds(rows[job.ours])}
        yield machine
