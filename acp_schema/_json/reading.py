"""JSON text to plain data.

orjson is the fast parser, with four flaws: it refuses lone surrogates, rounds integers beyond 64 bits,
reads deeper than our limit, and asks for twelve times its input in memory. The standard parser has none of
them, so it takes whatever orjson refuses, whatever is large, and whatever may have come out inexact.
"""

import json
import sys
from math import inf
from typing import Any, NoReturn, TypeAlias

from orjson import JSONDecodeError, loads

from acp_schema._errors import Code
from acp_schema._faults import Fault, quote
from acp_schema._json.limits import MAX_DEPTH, MAX_DIGITS, PastLimit, too_deep, too_many_digits
from acp_schema._json.nesting import Nesting

Text: TypeAlias = bytes | bytearray | memoryview | str
"""JSON as UTF-8 bytes or as text."""

FIRST_ROUNDED = float(2**63)
"""A double of this size or more may be an integer that orjson has rounded."""

parse_string = loads
"""For text that should be one string. It may raise `ValueError` or give anything else: then use `parse`."""

_LARGE = 1024 * 1024
_SURELY_SHALLOW = MAX_DEPTH * 3 // 4
"""Free-form JSON of this depth is within the limit, whatever typed objects lie above it."""
_SAFE_RECURSION_LIMIT = 2000
_ALWAYS_EXACT = frozenset((str, int, bool, type(None)))


class Unreadable(Fault):
    """The text is not JSON."""

    code = Code.PARSE_ERROR


def parse(text: Text, depth: int = MAX_DEPTH) -> tuple[Any, Text | None]:
    """The data and, if that may be inexact, the text for `parse_exactly`. Raises `Fault`."""
    if len(text) < _LARGE:
        try:
            return loads(text), text
        except JSONDecodeError:
            pass
    return parse_exactly(text, depth), None


def may_be_inexact(items: Any, room: int = _SURELY_SHALLOW, bound: float = FIRST_ROUNDED) -> bool:
    """Whether parsed values hold a double as large as `bound`, or more than `room` levels."""
    for item in items:
        kind = type(item)
        if kind is str or kind is int:
            continue
        if kind is dict:
            if not room or (item and may_be_inexact(item.values(), room - 1, bound)):
                return True
        elif kind is list:
            if not room:
                return True
            if not item or (len(item) > 16 and _ALWAYS_EXACT.issuperset(map(type, item))):
                continue
            if may_be_inexact(item, room - 1, bound):
                return True
        elif kind is float and not -bound < item < bound:
            return True
    return False


def parse_exactly(data: Text, depth: int = MAX_DEPTH) -> Any:
    """Raises `Unreadable`, or `PastLimit` for a number that is too large or more than `depth` levels."""
    text = _decoded(data).removeprefix("\ufeff")
    # The parser recurses in C. Only the recursion limit keeps it on the stack, and a program may raise that.
    if sys.getrecursionlimit() > _SAFE_RECURSION_LIMIT:
        _check_nesting(text, depth)
    has_limit = 0 < sys.get_int_max_str_digits() <= MAX_DIGITS
    try:
        value = (_DECODER if has_limit else _DIGIT_COUNTING_DECODER).decode(text)
        is_past_limit = may_be_inexact([value], depth, inf)
    except json.JSONDecodeError as error:
        raise _syntax_fault(text, error.pos) from None
    except ValueError:
        raise too_many_digits() from None
    except RecursionError:
        raise too_deep() from None
    if is_past_limit:
        _check_nesting(text, depth)
        raise PastLimit(f"a number is past the limit of a double, {sys.float_info.max:.1e}")
    return value


def _check_nesting(text: str, depth: int) -> None:
    if Nesting(text.encode("utf-8", "surrogatepass")).deepest > depth:
        raise too_deep()


def _decoded(data: Text) -> str:
    try:
        return data if isinstance(data, str) else str(data, "utf-8")
    except UnicodeDecodeError as error:
        found = quote(error.object[error.start : error.end])
        raise Unreadable(f"invalid UTF-8 at byte {error.start}: found {found}") from None


def _syntax_fault(text: str, position: int) -> Unreadable:
    # The whole of a stray prefix helps to find the program that printed it.
    start = position if text.startswith("{") else 0
    found = text[start : start + 100].rstrip("\r\n")
    return Unreadable(f"invalid JSON at character {start}: found {quote(found) if found else 'the end'}")


def _read_integer(digits: str) -> int:
    if len(digits.removeprefix("-")) > MAX_DIGITS:
        raise too_many_digits()
    return int(digits)


def _refuse_constant(name: str) -> NoReturn:
    raise Unreadable(f"invalid JSON: found {name}")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
_DIGIT_COUNTING_DECODER = json.JSONDecoder(parse_int=_read_integer, parse_constant=_refuse_constant)
