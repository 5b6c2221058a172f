"""Writes one message as one line."""

from typing import Any

import orjson

from acp_schema._codec import json_text
from acp_schema._codec.json_text import STRICT
from acp_schema._codec.source import Hook
from acp_schema._errors import DecodeError
from acp_schema._faults import Fault
from acp_schema._messages import Id

MAX_ERROR_REPLY = 2000
_LONGEST_MESSAGE = 700


def write_payload(hook: Hook, value: Any, key: str) -> bytes:
    """The JSON of the envelope's member `key`. Raises `EncodeError` or `FeatureError`."""
    try:
        plain = hook(value)
        try:
            return orjson.dumps(plain, None, STRICT)
        except orjson.JSONEncodeError:
            return json_text.write_exactly(plain)
    except Fault as fault:
        raise fault.for_writer(f"$.{key}") from None
    except RecursionError:
        raise json_text.endless().for_writer(f"$.{key}") from None


def notification_frame(method: str) -> tuple[bytes, bytes]:
    """What stands before and after a notification's params."""
    return b'{"jsonrpc":"2.0","method":%b,"params":' % json_text.write(method), b"}\n"


def call_line(id: bytes | None, method: str, params: bytes) -> bytes:
    head = b'{"jsonrpc":"2.0"' if id is None else b'{"jsonrpc":"2.0","id":' + id
    if params == b"null":  # JSON-RPC has no null params.
        return b'%b,"method":%b}\n' % (head, json_text.write(method))
    return b'%b,"method":%b,"params":%b}\n' % (head, json_text.write(method), params)


def answer_line(id: bytes, key: bytes, payload: bytes) -> bytes:
    return b'{"jsonrpc":"2.0","id":%b,"%b":%b}\n' % (id, key, payload)


def error_fields(error: DecodeError) -> dict[str, Any]:
    fields = {"code": error.code, "message": str(error)[:_LONGEST_MESSAGE]}
    return fields if error.data is None else fields | {"data": error.data}


def error_reply(id: Id, error: DecodeError) -> bytes:
    """The answer to a bad line. An id that would make it too long is not echoed."""
    line = answer_line(json_text.write(id), b"error", json_text.write(error_fields(error)))
    return line if len(line) < MAX_ERROR_REPLY or id is None else error_reply(None, error)
