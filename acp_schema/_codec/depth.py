"""Keeps a caller's cycles away from orjson, whose limit on depth misses tuples: it would crash on them."""

from gc import is_tracked
from typing import Any

from acp_schema._codec.json_text import SURELY_SHALLOW, write_exactly

_ARRAYS = (list, tuple)


def is_deep(value: Any, room: int = SURELY_SHALLOW) -> bool:
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, _ARRAYS):
        return False
    for item in value:  # noqa: SIM110 - a loop is twice as fast as `any`
        # What the collector does not track cannot be in a cycle. That rules out scalars and most flat dicts.
        if is_tracked(item) and (not room or is_deep(item, room - 1)):
            return True
    return False


def check_depth(value: Any) -> None:
    """Raise `Fault`, with the path, if plain data contains itself or is too deep to write."""
    if is_deep(value):
        write_exactly(value)
