"""Looks over free-form JSON from orjson for a rounded integer, or a depth that orjson cannot write."""

from typing import Any

from orjson import JSONEncodeError, dumps

from acp_schema._codec.json_text import SURELY_SHALLOW

_FIRST_ROUNDED = float(2**63)
_WIDE = 8
_PLUS = ord("+")


def is_harmless(values: list[Any]) -> bool:
    """A proof that is quick for many small values, but that fails on some which are fine."""
    try:
        written = dumps(values)
    except JSONEncodeError:
        return False
    # A rounded integer is written as in `1e+19`.
    return _PLUS not in written and (
        len(written) <= 2 * SURELY_SHALLOW or written.count(b"[") + written.count(b"{") <= SURELY_SHALLOW
    )


def is_doubtful(value: Any, depth: int = 0) -> bool:
    """A walk, which is quick for long strings."""
    if type(value) is dict:
        value = value.values()
    elif type(value) is not list:
        return type(value) is float and abs(value) >= _FIRST_ROUNDED
    elif depth < _WIDE <= len(value) and is_harmless(value):  # Only near the top, or this would be quadratic.
        return False
    if depth >= SURELY_SHALLOW:
        return True
    for item in value:
        if type(item) is not str and type(item) is not int and is_doubtful(item, depth + 1):
            return True
    return False
