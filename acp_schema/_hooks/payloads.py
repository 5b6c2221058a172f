"""Runs a hook over one payload, follows up on its notes, and turns its faults into public errors.

A hook checks everything that has a type, and notes each piece of free-form JSON that it passes on.
Only those pieces can be inexact after reading, or unsafe to write, so only they are looked over.
"""

from typing import Any, Final

from acp_schema._faults import Fault
from acp_schema._hooks.recovery import Listener, Losses
from acp_schema._hooks.source import Hook
from acp_schema._json.limits import MAX_DEPTH, check_plain, endless, too_deep
from acp_schema._json.reading import Text, may_be_inexact, parse_exactly
from acp_schema._json.writing import suits_orjson, write

UNCHECKED: Final = b""
"""In place of the text, for data that a caller has built."""


class ExactNotes(list[Any]):
    """The notes on data in which nothing has been rounded."""

    __slots__ = ()


class Inexact(Exception):
    """Abandons a reading, to start again from exact data."""


def read_payload(
    hook: Hook, plain: Any, text: Text | None, key: str | None, listener: Listener | None
) -> Any:
    """Structure `plain`, which `parse` gave beside `text`, or found at `key` there. Raises `DecodeError`."""
    notes: list[Any] = [] if text else ExactNotes()
    try:
        try:
            value = hook(plain, notes)
            if not notes:
                return value
            if text and may_be_inexact(notes):
                raise Inexact
        except Inexact:
            assert text
            plain = parse_exactly(text, MAX_DEPTH + 1)[key] if key else parse_exactly(text)
            value = hook(plain, notes := ExactNotes())
        if text is UNCHECKED and not suits_orjson(notes):
            check_plain(plain, for_text=False)
    except Fault as fault:
        error = fault.for_reader(f"$.{key}" if key else "$")
    except RecursionError:
        error = too_deep().for_reader(f"$.{key}" if key else "$")
    else:
        if listener is not None and notes and type(notes[0]) is Losses:
            for recovery in notes[0].recoveries(plain, f"$.{key}" if key else "$"):
                listener(recovery)
        return value
    # Raised out here so that the error holds no reference to the hooks' frames.
    raise error


def write_payload(hook: Hook, value: Any, path: str) -> bytes:
    """The JSON of the value at `path`, to be copied. Raises `EncodeError` or `FeatureError`."""
    notes: list[Any] = []
    try:
        return write(hook(value, notes), notes)
    except Fault as fault:
        raise fault.for_writer(path) from None
    except RecursionError:
        raise endless().for_writer(path) from None


def unstructure_payload(hook: Hook, value: Any) -> Any:
    """Like `write_payload`, to plain data."""
    notes: list[Any] = []
    try:
        plain = hook(value, notes)
        if notes and not suits_orjson(notes):
            check_plain(plain, for_text=False)
    except Fault as fault:
        raise fault.for_writer() from None
    except RecursionError:
        raise endless().for_writer() from None
    return plain
