"""python3 -m benchmarks.report: measures this machine, and draws it beside any others."""
import argparse
import sys
import tempfile
from pathlib import Path
from xml.etree.ElementTree import tostring

from .measure import measure
from .outside import add_outside, read_outside
from .page import page, summary_chart
from .results import ReportError, read_machine


def write_whole(path: Path, text: str) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        temporary = Path(folder) / path.name
        temporary.write_text(text, encoding="utf-8", errors="replace")
        temporary.replace(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.report", allow_abbrev=False,
                                     description="Writes results.json, index.html and summary.svg.")
    parser.add_argument("others", nargs="*", type=Path, metavar="JSON",
                        help="the results.json of earlier runs, to compare")
    parser.add_argument("--programs", type=Path, metavar="FOLDER",
                        help="measure this machine with the korral_bench_* programs there")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--outside", type=Path, action="append", default=[], metavar="JSON",
                        help="times of other programs, each taken beside Korral's")
    parser.add_argument("--name", help="what the charts call this machine")
    parser.add_argument("--repetitions", type=int, default=3, metavar="N", help="(default 3)")
    parser.add_argument("--quick", action="store_true",
                        help="run the smallest cases, to try the command")
    arguments = parser.parse_args()
    if arguments.programs is None and not arguments.others:
        parser.error("give --programs, or some results.json, or both")
    if arguments.repetitions < 1:
        parser.error("--repetitions must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        machines = [read_machine(path) for path in arguments.others]
        outside = [figure for path in arguments.outside for figure in read_outside(path)]
        # Finds out now, not after a long run, that the report can't be written.
        arguments.output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=arguments.output).close()
        if arguments.programs is not None:
            for machine in measure(arguments.programs.resolve(), arguments.name, arguments.quick,
                                   arguments.repetitions):
                write_whole(arguments.output / "results.json", machine.to_json())
            machines.append(machine)
        add_outside(outside, machines)
        write_whole(arguments.output / "index.html", page(machines, outside))
        write_whole(arguments.output / "summary.svg",
                    tostring(summary_chart(machines), encoding="unicode") + "\n")
    except (ReportError, OSError) as error:
        sys.exit(f"report: {error}")
    print(arguments.output / "index.html")


main()
