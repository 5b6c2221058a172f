"""Reports what leniency did.

A hook does not know where in the message it is. It notes the container and the key, and the
paths are found afterwards, in one walk, only if somebody is listening.
"""

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias

import attrs

from acp_schema._codec.json_text import MAX_DEPTH
from acp_schema._faults import Fault, render_path

Action: TypeAlias = Literal["defaulted", "skipped"]


@attrs.frozen
class Recovery:
    """A malformed value that was tolerated: a field fell back to its default, or an item was skipped."""

    action: Action
    path: str
    """Where the lost value stood, in wire names."""
    reason: str
    """What was wrong with it, led by a relative path if the fault lay deeper."""

    def __str__(self) -> str:
        return f"{self.path}: {self.action}: {self.reason}"


Listener: TypeAlias = Callable[[Recovery], object]


class Journal(list[Any]):
    """The notes of a decoding that has a listener. Recoveries are not written to a plain list."""

    __slots__ = ()


class _Loss:
    """A note that orjson refuses to write, which is how it gets attention."""

    def __init__(self, container: object, step: str | int, reason: str) -> None:
        self.place = (id(container), step)
        self.container = container  # Alive, so that its id stays its own.
        self.reason = reason


def recover(notes: list[Any], container: object, step: str | int, fault: Fault) -> None:
    if type(notes) is Journal:
        inner = render_path("", fault.steps).removeprefix(".")
        notes.append(_Loss(container, step, f"{inner}: {fault.reason}" if inner else fault.reason))


def recoveries(notes: list[Any], plain: Any, root: str) -> Iterator[Recovery]:
    reasons = {note.place: note.reason for note in notes if type(note) is _Loss}

    def search(container: Any, steps: tuple[str | int, ...]) -> Iterator[Recovery]:
        is_object = isinstance(container, dict)
        for step, item in container.items() if is_object else enumerate(container):
            if reason := reasons.get((id(container), step)):
                action: Action = "defaulted" if is_object else "skipped"
                yield Recovery(action, render_path(root, (*steps, step)), reason)
            elif isinstance(item, dict | list) and len(steps) < MAX_DEPTH:
                yield from search(item, (*steps, step))

    return search(plain, ()) if reasons else iter(())
