"""One machine's results, their JSON, and the figures that follow from them."""
import dataclasses
import json
import math
import statistics
from dataclasses import dataclass, field
from pathlib import Path

from .jobs import LIMITS

FORMAT_VERSION = 1


class ReportError(Exception):
    """Its message names the cause."""


@dataclass
class Result:
    size: str
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)  # Their seconds.
    work: dict[str, float] = field(default_factory=dict)  # By a key of LIMITS.
    seconds_by_threads: dict[str, float] = field(default_factory=dict)


@dataclass
class Machine:
    name: str
    facts: dict[str, str]
    limits: dict[str, float]  # Work in a second.
    jobs: dict[str, Result]
    # Korral's speed over outside peers', by job and peer. It isn't stored.
    outside: dict[str, dict[str, float]] = field(default_factory=dict)

    def share(self, title: str) -> float | None:
        job = self.jobs.get(title)
        if job is None or not job.work:
            return None
        return max(work / job.seconds / self.limits[key] for key, work in job.work.items())

    def ratios(self, title: str) -> list[tuple[float, str]]:
        """How many times faster Korral is than each peer, from the fastest peer on."""
        job = self.jobs.get(title)
        own = [(time / job.seconds, peer) for peer, time in job.peers.items()] if job else []
        return sorted(own + [(ratio, peer) for peer, ratio in self.outside.get(title, {}).items()])

    def ratio(self, title: str) -> float | None:
        return min((ratio for ratio, _ in self.ratios(title)), default=None)

    def to_json(self) -> str:
        stored = {key: value for key, value in dataclasses.asdict(self).items() if key != "outside"}
        return json.dumps({"format": FORMAT_VERSION, **stored}, indent=1) + "\n"


def read_machine(path: Path) -> Machine:
    def positive(values: dict[str, float]) -> None:
        for key, value in values.items():
            if not 0 < value < math.inf:
                raise ValueError(f"{key!r} is {value}, but must be positive")

    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT_VERSION:
            raise ValueError(f"its format is {stored['format']!r}, not {FORMAT_VERSION}")
        machine = Machine(str(stored["name"]), {k: str(v) for k, v in stored["facts"].items()},
                          {key: stored["limits"][key] for key in LIMITS},
                          {title: Result(**job) for title, job in stored["jobs"].items()})
        positive(machine.limits)
        for title, job in machine.jobs.items():
            threads = {count: float(int(count)) for count in job.seconds_by_threads}
            for values in ({title: job.seconds}, job.peers, job.work, job.seconds_by_threads,
                           threads):
                positive(values)
            machine.share(title)
        return machine
    except KeyError as error:
        raise ReportError(f"{path}: it is not a report's JSON: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise ReportError(f"{path}: it is not a report's JSON: {error}") from error


def portability(efficiencies: list[float | None]) -> float | None:
    """The harmonic mean, or nothing if a machine has no figure.

    Pennycook, Sewall and Lee, "A metric for performance portability", 2016.
    """
    known = [min(value, 1) for value in efficiencies if value is not None]
    return statistics.harmonic_mean(known) if len(known) == len(efficiencies) else None
