"""The report's page, and its summary chart."""
from collections.abc import Sequence
from xml.etree.ElementTree import Element, tostring

from .charts import Bar, add, bar_chart, scaling_chart
from .jobs import JOBS, LIMITS
from .outside import OutsideFigure
from .results import Machine, portability

STYLE = """
body { font: 15px/1.45 sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 }
td, th { border-bottom: 1px solid #ddd; padding: 0.2em 0.7em; text-align: left }
svg { display: block; max-width: 100%; margin: 1em 0 }
"""
PEER_NAMES = {"arborx": "ArborX", "arborx_dense_boxes": "ArborX, dense boxes",
              "cuda_cell_list": "CUDA cell list", "nanoflann_sorted": "nanoflann, sorted queries",
              "cooperative": "CUDA, one cooperative kernel", "cub": "CUB",
              "cub_indices": "CUB on indices", "cub_packed": "CUB on packed keys",
              "cub_points": "CUB on points", "cuda": "tiled CUDA", "cusparse_alg1": "cuSPARSE 1",
              "cusparse_alg2": "cuSPARSE 2", "direction": "direction-optimising BFS",
              "kokkos": "stock Kokkos", "launches": "a launch per index", "memcpy": "cudaMemcpy",
              "pcl": "PCL, one thread", "per_edge": "CUDA, thread per edge", "plain": "plain loop",
              "serial": "serial loop", "simd": "SIMD loop", "spmv": "Kokkos Kernels", "tbb": "TBB",
              "one_block": "CUDA, one block", "other_targets": "Korral at other targets",
              "standard": "the standard library, one thread",
              "thrust": "Thrust", "vqsort": "VQSort, one thread"}
# These peers are other code in the jobs whose titles start so.
PEER_NAMES_IN_JOBS: dict[str, tuple[tuple[str, ...], str]] = {
    "cuda": (("Lennard",), "CUDA, thread per atom"),
    "plain": (("BFS",), "serial queue"),
    "standard": (("scan by", "reduce_by", "merge_by"), "serial loop")}
# Runs differ by a few per cent, so only a ratio below this counts as a loss.
LOSS = 0.95


def peer_name(peer: str, title: str) -> str:
    starts, name = PEER_NAMES_IN_JOBS.get(peer, ((), ""))
    return name if title.startswith(starts) else PEER_NAMES.get(peer, peer)


def digits(value: float, count: int) -> str:
    return f"{float(f'{value:.{count}g}'):,.10g}"


def times(ratio: float) -> str:
    return digits(ratio, 3 if ratio >= 1 else 2) + "×"


def percent(share: float | None) -> str:
    return "" if share is None else digits(100 * share, 2) + "%"


def milliseconds(seconds: float) -> str:
    return digits(1000 * seconds, 3) + " ms"


