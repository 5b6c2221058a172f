"""Times contenders in turns, so that a slow spell of the machine falls on all of them alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median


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


def in_turn(names: Iterable[str], rounds: int) -> Iterator[tuple[int, str]]:
    """Each round's number with each name. Round 0 comes on top, to load code, and does not count."""
    names = list(names)
    return ((number, name) for number in range(rounds + 1) for name in names)


def medians(samples: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: median(times) for name, times in samples.items()}


def mean_of(rows: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The geometric mean, so that each recording weighs the same and ratios carry over."""
    return {name: geometric_mean(row[name] for row in rows) for name in rows[0]}
