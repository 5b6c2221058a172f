"""Writes one message as one line. Each function raises `EncodeError` or `FeatureError`."""

from typing import Any

from acp_schema._codec.routes import Route, Routes
from acp_schema._errors import DecodeError, EncodeError, RpcError
from acp_schema._hooks.payloads import write_payload
from acp_schema._json.writing import write_carefully
from acp_schema._model.messages import Id

MAX_ERROR_REPLY = 2000
_LONGEST_MESSAGE = 700
_START = b'{"jsonrpc":"2.0"'
_START_WITH_ID = _START + b',"id":'
_join = b"".join


def start_with_id(routes: Routes, id: Id) -> bytes:
    if type(id) is int and 0 <= id <= 0x3FFFFFFF:
        return b'{"jsonrpc":"2.0","id":%d' % id
    return _START_WITH_ID + write_payload(routes.id.write, id, "$.id")


def notification_frame(route: Route) -> tuple[bytes, bytes]:
    """What stands before and after a notification's params."""
    return b'%b,"method":%b,"params":' % (_START, route.written_name), b"}\n"


def notification_line(route: Route, method: str, params: object) -> bytes:
    return call_line(_START, route, method, params)


def call_line(start: bytes, route: Route, method: str, params: object) -> bytes:
    name = route.written_name if route.name else write_carefully(method)
    written = write_payload(route.params.write, params, "$.params")
    if written[0] in b"{[":
        return _join((start, b',"method":', name, b',"params":', written, b"}\n"))
    if written == b"null":  # JSON-RPC has no null params.
        return _join((start, b',"method":', name, b"}\n"))
    raise EncodeError("expected an object or an array, found a scalar", "$.params")


def result_line(routes: Routes, id: Id, route: Route, result: object) -> bytes:
    written = write_payload(route.result.write, result, "$.result")
    return _join((start_with_id(routes, id), b',"result":', written, b"}\n"))


def error_line(routes: Routes, id: Id, error: object) -> bytes:
    start = _START_WITH_ID + b"null" if id is None else start_with_id(routes, id)
    return _join((start, b',"error":', write_payload(routes.error.write, error, "$.error"), b"}\n"))


def error_fields(error: DecodeError | RpcError) -> dict[str, Any]:
    message = error.message if isinstance(error, RpcError) else str(error)[:_LONGEST_MESSAGE]
    fields = {"code": error.code, "message": message}
    return fields if error.data is None else fields | {"data": error.data}


def error_reply(id: Id, error: DecodeError) -> bytes:
    """The answer to a bad line. An id that would make it too long is not echoed."""
    line = write_carefully({"jsonrpc": "2.0", "id": id, "error": error_fields(error)}) + b"\n"
    return line if len(line) < MAX_ERROR_REPLY or id is None else error_reply(None, error)
