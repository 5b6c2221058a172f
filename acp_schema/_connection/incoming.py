"""Turns one line into one message."""

from codecs import BOM_UTF8
from typing import Any

import orjson

from acp_schema._codec import json_text
from acp_schema._codec.codec import Codec
from acp_schema._codec.reading import read_payload
from acp_schema._codec.routes import Route
from acp_schema._connection.chunks import UPDATE
from acp_schema._connection.frames import Frames
from acp_schema._connection.lines import Overlong, content_of
from acp_schema._connection.negotiation import HANDSHAKES, Versions
from acp_schema._connection.outgoing import error_reply
from acp_schema._connection.salvage import salvage_envelope
from acp_schema._connection.tables import Tables
from acp_schema._errors import Code, DecodeError
from acp_schema._faults import Fault, describe, mismatch, missing, quote
from acp_schema._hooks.recovery import Listener, Recovery
from acp_schema._json.long_strings import LONG, load_long
from acp_schema._model.messages import ErrorResponse, Id, Invalid, Message, Notification, Request, Response


class Inbox:
    def __init__(
        self, versions: Versions, pending: dict[Id, tuple[str, Route]], listener: Listener | None
    ) -> None:
        self._versions = versions
        self._pending = pending
        self._on_recovery = listener
        self._listener = None if listener is None else self._report
        self._recovered = False

    def use(self, codec: Codec, tables: Tables, frames: Frames) -> None:
        self._codec = codec
        self._tables = tables
        self._frames = frames

    def read(self, line: bytes) -> Message | None:
        """The message in a line, or `None` if the line is blank."""
        if line.isspace():
            return None
        try:
            data = orjson.loads(line) if len(line) < LONG else load_long(line)
        except orjson.JSONDecodeError as error:
            if line.removeprefix(BOM_UTF8).isspace():
                return None
            try:
                data = json_text.read_refused(line, error)
            except Fault as fault:
                return self._unreadable(fault, content_of(line))
        if type(data) is not dict:
            reason = f"expected one JSON-RPC message, found {describe(data)}"
            return _refusal(DecodeError(reason, "$", Code.INVALID_REQUEST), line)
        if "method" not in data:
            return self._answer(data, line)
        method = data["method"]
        if type(method) is not str or data.get("jsonrpc") != "2.0":
            return self._bad_envelope(data, line)
        if "id" in data:
            return self._request(data, line)
        try:
            route = self._tables.notifications_in.get(method) or self._tables.route_in(method, False)
            params = data.get("params")
            if params is None and route.typed_params:
                params = {}
            self._recovered = False
            params = read_payload(route.read_params, params, line, "params", self._listener)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), method=method)
        # A listener must hear of every recovery, so a line that needed one is not remembered.
        if method == UPDATE and not self._recovered:
            self._frames.learn(line, params)
        return Notification(route.name or method, params)

    def overlong(self, line: Overlong, limit: int) -> Invalid:
        head, tail = line
        reason = f"the line is longer than the limit of {limit} bytes; it starts with {quote(head)}"
        error = DecodeError(reason, "$", Code.INVALID_REQUEST)
        return self._past_limit(error, salvage_envelope(head + tail, is_whole=bool(tail)), b"")

    def _report(self, recovery: Recovery) -> None:
        self._recovered = True
        if self._on_recovery is not None:
            self._on_recovery(recovery)

    def _read_id(self, data: dict[str, Any]) -> Id:
        """Raises `DecodeError` unless the message has an id that this version allows."""
        if type(id := data.get("id")) is str:
            return id
        try:
            if "id" not in data:
                raise missing("an integer or a string")
            id = self._tables.read_id(id, [])
        except Fault as fault:
            raise _envelope_error(fault.under("id")) from None
        return id  # type: ignore[no-any-return]

    def _request(self, data: dict[str, Any], line: bytes) -> Message:
        method = data["method"]
        try:
            id = self._read_id(data)
        except DecodeError as error:
            return _refusal(error, line, method=method)
        params = data.get("params")
        try:
            route = self._tables.requests_in.get(method) or self._tables.route_in(method, True)
            if params is None and route.typed_params:
                params = {}
            if method not in HANDSHAKES:
                return Request(
                    id, method, read_payload(route.read_params, params, line, "params", self._listener)
                )
            codec = self._versions.for_offer(params)
            params = self._read_handshake(codec, method, params, line, "params")
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), id, error_reply(id, error), method)
        self._versions.begin(codec, id, ours=False)
        return Request(id, method, params)

    def _read_handshake(self, codec: Codec, method: str, payload: Any, line: bytes, key: str) -> Any:
        route = codec._routes.find(method, True)
        if route is None:
            raise DecodeError(f"v{codec.version} has no {method} here", "$.method", Code.METHOD_NOT_FOUND)
        hook = self._versions.handshake_reader(codec, route, key)
        try:
            return read_payload(hook, payload, line, key, self._listener)
        except DecodeError as error:
            raise self._versions.explain(error, payload, key) from None

    def _answer(self, data: dict[str, Any], line: bytes) -> Message:
        if data.keys().isdisjoint(("id", "result", "error")):
            return self._bad_envelope(data, line)
        try:
            # An error has a null id if the peer could not read the request's.
            id = None if data.get("id", 0) is None and "error" in data else self._read_id(data)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), is_response=True)
        method, route = self._pending.pop(id, (None, self._codec._routes.opaque))
        codec = None
        try:
            if data.get("jsonrpc") != "2.0":
                raise _envelope_error(_version_fault(data))
            if ("result" in data) == ("error" in data):
                found = "both" if "result" in data else "neither"
                raise _envelope_error(Fault(f"expected a result or an error, found {found}"))
            if "error" in data:
                hook = self._tables.read_error
                return ErrorResponse(
                    id, read_payload(hook, data["error"], line, "error", self._listener), method
                )
            # The version may have changed since the request was sent.
            route = (method and self._codec._routes.find(method, True)) or route
            result = {} if data["result"] is None and route.typed_result else data["result"]
            if method is None or method not in HANDSHAKES:
                return Response(
                    id, read_payload(route.read_result, result, line, "result", self._listener), method
                )
            chosen = self._versions.for_answer(result)
            result = self._read_handshake(chosen, method, result, line, "result")
            codec = chosen
            return Response(id, result, method)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), id, None, method, is_response=True)
        finally:
            if method in HANDSHAKES:
                self._versions.end(codec, id, ours=True)

    def _bad_envelope(self, data: dict[str, Any], line: bytes) -> Invalid:
        method = data.get("method")
        if data.get("jsonrpc") != "2.0":
            fault = _version_fault(data)
        else:
            fault = (
                mismatch("a string", method, "method") if "method" in data else missing("a string", "method")
            )
        id = self._usable_id(data)
        return _refusal(_envelope_error(fault), line, id, method if type(method) is str else None)

    def _usable_id(self, envelope: dict[str, Any]) -> Id:
        try:
            return self._read_id(envelope)
        except DecodeError:
            return None

    def _unreadable(self, fault: Fault, content: bytes) -> Invalid:
        error = fault.for_reader()
        if isinstance(fault, json_text.PastLimit):
            return self._past_limit(error, salvage_envelope(content, is_whole=True), content)
        reply = error_reply(None, error)
        if self._pending:
            envelope = salvage_envelope(content, is_whole=isinstance(fault, json_text.NotUtf8))
            if envelope and "method" not in envelope:
                answer = self._past_limit(error, envelope, content)
                if answer.method is not None:
                    answer.reply = reply
                    return answer
        return Invalid(error, content, reply=reply)

    def _past_limit(self, error: DecodeError, envelope: dict[str, Any], content: bytes) -> Invalid:
        """Treat a line as what its envelope says that it is."""
        id, method = self._usable_id(envelope), envelope.get("method")
        if method is None and ("result" in envelope or "error" in envelope):
            if id is not None and id in self._pending:
                method, _ = self._pending.pop(id)
            return Invalid(error, content, id, None, method, is_response=True)
        # An id may follow the params, in the part of a long line that was never seen.
        is_notification = type(method) is str and "id" not in envelope and (content or method == UPDATE)
        reply = None if is_notification else error_reply(id, error)
        return Invalid(error, content, id, reply, method if type(method) is str else None)


def _version_fault(data: dict[str, Any]) -> Fault:
    return mismatch("'2.0'", data["jsonrpc"], "jsonrpc") if "jsonrpc" in data else missing("'2.0'", "jsonrpc")


def _envelope_error(fault: Fault) -> DecodeError:
    fault.code = Code.INVALID_REQUEST
    return fault.for_reader()


def _refusal(error: DecodeError, line: bytes, id: Id = None, method: str | None = None) -> Invalid:
    """A line that is no JSON-RPC message is answered with a null id, whatever it had."""
    return Invalid(error.with_traceback(None), content_of(line), id, error_reply(None, error), method)
