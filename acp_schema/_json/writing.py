"""Plain data to JSON text. orjson gets only what it is sure to write rightly and within its buffer.

It reserves room at a string or a key (8 bytes for each byte, and 32) and at an opening bracket (144 for
each item). Numbers, booleans, null and punctuation reserve nothing, so they must fit in what is left:

- Any string or key leaves 30 bytes. That holds a colon, 10 characters, 16 closing brackets and a comma.
- A printable key of two characters or more leaves 42. That holds the same with any number.
- An array of nothing but scalars uses under 26 of each item's 144 bytes.

The protocol's own structure keeps to this: it has such keys, and is at most `TYPED_DEPTH` levels deep.
Everything else is put to `suits_orjson`, and failing that the standard library writes the whole value.
"""

import json
from math import isfinite
from typing import Any

from orjson import JSONEncodeError, dumps

from acp_schema._json.limits import check_plain, plain_form, too_many_digits

TYPED_DEPTH = 9
WIDEST = 2**16
LONGEST = 2**22
"""More items or characters would reserve so much that the allocation could fail, and orjson would crash."""

write_string = dumps
"""For a `str` up to `LONGEST`, which it spells as `write_carefully` does. A surrogate is a `TypeError`."""

_FREE_DEPTH = 16 - TYPED_DEPTH
_ENCODER = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":"), default=plain_form
)


def write(value: Any, free_form: list[Any]) -> bytes:
    """The JSON of a value that is all the protocol's own structure, but for the parts in `free_form`.

    Raises `Fault`. Copy the result, or pass it through `trimmed`, before handing it out.
    """
    if not free_form or suits_orjson(free_form):
        try:
            return dumps(value)
        except JSONEncodeError:  # A lone surrogate or a long integer.
            pass
    return write_carefully(value)


def trimmed(written: bytes) -> bytes:
    """A copy of orjson's output, which itself holds on to kilobytes however short it is."""
    return written.join((b"", b""))


def write_carefully(value: Any) -> bytes:
    """The JSON of any value, without orjson. Raises `Fault` at the part that is not JSON."""
    check_plain(value, for_text=True)
    try:
        return _ENCODER.encode(value).encode("utf-8", "backslashreplace")
    except ValueError:  # The program has lowered Python's limit on digits.
        raise too_many_digits() from None


def suits_orjson(items: list[Any], room: int = _FREE_DEPTH) -> bool:
    """Whether these values keep to the rules above, are of JSON's exact types, and are finite."""
    if len(items) > WIDEST:
        return False
    for item in items:
        kind = type(item)
        if kind is dict:
            if not (room and _members_suit(item, room - 1)):
                return False
        elif kind is list:
            if not (room and suits_orjson(item, room - 1)):
                return False
        elif kind is not str:
            return _are_scalars(items)
        elif len(item) > LONGEST:
            return False
    return True


def _members_suit(members: dict[Any, Any], room: int) -> bool:
    if len(members) > WIDEST:
        return False
    for key, item in members.items():
        kind = type(item)
        if type(key) is not str or len(key) > LONGEST:
            return False
        if kind is str:
            if len(item) > LONGEST:
                return False
        elif kind is dict:
            if not (room and _members_suit(item, room - 1)):
                return False
        elif kind is list:
            if not (room and suits_orjson(item, room - 1)):
                return False
        elif (kind is int and -999_999_999 <= item <= 999_999_999) or kind is bool or item is None:
            continue
        elif not (kind is int or (kind is float and isfinite(item))) or len(key) < 2 or not key.isprintable():
            return False
    return True


def _are_scalars(items: list[Any]) -> bool:
    for item in items:
        kind = type(item)
        if not (kind is int or (kind is float and isfinite(item)) or kind is bool or item is None):
            return False
    return True
