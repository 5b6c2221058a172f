"""Reports what leniency did.

A hook does not know where in the message it is. It notes the container and the key, and the
paths are found afterwards, in one walk, only if somebody is listening.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import attrs

from acp_schema._faults import Fault, RelativePath, render_path
from acp_schema._json.limits import MAX_DEPTH

Action: TypeAlias = Literal["defaulted", "skipped"]
Steps: TypeAlias = tuple[str | int, ...]

MOST_RECOVERIES = 100
"""How many are reported for one message."""


@attrs.frozen
class Recovery:
    """Something that was tolerated: a field fell back to its default, or an item was skipped."""

    action: Literal["defaulted", "skipped"]
    path: str
    """Where the lost value stood, in wire names."""
    reason: str
    """What was wrong with it, led by a relative path if the fault lay deeper."""

    def __str__(self) -> str:
        return f"{self.path}: {self.action}: {self.reason}"


Listener: TypeAlias = Callable[[Recovery], object]
"""What `on_recovery` takes."""


class Losses:
    """The losses of one decoding. If there are any, this is the first of its notes."""

    def __init__(self) -> None:
        # Each loss has its container, and its path from there.
        self._kept: list[tuple[object, str | int | None, Recovery]] = []
        self._omitted = 0

    def add(self, container: object, step: str | int, fault: Fault) -> None:
        if self._has_room():
            inner = render_path("", fault.steps).removeprefix(".")
            reason = f"{inner}: {fault.reason}" if inner else fault.reason
            action: Action = "skipped" if isinstance(step, int) else "defaulted"
            self._kept.append((container, step, Recovery(action, render_path("", [step]), reason)))

    def adopt(self, container: object, recoveries: list[Recovery]) -> None:
        """Take over those of a decoding whose root was `container`."""
        for recovery in recoveries:
            if self._has_room():
                self._kept.append((container, None, attrs.evolve(recovery, path=recovery.path[1:])))

    def merge(self, other: "Losses") -> None:
        self._omitted += other._omitted
        for loss in other._kept:
            if self._has_room():
                self._kept.append(loss)

    def recoveries(self, plain: Any, root: str) -> list[Recovery]:
        """In the order of the document. What was lost inside a lost value is left out."""
        by_place: dict[tuple[int, str | int | None], list[Recovery]] = {}
        for container, step, recovery in self._kept:
            by_place.setdefault((id(container), step), []).append(recovery)
        found = [
            attrs.evolve(recovery, path=render_path(root, (*steps, RelativePath(recovery.path))))
            for steps, recoveries in _search(by_place, plain, ())
            for recovery in recoveries
        ]
        if self._omitted and found:
            found[-1] = attrs.evolve(found[-1], reason=f"{found[-1].reason} (and {self._omitted} more)")
        return found

    def _has_room(self) -> bool:
        is_full = len(self._kept) >= MOST_RECOVERIES
        self._omitted += is_full
        return not is_full


def _search(
    by_place: dict[Any, list[Recovery]], container: Any, steps: Steps
) -> Iterator[tuple[Steps, list[Recovery]]]:
    if adopted := by_place.pop((id(container), None), None):
        yield steps, adopted
    if not isinstance(container, (dict, list)) or len(steps) >= MAX_DEPTH:
        return
    for step, item in container.items() if isinstance(container, dict) else enumerate(container):
        if not by_place:
            return
        if lost := by_place.pop((id(container), step), None):
            yield steps, lost
        elif isinstance(item, (dict, list)):
            yield from _search(by_place, item, (*steps, step))


def losses_in(notes: list[Any]) -> Losses:
    if not notes or type(notes[0]) is not Losses:
        notes.insert(0, Losses())
    losses: Losses = notes[0]
    return losses


def recover(notes: list[Any], container: object, step: str | int, fault: Fault) -> None:
    losses_in(notes).add(container, step, fault)


def keep_notes(notes: list[Any], attempt: list[Any]) -> None:
    """Take over the notes of an attempt that has succeeded."""
    if attempt and type(attempt[0]) is Losses:
        losses_in(notes).merge(attempt.pop(0))
    notes += attempt
