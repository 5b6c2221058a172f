"""What counts as plain JSON data, and the limits that hold in both directions."""

from enum import Enum
from math import isfinite
from typing import Any
from uuid import UUID

from acp_schema._errors import Code
from acp_schema._faults import Fault, mismatch

MAX_DEPTH = 254
MAX_DIGITS = 4300
"""Python's own default. Converting longer integers takes quadratic time."""

_FIRST_TOO_LONG = 10**MAX_DIGITS


class PastLimit(Fault):
    """The text may well be JSON, but exceeds a stated limit."""

    code = Code.PARSE_ERROR


class _TooDeep(PastLimit):
    pass


def too_deep() -> PastLimit:
    return _TooDeep(f"nested deeper than the limit of {MAX_DEPTH} levels")


def too_many_digits() -> PastLimit:
    return PastLimit(f"an integer has more than the limit of {MAX_DIGITS} digits")


def endless() -> Fault:
    """The fault behind a `RecursionError` in an unstructure hook."""
    return Fault(f"the value contains itself, or is nested deeper than the limit of {MAX_DEPTH} levels")


def plain_form(value: Enum | UUID) -> Any:
    return value.value if isinstance(value, Enum) else str(value)


def check_plain(value: Any, *, for_text: bool) -> None:
    """Raise `Fault`, with the path, at a cycle, a NaN, an infinity or anything past a limit.

    Data that is bound `for_text` must also hold nothing that JSON has no form for.
    """
    try:
        _check(value, MAX_DEPTH, for_text)
    except _TooDeep as fault:
        raise _cycle_along(value, fault.steps) or fault from None


def _check(value: Any, room: int, for_text: bool) -> None:
    if isinstance(value, dict):
        items: Any = value.values()
        for key in value if for_text else ():
            if not isinstance(key, str):
                raise mismatch("only strings as keys", key)
    elif isinstance(value, (list, tuple)):
        items = value
    else:
        return _check_scalar(value, room, for_text)
    if not room:
        raise too_deep()
    try:
        for item in items:
            kind = type(item)
            if not (
                kind is str
                or (kind is int and item.bit_length() < 3 * MAX_DIGITS)
                or item is None
                or (kind is float and isfinite(item))
                or kind is bool
            ):
                _check(item, room - 1, for_text)
    except Fault as fault:
        members = value.items() if isinstance(value, dict) else enumerate(value)
        fault.under(next(step for step, member in members if member is item))
        raise


def _check_scalar(value: Any, room: int, for_text: bool) -> None:
    if isinstance(value, float):
        if not isfinite(value):
            raise mismatch("a finite number", value)
    elif isinstance(value, int):
        if abs(value) >= _FIRST_TOO_LONG:
            raise too_many_digits()
    elif for_text and isinstance(value, (Enum, UUID)):
        _check(plain_form(value), room, for_text)
    elif for_text and not (value is None or isinstance(value, str)):
        raise mismatch("plain JSON", value)


def _cycle_along(value: Any, steps: tuple[str | int, ...]) -> Fault | None:
    seen = set()
    for count, step in enumerate(steps):
        if id(value) in seen:
            return Fault("the value contains itself", *steps[:count])
        seen.add(id(value))
        value = (value.value if isinstance(value, Enum) else value)[step]
    return None
