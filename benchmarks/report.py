"""A row of results, and its line in the Markdown table."""

from collections.abc import Mapping
from typing import NamedTuple

OURS, PYTHON, TYPESCRIPT = "acp_schema", "Python SDK", "TypeScript SDK"
PYDANTIC, MSGSPEC = "pydantic", "msgspec"
HEADER = "| Work | acp_schema | Times as fast as | Target | Met |\n|---|--:|---|---|---|"


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.{1 if number >= 10 else 2}f}"


def duration(seconds: float) -> str:
    return f"{figure(seconds * 1e3)} ms" if seconds >= 1e-3 else f"{figure(seconds * 1e6)} µs"


def line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


class Row(NamedTuple):
    work: str
    seconds: Mapping[str, float]
    """By contender."""
    targets: Mapping[str, float] = {}
    """By rival, how many times as fast we mean to be."""

    def __str__(self) -> str:
        ours = self.seconds[OURS]
        ratios = {name: time / ours for name, time in self.seconds.items() if name != OURS}
        shown = (f"{name} {figure(it)}" for name, it in ratios.items() if name != MSGSPEC or it < 1)
        aims = [(ratio, self.targets[name]) for name, ratio in ratios.items() if name in self.targets]
        targets = "; ".join(str(target) for _, target in aims)
        verdicts = "; ".join(verdict(ratio >= target) for ratio, target in aims)
        return line(self.work, duration(ours), "; ".join(shown), targets, verdicts)
