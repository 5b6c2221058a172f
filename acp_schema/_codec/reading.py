"""Runs a structure hook over a payload, and follows up on the notes that the hook took.

A hook notes each piece of free-form JSON that it passes on, since orjson may have rounded an integer
in it, or have read it to a depth that it cannot write.
"""

from typing import Any

from acp_schema._codec import json_text
from acp_schema._codec.depth import check_depth, is_deep
from acp_schema._codec.doubts import is_doubtful, is_harmless
from acp_schema._faults import Fault
from acp_schema._hooks.recovery import Journal, Listener, recoveries
from acp_schema._hooks.source import Hook

UNBOUNDED = object()
"""The note of a user's type that may nest to any depth."""

_SHORT = 2048


def read_payload(
    hook: Hook, plain: Any, text: json_text.Text | None, key: str | None, listener: Listener | None
) -> Any:
    """Structure `plain`, which orjson parsed from `text`, or found at `key` there. Raises `DecodeError`."""
    notes: list[Any] = [] if listener is None else Journal()
    try:
        value = hook(plain, notes)
        if not notes or (text is not None and len(text) <= _SHORT and is_harmless(notes)):
            return value
        doubtful = is_deep(notes) if text is None else is_doubtful(list(notes))
        if doubtful and text is not None:
            plain = json_text.read_exactly(text)
            plain = plain[key] if key else plain
            notes.clear()
            value = hook(plain, notes)
        if doubtful or UNBOUNDED in notes:
            check_depth(plain)
    except Fault as fault:
        error = fault.for_reader(f"$.{key}" if key else "$")
    except RecursionError:
        error = json_text.too_deep().for_reader(f"$.{key}" if key else "$")
    else:
        if listener is not None:
            for recovery in recoveries(notes, plain, f"$.{key}" if key else "$"):
                listener(recovery)
        return value
    # Raised out here so that the error holds no reference to the hooks' frames.
    raise error
