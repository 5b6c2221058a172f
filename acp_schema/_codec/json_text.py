"""JSON text in and out: orjson, and an exact detour for the two things that it cannot carry.

Those are lone surrogates, which JavaScript writes when it cuts an emoji in two, and integers
beyond 64 bits.
"""

import json
import math
import re
from itertools import accumulate
from typing import Any, NoReturn, TypeAlias

import orjson

from acp_schema._errors import Code
from acp_schema._faults import Fault, mismatch, quote
from acp_schema._hooks.checks import as_key

Text: TypeAlias = bytes | bytearray | memoryview | str

MAX_DEPTH = 254
"""The most that orjson writes. Making it the limit lets orjson do the counting."""
SURELY_SHALLOW = MAX_DEPTH * 3 // 4
"""Free-form JSON of this depth fits, whatever typed objects lie above it."""
MAX_DIGITS = 4300
"""Python's own default. Converting longer integers takes quadratic time."""

# Without these, orjson writes dataclasses and dates in forms that nobody asked for.
STRICT = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_DATETIME

_BOM = "\ufeff"
_DIGITS_OF_A_DOUBLE = 308
_ALL_BUT_BRACKETS = r'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++'


class Unreadable(Fault):
    """The text is not JSON."""

    code = Code.PARSE_ERROR


class NotUtf8(Unreadable):
    """The text may be whole, with a bad byte in a string."""


class PastLimit(Unreadable):
    """The text may well be JSON, but exceeds a stated limit."""


def too_deep() -> PastLimit:
    return PastLimit(f"nested deeper than the limit of {MAX_DEPTH} levels")


def endless() -> Fault:
    """The fault behind a `RecursionError` in an unstructure hook."""
    return Fault(f"the value contains itself, or is nested deeper than the limit of {MAX_DEPTH} levels")


def _too_many_digits() -> PastLimit:
    return PastLimit(f"an integer has more than the limit of {MAX_DIGITS} digits")


def read_refused(data: Text, error: json.JSONDecodeError) -> Any:
    """Read what orjson refused with `error`, or raise a `Fault` that says why nobody could."""
    text = _as_text(data)
    may_hold_surrogates = "\\u" in text or (text is data and not text.isascii())
    if may_hold_surrogates or len(text) > _DIGITS_OF_A_DOUBLE or text[:1] == _BOM:
        return read_exactly(text)
    raise _syntax_fault(text, error.pos)


def read_exactly(data: Text) -> Any:
    text = _as_text(data).removeprefix(_BOM)
    # The standard parser recurses, so it must not see deep input. One level is the envelope's.
    if text.count("[") + text.count("{") > MAX_DEPTH + 1:
        steps = (1 if bracket in "[{" else -1 for bracket in re.sub(_ALL_BUT_BRACKETS, "", text))
        if any(depth > MAX_DEPTH + 1 for depth in accumulate(steps)):
            raise too_deep()
    try:
        return _EXACT.decode(text)
    except json.JSONDecodeError as error:
        raise _syntax_fault(text, error.pos) from None
    except ValueError:  # The program has lowered Python's limit on digits.
        raise _too_many_digits() from None


def _as_text(data: Text) -> str:
    try:
        return data if isinstance(data, str) else str(data, "utf-8")
    except UnicodeDecodeError as error:
        found = quote(error.object[error.start : error.end])
        raise NotUtf8(f"invalid UTF-8 at byte {error.start}: found {found}") from None


def _syntax_fault(text: str, position: int) -> Unreadable:
    # The whole of a stray prefix helps to find the program that printed it.
    start = position if text.startswith("{") else 0
    found = text[start : start + 100].rstrip("\r\n")
    return Unreadable(f"invalid JSON at character {start}: found {quote(found) if found else 'the end'}")


def _read_integer(digits: str) -> int:
    if len(digits.removeprefix("-")) > MAX_DIGITS:
        raise _too_many_digits()
    return int(digits)


def _read_double(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise PastLimit(f"the number {quote(digits)} is past the limit of a double")
    return number


def _refuse_constant(name: str) -> NoReturn:
    raise Unreadable(f"invalid JSON: found {name}")


_EXACT = json.JSONDecoder(parse_int=_read_integer, parse_float=_read_double, parse_constant=_refuse_constant)


def trimmed(written: bytes) -> bytes:
    """A copy of orjson's output, which itself holds on to kilobytes however short it is."""
    return written.join((b"", b""))


def write(value: Any) -> bytes:
    """JSON bytes, to be copied or `trimmed` before they are handed out."""
    try:
        return orjson.dumps(value, None, STRICT)
    except orjson.JSONEncodeError:
        return write_exactly(value)


def write_exactly(value: Any) -> bytes:
    """Write what orjson refused, or raise a `Fault` at the part that is not JSON."""
    parts: list[bytes] = []
    _write_into(parts, value, ())
    return b"".join(parts)


def _write_into(parts: list[bytes], value: Any, parents: tuple[int, ...]) -> None:
    if not isinstance(value, dict | list | tuple):
        parts.append(_write_scalar(value))
        return
    if id(value) in parents:
        raise Fault("the value contains itself")
    if len(parents) >= MAX_DEPTH:
        raise too_deep()
    parents = (*parents, id(value))
    is_object = isinstance(value, dict)
    parts.append(b"{" if is_object else b"[")
    for index, (step, item) in enumerate(value.items() if isinstance(value, dict) else enumerate(value)):
        if index:
            parts.append(b",")
        if is_object:
            parts += (_write_scalar(as_key(step)), b":")
        try:
            _write_into(parts, item, parents)
        except Fault as fault:
            fault.under(step)
            raise
    parts.append(b"}" if is_object else b"]")


def _write_scalar(value: Any) -> bytes:
    try:
        return trimmed(orjson.dumps(value, None, STRICT))
    except orjson.JSONEncodeError:
        if isinstance(value, str):
            return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")
        if not isinstance(value, int):
            raise mismatch("plain JSON", value) from None
        if abs(value) >= _FIRST_TOO_LONG:
            raise _too_many_digits() from None
        return b"%d" % value


_FIRST_TOO_LONG = 10**MAX_DIGITS
