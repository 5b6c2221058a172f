"""Runs a structure hook over a payload, and follows up on the notes that the hook took."""

from typing import Any

from acp_schema._codec import json_text
from acp_schema._codec.recovery import Journal, Listener, recoveries
from acp_schema._codec.source import Hook
from acp_schema._faults import Fault

DOUBTFUL = "free-form JSON may have been rounded, or be too deep"
UNBOUNDED = "a user's type may nest to any depth"


def read_payload(
    hook: Hook, plain: Any, text: json_text.Text | None, key: str | None, listener: Listener | None
) -> Any:
    """Structure `plain`, which orjson parsed from `text`, or found at `key` there. Raises `DecodeError`."""
    notes: list[Any] = [] if listener is None else Journal()
    try:
        value = hook(plain, notes)
        if not notes:
            return value
        if DOUBTFUL in notes and text is not None:
            plain = json_text.read_exactly(text)
            plain = plain[key] if key else plain
            notes.clear()
            value = hook(plain, notes)
        if DOUBTFUL in notes or UNBOUNDED in notes:
            json_text.write(plain)  # What cannot be written back is too deep.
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
