"""What the rows share: the settings of a run, and its statistics."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any


@dataclass
class Run:
    """What every row may ask of the run."""

    folder: Path
    """For temporary files."""
    traffic: Path | None
    is_quick: bool
    notes: list[str] = field(default_factory=list)
    """What must be said beneath the table."""

    def rounds(self, full: int) -> int:
        return max(1, full // 5) if self.is_quick else full

    def size(self, full: int) -> int:
        return max(1, full // 10) if self.is_quick else full

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call in a new process. On a used heap inputs lie scattered, and a job can take thrice as long."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def medians(samples: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: median(times) for name, times in samples.items()}


def mean_of(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The geometric mean, so that each recording weighs the same and ratios carry over."""
    return {name: geometric_mean(row[name] for row in rows) for name in rows[0]}
