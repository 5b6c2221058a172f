"""The `session/update` lines of recorded traffic, in the groups that are reported apart."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from contenders import Msgspec, Ours, Sdk, agreeing
from report import Row
from timing import Run, apart, mean_of
from workloads import UPDATE, Author, Workload, workload

CONTENDERS = (Ours, Sdk, Msgspec)
# Profile only on the tuned half, so that the other shows what unseen traffic gets.
HALVES = {
    "held out": ("codex-1", "copilot-1", "kiro-3", "kiro-5"),
    "tuned": ("claude-1", "goose-1", "kiro-2", "kiro-4"),
}


def is_update(line: bytes) -> bool:
    with suppress(ValueError):
        match json.loads(line):
            case {"method": "session/update", "params": dict()}:
                return True
    return False


@cache
def read(folder: Path) -> tuple[list[Workload], list[str]]:
    """The recordings that have any update, and what must be said of them."""
    found, notes = [], []
    for path in sorted(folder.glob("*.jsonl")):
        updates = [line + b"\n" for line in path.read_bytes().splitlines() if is_update(line)]
        lines = updates and apart(agreeing, Workload(path.stem, UPDATE, updates), CONTENDERS)
        if len(lines) < len(updates):
            lost = f"{len(updates) - len(lines)} of the {len(updates)} updates of {path.stem}"
            notes.append(f"Left out, since some contender refuses or changes them: {lost}.")
        found += [Workload(path.stem, UPDATE, lines)] if lines else []
    if (sources := folder / "SOURCES.md").exists():
        pattern = r"(?m)^\| (\S+)\.jsonl \|.*\| (?:parsed|rebuilt) \|"
        if names := re.findall(pattern, sources.read_text("utf-8")):
            notes.append(f"Re-serialised, and not the bytes that were on the wire: {', '.join(names)}.")
    return found, notes


def groups(run: Run, halves_only: bool) -> dict[str, list[Workload]]:
    if run.traffic is None:
        run.note("Without `--traffic`, generated updates stand in for recordings, and have no target.")
        updates = [*Author().chunks(2, 1800), *Author().tool_calls(200)]
        return {"generated": [workload("generated", UPDATE, updates)]}
    found, notes = read(run.traffic)
    if not found:
        raise SystemExit(f"no recording in {run.traffic} has an update of v1")
    chosen = {half: group for half in HALVES if (group := [it for it in found if it.name in HALVES[half]])}
    members = (f" {half.capitalize()}: {', '.join(it.name for it in chosen[half])}." for half in chosen)
    for note in (f"Figures for recordings are geometric means.{''.join(members)}", *notes):
        run.note(note)
    return chosen if chosen and halves_only else chosen | {f"all {len(found)} recordings": found}


def rows(
    run: Run,
    work: str,
    time: Callable[[Workload], Mapping[str, float]],
    targets: Mapping[str, float],
    halves_only: bool = False,
) -> Iterator[Row]:
    """A row for each group. `time` is called once for each recording."""
    times: dict[str, Mapping[str, float]] = {}
    for label, group in groups(run, halves_only).items():
        times |= {it.name: time(it) for it in group if it.name not in times}
        yield Row(
            f"{work}, {label}", mean_of([times[it.name] for it in group]), targets if run.traffic else {}
        )