def add_table(parent: Element, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = add(parent, "table")
    for tag, cells in [("th", header), *(("td", row) for row in rows)]:
        line = add(table, "tr")
        for cell in cells:
            add(line, tag, cell)


def titles_of(machines: list[Machine]) -> list[str]:
    return list(dict.fromkeys(title for machine in machines
                              for title in [*machine.jobs, *machine.outside]))


def peer_chart(machines: list[Machine], titles: list[str], fastest_only: bool) -> Element:
    def bars(k: int, title: str) -> list[Bar]:
        return [Bar(k, ratio, f"{times(ratio)} {peer_name(peer, title)}")
                for ratio, peer in machines[k].ratios(title)[:1 if fastest_only else None]]

    return bar_chart(f"Korral's speed over {'the fastest' if fastest_only else 'each'} peer's",
                     [machine.name for machine in machines],
                     {title: [bar for k in range(len(machines)) for bar in bars(k, title)]
                      for title in titles}, times, from_one=True)


def summary_chart(machines: list[Machine]) -> Element:
    """The main jobs, and then every other job that Korral loses on some machine."""
    main = [job.title for job in JOBS if job.is_core or job.in_summary]
    lost = [title for title in titles_of(machines) if title not in main
            and any(ratio < LOSS for machine in machines for ratio, _ in machine.ratios(title))]
    return peer_chart(machines, main + lost, fastest_only=True)


def add_outside_table(body: Element, figures: list[OutsideFigure]) -> None:
    add(body, "p", "These peers were timed beside Korral in runs of their own.")
    add_table(body, ["machine", "job", "size", "peer", "its time", "Korral's", "method"],
              [[figure.machine, figure.job, figure.size, figure.peer,
                milliseconds(figure.peer_ms / 1000), milliseconds(figure.korral_ms / 1000),
                figure.method] for figure in figures])


def add_shares(body: Element, machines: list[Machine]) -> None:
    add(body, "h2", "Against the machine's limits")
    add(body, "p", "For forces, the limit is the measured rate of fused multiply-adds. For the "
                   "rest it is the measured copy bandwidth, as if each input were read once and "
                   "each output written once. A sort or a search can't reach that bound.")
    groups = {title: [Bar(k, share, percent(share)) for k, machine in enumerate(machines)
                      if (share := machine.share(title)) is not None]
              for title in titles_of(machines)}
    body.append(bar_chart("Share of the measured limit", [machine.name for machine in machines],
                          groups, percent, from_one=False))


def add_portability(body: Element, machines: list[Machine]) -> None:
    add(body, "h2", "Performance portability")
    add(body, "p", "Pennycook's figure is the harmonic mean, over the machines, of an efficiency "
                   "of at most 100%: the share of the limit, or the speed over the fastest peer's. "
                   "It is left out where a machine has no such efficiency.")
    add_table(body, ["job", "by the limits", "by the peers"],
              [[title, percent(portability([machine.share(title) for machine in machines])),
                percent(portability([machine.ratio(title) for machine in machines]))]
               for title in titles_of(machines)])


def add_machine(body: Element, machine: Machine) -> None:
    add(body, "h2", machine.name)
    add_table(body, ["fact", "value"],
              [(key, value) for key, value in machine.facts.items() if "\n" not in value]
              + [(LIMITS[key].title,
                  f"{digits(rate / 1e9, 3)} {'GB/s' if key == 'bytes' else 'Gflop/s'}")
                 for key, rate in machine.limits.items()])
    for key, value in machine.facts.items():
        if "\n" in value:
            details = add(body, "details")
            add(details, "summary", key)
            add(details, "pre", value)
    add_table(body, ["job", "size", "Korral", "share of the limit", "peers"],
              [[title, str(job.size), milliseconds(job.seconds), percent(machine.share(title)),
                "; ".join(f"{peer_name(peer, title)} {milliseconds(time)}"
                          for peer, time in job.peers.items())]
               for title, job in machine.jobs.items()])
    curves = {title: {int(count): job.seconds_by_threads["1"] / time
                      for count, time in job.seconds_by_threads.items()}
              for title, job in machine.jobs.items() if "1" in job.seconds_by_threads}
    if curves:
        body.append(scaling_chart("Speed-up over one thread", curves))


def page(machines: list[Machine], outside: list[OutsideFigure]) -> str:
    html = Element("html", lang="en")
    head = add(html, "head")
    add(head, "meta", charset="utf-8")
    add(head, "title", "Korral's portability report")
    add(head, "style", STYLE)
    body = add(html, "body")
    add(body, "h1", "Korral's portability report")
    add(body, "p", "Each result was checked and then timed, with its data resident and its scratch "
                   "memory warm. A time is the median of the repetitions.")
    add(body, "h2", "Against peers")
    body.append(peer_chart(machines, titles_of(machines), fastest_only=False))
    if outside:
        add_outside_table(body, outside)
    add_shares(body, machines)
    if len(machines) > 1:
        add_portability(body, machines)
    for machine in machines:
        add_machine(body, machine)
    return "<!DOCTYPE html>\n" + tostring(html, encoding="unicode", method="html") + "\n"
