"""Reports what leniency did.

A hook does not know where in the message it is. It notes the container and the key, and the
paths are found afterwards, in one walk, only if somebody is listening.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import attrs

from acp_schema._faults import Fault, render_path
from acp_schema._json.limits import MAX_DEPTH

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


class Losses:
    """The losses of one decoding. If there are any, this is the first of its notes."""

    def __init__(self) -> None:
        # Each entry keeps its container alive, so that the id stays its own.
        self._entries: dict[tuple[int, str | int], tuple[object, str]] = {}
        self._omitted = 0

    def add(self, container: object, step: str | int, fault: Fault) -> None:
        if len(self._entries) >= MOST_RECOVERIES:
            self._omitted += 1
            return
        inner = render_path("", fault.steps).removeprefix(".")
        self._entries[id(container), step] = container, f"{inner}: {fault.reason}" if inner else fault.reason

    def merge(self, other: "Losses") -> None:
        entries = list((self._entries | other._entries).items())
        self._entries = dict(entries[:MOST_RECOVERIES])
        self._omitted += other._omitted + len(entries) - len(self._entries)

    def recoveries(self, plain: Any, root: str) -> list[Recovery]:
        found = list(self._search(plain, root, ()))
        if self._omitted and found:
            last = found.pop()
            found.append(attrs.evolve(last, reason=f"{last.reason} (and {self._omitted} more)"))
        return found

    def _search(self, container: Any, root: str, steps: tuple[str | int, ...]) -> Iterator[Recovery]:
        is_object = isinstance(container, dict)
        for step, item in container.items() if is_object else enumerate(container):
            if not self._entries:
                return
            if entry := self._entries.pop((id(container), step), None):
                yield Recovery(
                    "defaulted" if is_object else "skipped", render_path(root, (*steps, step)), entry[1]
                )
            elif isinstance(item, (dict, list)) and len(steps) < MAX_DEPTH:
                yield from self._search(item, root, (*steps, step))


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
