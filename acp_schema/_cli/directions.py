"""What a log's prefixes and keys say of the way that a message went.

`client -> agent` names the sender. `out` does not, since either side may have kept the log.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from acp_schema._json.positions import string_in

OTHER_SIDE = {"agent": "client", "client": "agent"}

_SIDES = {"client": "client", "editor": "client", "c": "client", "agent": "agent", "a": "agent"}
_SIDE = f"({'|'.join(_SIDES)})"
_RIGHT, _LEFT = "[-=]*>+|\u2192", "<+[-=]*|\u2190"
_ROUTE = re.compile(rf"(?<![a-z]){_SIDE}[ _-]?(?:to|2|{_RIGHT}|({_LEFT}))[ _-]?{_SIDE}(?![a-z])")
_WAY = re.compile(
    r"(?<![a-z])(?:(?:std)?(?:in|out)|(?:in|out)bound|incoming|outgoing|sen[dt]|sending|recv|received?|[rt]x"
    rf"|read|write)(?![a-z])|{_RIGHT}|{_LEFT}"
)
_TIME = re.compile(r"\d:\d\d|\d{4}-\d\d-\d\d|^\W*\d")
_DIRECTION_KEYS = frozenset(("dir", "direction", "stream", "channel", "type", "kind", "event"))
_LONGEST_VALUE = 40


class Direction(NamedTuple):
    was_sent: bool = False
    """Whether the record is said to hold what went from one side to the other."""
    sender: str | None = None
    is_stderr: bool = False


UNKNOWN = Direction()


def of_prefix(prefix: bytes) -> Direction | None:
    """`None` unless the prefix has a time or a direction, as a logger's does and stray output does not."""
    text = prefix.decode("utf-8", "replace").lower()
    if "stderr" in text:
        return Direction(is_stderr=True)
    if route := _ROUTE.search(text):
        return _of_route(route)
    if _WAY.search(text):
        return Direction(True)
    return UNKNOWN if _TIME.search(text) or text.strip("[]():| \t") in _SIDES else None


def of_wrapper(members: Mapping[str, tuple[int, bytes]]) -> Direction:
    said = [_of_member(key, value) for key, (_, value) in members.items() if len(value) <= _LONGEST_VALUE]
    senders = {direction.sender for direction in said if direction.sender}
    return Direction(
        any(direction.was_sent for direction in said),
        senders.pop() if len(senders) == 1 else None,
        any(direction.is_stderr for direction in said),
    )


def _of_member(key: str, value: bytes) -> Direction:
    if key in ("from", "sender", "to"):
        side = _SIDES.get((string_in(value) or "").lower())
        return Direction(True, OTHER_SIDE[side] if key == "to" else side) if side else UNKNOWN
    return _of_label(value) if key in _DIRECTION_KEYS else UNKNOWN


@lru_cache(maxsize=64)
def _of_label(value: bytes) -> Direction:
    label = (string_in(value) or "").lower()
    if route := _ROUTE.fullmatch(label):
        return _of_route(route)
    return Direction(bool(_WAY.fullmatch(label)), is_stderr=label == "stderr")


def _of_route(route: re.Match[str]) -> Direction:
    left, points_left, right = route.groups()
    if _SIDES[left] == _SIDES[right]:
        return Direction(True)
    return Direction(True, _SIDES[right if points_left else left])
