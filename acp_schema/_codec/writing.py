"""Runs an unstructure hook over a value, and writes the result."""

from typing import Any

from orjson import JSONEncodeError, dumps

from acp_schema._codec import json_text
from acp_schema._codec.json_text import STRICT
from acp_schema._faults import Fault
from acp_schema._hooks.source import Hook


def write_payload(hook: Hook, value: Any, path: str) -> bytes:
    """The JSON of the value at `path`, not yet trimmed. Raises `EncodeError` or `FeatureError`."""
    try:
        plain = hook(value)
        try:
            return dumps(plain, None, STRICT)
        except JSONEncodeError:
            return json_text.write_exactly(plain)
    except Fault as fault:
        raise fault.for_writer(path) from None
    except RecursionError:
        raise json_text.endless().for_writer(path) from None
