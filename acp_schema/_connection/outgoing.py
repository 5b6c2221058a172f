"""Writes one message as one line."""

from typing import Any

from acp_schema._codec import json_text
from acp_schema._errors import DecodeError
from acp_schema._model.messages import Id

MAX_ERROR_REPLY = 2000
_LONGEST_MESSAGE = 700
_START = b'{"jsonrpc":"2.0"'
_START_WITH_ID = _START + b',"id":'
_join = b"".join


def notification_frame(method: str) -> tuple[bytes, bytes]:
    """What stands before and after a notification's params."""
    return b'%b,"method":%b,"params":' % (_START, json_text.write(method)), b"}\n"


def call_line(id: bytes | None, method: str, params: bytes) -> bytes:
    head = _START if id is None else _START_WITH_ID + id
    if params == b"null":  # JSON-RPC has no null params.
        return _join((head, b',"method":', json_text.write(method), b"}\n"))
    return _join((head, b',"method":', json_text.write(method), b',"params":', params, b"}\n"))


def result_line(id: bytes, result: bytes) -> bytes:
    return _join((_START_WITH_ID, id, b',"result":', result, b"}\n"))


def error_line(id: bytes, error: bytes) -> bytes:
    return _join((_START_WITH_ID, id, b',"error":', error, b"}\n"))


def error_fields(error: DecodeError) -> dict[str, Any]:
    fields = {"code": error.code, "message": str(error)[:_LONGEST_MESSAGE]}
    return fields if error.data is None else fields | {"data": error.data}


def error_reply(id: Id, error: DecodeError) -> bytes:
    """The answer to a bad line. An id that would make it too long is not echoed."""
    line = error_line(json_text.write(id), json_text.write(error_fields(error)))
    return line if len(line) < MAX_ERROR_REPLY or id is None else error_reply(None, error)
