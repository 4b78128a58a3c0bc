"""Times of programs that the build can't link, such as GAP, each taken beside Korral's."""
import json
import math
from dataclasses import dataclass
from pathlib import Path

from .jobs import JOBS
from .results import Machine, ReportError


@dataclass
class OutsideFigure:
    machine: str
    job: str
    size: str
    peer: str
    peer_ms: float
    korral_ms: float  # From the same run as the peer's, so that the machine's state cancels.
    method: str

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            if not key.endswith("_ms"):
                if not isinstance(value, str):
                    raise ValueError(f"{key} is {value!r}, but must be a string")
            elif type(value) not in (int, float) or not 0 < value < math.inf:
                raise ValueError(f"{key} is {value!r}, but must be a positive number")


def read_outside(path: Path) -> list[OutsideFigure]:
    try:
        return [OutsideFigure(**figure) for figure in json.loads(path.read_bytes())]
    except (ValueError, TypeError) as error:
        raise ReportError(f"{path}: it is not a list of outside figures: {error}") from error


def add_outside(figures: list[OutsideFigure], machines: list[Machine]) -> None:
    """A figure that fits no job is an error, since a slower peer would take its place."""
    for figure in figures:
        where = f"the figure for {figure.peer}"
        named = [machine for machine in machines if machine.name == figure.machine]
        if len(named) != 1:
            raise ReportError(f"{where} is of {figure.machine!r}, which must name one of the "
                              f"machines {[machine.name for machine in machines]}")
        machine = named[0]
        result = machine.jobs.get(figure.job)
        if result is None and figure.job not in [job.title for job in JOBS]:
            raise ReportError(f"{where} is of the job {figure.job!r}, which the report lacks")
        if result is not None and figure.size != result.size:
            raise ReportError(f"{where} is of size {figure.size}, but {machine.name} ran "
                              f"{figure.job} at {result.size}")
        ratios = machine.outside.setdefault(figure.job, {})
        if figure.peer in ratios:
            raise ReportError(f"{where} on {figure.job} and {machine.name} is given twice")
        ratios[figure.peer] = figure.peer_ms / figure.korral_ms
