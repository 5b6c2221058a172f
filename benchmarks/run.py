"""Time acp_schema against its rivals, in one interleaved run, and print the results as Markdown."""

import argparse
import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import compress
from pathlib import Path
from statistics import geometric_mean

import growth
import workloads
from chart import draw
from cold_start import cold_start
from contenders import CONTENDERS, Ours, Sdk, agreeing
from timing import Job, apart, race
from workloads import Workload

Times = dict[str, float]
"""Microseconds for one message, by contender."""

PAYLOAD_INTERFACES = ("decode", "encode", "structure", "unstructure")
INTERFACES = ("receive", "receive 64K", "send", "shortcut", *PAYLOAD_INTERFACES, "text_stream", "build")
RIVALS = [contender.name for contender in CONTENDERS[1:]]
PACKAGES = ("acp-schema", "attrs", "cattrs", "orjson", "agent-client-protocol", "pydantic", "msgspec")
MANY_LINES = 50


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (
            f"{cell:,.{2 if cell < 10 else 1}f}" if isinstance(cell, float) else str(cell) for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def ratio_table(title: str, rows: dict[str, Times]) -> None:
    """Our time, and each rival's as a multiple of it. For the floor it is the other way round."""

    def cells(times: Times) -> list[object]:
        ours = times[Ours.name]
        ratios = {name: times[name] / ours for name in RIVALS if name in times}
        if "orjson" in ratios:
            ratios["orjson"] = 1 / ratios["orjson"]
        return [ours, *(ratios.get(name, "") for name in RIVALS)]

    header = ["", "ours, µs", *(f"{name} / ours" for name in RIVALS[:-1]), "ours / orjson"]
    table(title, header, ([name, *cells(times)] for name, times in rows.items()))


def time_together(group: Sequence[Workload], interface: str, rounds: int) -> list[Times]:
    jobs = {
        (index, contender.name): job
        for index, workload in enumerate(group)
        for contender in CONTENDERS
        if (job := contender(workload).job(interface))
    }
    times: list[Times] = [{} for _ in group]
    for (index, name), seconds in race(jobs, rounds).items():
        times[index][name] = seconds * 1e6 / len(group[index].lines)
    return times


def mean_of(rows: Sequence[Times]) -> Times:
    return {name: geometric_mean(times[name] for times in rows) for name in rows[0]}


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}; "
        f"{platform.python_implementation()} {platform.python_version()}; {packages}"
    )


def run_recordings(options: argparse.Namespace) -> None:
    recordings = []
    for found in workloads.recorded(options.traffic) if options.traffic else ():
        verdicts = apart(agreeing, found)
        if not all(verdicts):
            print(
                f"\n{found.name}: {verdicts.count(False)} lines are left out, as some contender changes them."
            )
        found.lines, found.messages = (
            list(compress(part, verdicts)) for part in (found.lines, found.messages)
        )
        recordings += [found] if found.lines else []
    headline = {}
    for interface in options.interfaces if recordings else ():
        timed = [(it, apart(time_together, [it], interface, options.rounds)[0]) for it in recordings]
        if rows := {f"{it.name} ({len(it.lines)} lines)": times for it, times in timed if times}:
            headline[interface] = rows["geometric mean"] = mean_of([times for _, times in timed])
            if long := [times for it, times in timed if len(it.lines) >= MANY_LINES]:
                rows[f"geometric mean, {MANY_LINES} lines or more"] = mean_of(long)
            ratio_table(f"Recordings: {interface}", rows)
    if options.chart:
        options.chart.write_text(draw({name: headline[name] for name in ("receive", "send")}), "utf-8")


def run_synthetic(options: argparse.Namespace) -> None:
    pairs = list(zip(*(workloads.synthetic(number, options.seed) for number in (1, 2)), strict=True))
    for workload in (workload for pair in pairs for workload in pair):
        if not all(apart(agreeing, workload)):
            raise SystemExit(f"the contenders disagree on {workload.name!r} in v{workload.version}")
    slowdowns: dict[str, dict[str, float]] = {pair[0].name: {} for pair in pairs}
    for interface in options.interfaces:
        rows = {}
        for pair in pairs:
            old, new = apart(time_together, pair, interface, options.rounds)
            if old:
                rows |= {f"{pair[0].name}, v1": old, f"{pair[0].name}, v2": new}
                slowdowns[pair[0].name][interface] = new[Ours.name] / old[Ours.name]
        ratio_table(f"Synthetic: {interface}", rows)
    table(
        "Our time in v2 over our time in v1",
        ["", *options.interfaces],
        ([name, *(row.get(it, "") for it in options.interfaces)] for name, row in slowdowns.items()),
    )


def run_malformed(options: argparse.Namespace) -> None:
    def rows() -> Iterable[list[object]]:
        for workload in (*workloads.malformed(1, options.seed), *workloads.malformed(2, options.seed)):
            jobs = {kind: Job(kind(workload).refuser, workload.lines) for kind in (Ours, Sdk)}
            sizes = [max(map(len, job.results())) for job in jobs.values()]
            ours, theirs = race(jobs, options.rounds).values()
            name = f"{workload.name}, v{workload.version}"
            yield [name, ours * 1e6 / len(workload.lines), theirs / ours, *sizes]

    header = ["", "ours, µs", "SDK / ours", "our reply, bytes", "its reply, bytes"]
    table("Malformed input: from the line to its answer", header, rows())


def run_memory(options: argparse.Namespace) -> None:
    def row(workload: Workload) -> list[object]:
        held = (apart(growth.held_by, contender, workload) for contender in CONTENDERS)
        return [workload.name, *(f"{size // len(workload.lines):,}" for size in held)]

    rows = map(row, workloads.synthetic(1, options.seed))
    table("Bytes held by one decoded message", ["", "ours", *RIVALS], rows)


def run_growth(options: argparse.Namespace) -> None:
    rows = (row for name in growth.GROWING for row in apart(growth.tenfold, name, options.rounds))
    table("Ten times the input", ["", "our time", "orjson's time", "our peak memory"], rows)
    table("A long stream", ["messages", "live allocations"], apart(growth.long_stream, 5_000_000))


def run_cold_start(options: argparse.Namespace) -> None:
    times = cold_start(options.rounds)
    rows = ([name, seconds * 1e3, seconds / times["import acp"]] for name, seconds in times.items())
    table("Cold start", ["", "ms", "share of `import acp`"], rows)


PARTS = {
    "recordings": run_recordings,
    "synthetic": run_synthetic,
    "malformed": run_malformed,
    "memory": run_memory,
    "growth": run_growth,
    "cold-start": run_cold_start,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traffic", type=Path, metavar="FOLDER", help="recordings, as *.jsonl files")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1, help="of the synthetic workloads")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the recordings' means to this file")
    options = parser.parse_args()
    if options.traffic and not any(options.traffic.glob("*.jsonl")):
        parser.error(f"no *.jsonl files in {options.traffic}")
    print(machine())
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
