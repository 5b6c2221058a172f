"""What a hook calls when a value fails its quick inline test.

Each function raises `Fault`, or returns the plain form of a value that is unusual but right.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from acp_schema._faults import Fault, mismatch
from acp_schema._model.markers import INT64, Length, Range
from acp_schema._model.shapes import Choice, one_of

_LARGEST_DOUBLE = sys.float_info.max


def as_string(value: object) -> str:
    if isinstance(value, str):
        return str.__str__(value)
    raise mismatch("a string", value)


def _out_of_range(value: float, bounds: Range) -> Fault:
    return mismatch(f"an integer from {bounds.low} to {bounds.high}", value)


def as_integer(value: object, bounds: Range) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise mismatch("an integer", value)
    if not bounds.low <= value <= bounds.high:
        raise _out_of_range(value, bounds)
    return int(value)


def read_integer(value: object, bounds: Range) -> int:
    # `1.0` is an integer. orjson rounds those just below the 64-bit range to its very edge.
    if isinstance(value, float) and value.is_integer() and value != INT64.low:
        if not bounds.low <= value <= bounds.high:
            raise _out_of_range(value, bounds)
        value = int(value)
    return as_integer(value, bounds)


def as_number(value: object) -> float:
    if not isinstance(value, int | float) or isinstance(value, bool):
        raise mismatch("a number", value)
    if not -_LARGEST_DOUBLE <= value <= _LARGEST_DOUBLE:
        raise mismatch("a finite number", value)
    return int(value) if isinstance(value, int) else float(value)


def read_number(value: object, notes: list[Any]) -> float:
    notes.append(value)  # It may be a long integer that the parser has rounded.
    return as_number(value)


def as_member(value: object, choice: Choice) -> str:
    if isinstance(value, str) and value in choice.values:
        return as_string(value)
    raise mismatch(one_of(choice.values), value)


def as_array(value: object) -> list[Any]:
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray | memoryview):
        return list(value)
    raise mismatch("an array", value)


def as_object(value: object) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise mismatch("an object", value)


def as_key(key: object) -> str:
    if isinstance(key, str):
        return as_string(key)
    raise mismatch("only strings as keys", key)


def check_length(value: Sequence[Any], length: Length) -> None:
    unit = "character" if isinstance(value, str) else "item"
    if len(value) < length.low:
        raise Fault(f"expected at least {length.low} {unit}, found {len(value)}")
    if length.high is not None and len(value) > length.high:
        raise Fault(f"expected at most {length.high} {unit}s, found {len(value)}")
