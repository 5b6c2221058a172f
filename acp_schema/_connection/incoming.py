"""Turns one line into one message."""

from codecs import BOM_UTF8
from typing import Any, TypeAlias, cast

from acp_schema._codec.codec import Codec, routes_of
from acp_schema._codec.routes import Payload, Route, Routes, kind_of_call
from acp_schema._connection.lines import Lines, content_of
from acp_schema._connection.negotiation import Versions, offer_reader
from acp_schema._connection.outgoing import error_reply
from acp_schema._connection.salvage import REACH, Salvage, escape_codes_ahead
from acp_schema._connection.text_chunks.reader import ChunkReader
from acp_schema._errors import Code, DecodeError
from acp_schema._faults import Fault, describe, mismatch, missing, quote
from acp_schema._hooks.payloads import ExactNotes, read_payload
from acp_schema._hooks.recovery import Listener, Recovery
from acp_schema._json.limits import MAX_DEPTH, PastLimit
from acp_schema._json.reading import Text, parse
from acp_schema._model.messages import ErrorResponse, Id, Invalid, Message, Notification, Request, Response
from acp_schema._model.methods import UPDATE, Side

Pending: TypeAlias = dict[Id, tuple[str, Route]]
"""The method and the route of each of our requests that awaits an answer."""

_ENVELOPE_DEPTH = MAX_DEPTH + 1
_LONGEST_METHOD_ECHO = 64
_new = object.__new__
"""Filling in a blank message takes a third less than its constructor."""
_ANSWER_KEYS = frozenset(("id", "result", "error"))


class LineDecoder:
    """Reads in the version of `versions`, and follows handshakes there. Answers end requests in `pending`.

    A `side` of `None` is an onlooker, who takes every method.
    """

    def __init__(
        self, versions: Versions, pending: Pending, side: Side | None, listener: Listener | None
    ) -> None:
        self._versions = versions
        self._pending = pending
        self._side = side
        self._on_recovery = listener
        self._listener = None if listener is None else self._report
        self._recovered = False
        self.chunks = ChunkReader(versions)

    def read(self, line: bytes) -> Message | None:
        """The message in a line, or `None` if the line is blank."""
        if self.chunks.takes_turns and (recalled := self.chunks.read(line)):
            return recalled
        try:
            data, text = parse(line, _ENVELOPE_DEPTH)
        except Fault as fault:
            return self._unreadable(fault, line)
        if type(data) is not dict:
            reason = f"expected one JSON-RPC message, found {describe(data)}"
            return _refusal(DecodeError(reason, "$", Code.INVALID_REQUEST), line)
        if "method" not in data:
            return self._answer(data, text, line)
        method = data["method"]
        if type(method) is not str or data.get("jsonrpc") != "2.0":
            return self._bad_envelope(data, line)
        if "id" in data:
            return self._request(method, data, text, line)
        try:
            route = self._versions.routes.notifications.get(method)
            if route is None or self._side not in route.handled_by:
                route = self._route_in(self._versions.routes, method, False)
            params = data.get("params")
            if type(params) is not dict:
                params = _other_params(params, route.params)
            self._recovered = False
            params = read_payload(route.params.read, params, text, "params", self._listener)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), method=method)
        # A listener must hear of every recovery, so a line that needed one is not remembered.
        if method == UPDATE and not self._recovered:
            self.chunks.learn(line, params)
        notification = _new(Notification)
        notification.method = route.name or method
        notification.params = params
        return notification

    def read_whole(self, line: bytes, lines: Lines) -> Message:
        """For a line that has not come through `lines`, and so may be past their limit.

        It may not be blank.
        """
        if overlong := lines.overlong(line):
            return self.overlong(overlong, lines.limit)
        if message := self.chunks.latest(line) or self.read(line):
            return message
        error = DecodeError("expected one JSON-RPC message, found nothing", "$", Code.PARSE_ERROR)
        return Invalid(error, b"", reply=error_reply(None, error))

    def overlong(self, line: Salvage, limit: int) -> Invalid:
        reason = f"the line is longer than the limit of {limit} bytes; it starts with {quote(line.head)}"
        return self._as_its_envelope_says(
            DecodeError(reason, "$", Code.INVALID_REQUEST), line.envelope(), b""
        )

    def end_request(self, id: Id) -> str | None:
        """Stop waiting for a request that will get no result, and return its method."""
        if id not in self._pending:
            return None
        self._versions.abandon(id, ours=True)
        return self._pending.pop(id)[0]

    def _report(self, recovery: Recovery) -> None:
        self._recovered = True
        if self._on_recovery is not None:
            self._on_recovery(recovery)

    def _route_in(self, routes: Routes, method: str, is_request: bool) -> Route:
        route = routes.find(method, is_request)
        if route is None or self._side not in route.handled_by:
            reason = f"the {self._side or 'protocol'} has no {kind_of_call(is_request)} {quote(method)}"
            raise no_such_method(reason, method)
        return route

    def _request(self, method: str, data: dict[str, Any], text: Text | None, line: bytes) -> Message:
        routes = self._versions.routes
        try:
            id = _read_id(data, routes)
        except DecodeError as error:
            return _refusal(error, line, method=method)
        try:
            route = routes.requests.get(method)
            if route is None or self._side not in route.handled_by:
                route = self._route_in(routes, method, True)
            params = data.get("params")
            if type(params) is not dict:
                params = _other_params(params, route.params)
            if not route.is_handshake:
                request = _new(Request)
                request.params = read_payload(route.params.read, params, text, "params", self._listener)
                request.id, request.method = id, method
                return request
            codec = self._versions.for_offer(params)
            _read_id(data, routes_of(codec))
            hook = offer_reader(codec, self._route_in(routes_of(codec), method, True))
            params = read_payload(hook, params, text, "params", self._listener)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), id, error_reply(id, error), method)
        self._versions.begin(codec, id, ours=False)
        return Request(id, method, params)

    def _answer(self, data: dict[str, Any], text: Text | None, line: bytes) -> Message:
        if _ANSWER_KEYS.isdisjoint(data):
            return self._bad_envelope(data, line)
        if _is_log_record(data):
            return Invalid(_envelope_error(_version_fault(data)), content_of(line))
        routes = self._versions.routes
        try:
            # An error has a null id if the peer could not read the request's.
            id = None if "error" in data and data.get("id", 0) is None else _read_id(data, routes)
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), is_response=True)
        try:
            if data.get("jsonrpc") != "2.0":
                raise _envelope_error(_version_fault(data))
            if ("result" in data) == ("error" in data):
                found = "both" if "result" in data else "neither"
                raise _envelope_error(Fault(f"expected a result or an error, found {found}"))
            if "result" in data:
                return self._result(id, data["result"], text)
            failure = read_payload(routes.error.read, data["error"], text, "error", self._listener)
            return ErrorResponse(id, failure, self.end_request(id))
        except DecodeError as error:
            return Invalid(error.with_traceback(None), content_of(line), id, None, self.end_request(id), True)

    def _result(self, id: Id, result: Any, text: Text | None) -> Response:
        routes = self._versions.routes
        if id not in self._pending:
            return Response(id, read_payload(routes.opaque.result.read, result, text, "result", None))
        method, route = self._pending[id]
        # The version may have changed since the request was sent.
        route = routes.requests.get(method) or routes.find(method, True) or route
        if result is None and route.result.is_object:
            result, text = {}, None
        if route.is_handshake:
            codec = self._versions.for_answer(result)
            result = self._handshake_result(codec, method, result, text)
            self._versions.succeed(codec, id, ours=True)
        else:
            result = read_payload(route.result.read, result, text, "result", self._listener)
        self._pending.pop(id, None)
        return Response(id, result, method)

    def _handshake_result(self, codec: Codec, method: str, result: Any, text: Text | None) -> Any:
        route = routes_of(codec).find(method, True)
        if route is None:
            raise no_such_method(f"v{codec.version} has no {method} here", method)
        try:
            return read_payload(route.result.read, result, text, "result", self._listener)
        except DecodeError as error:
            raise self._versions.explain(error, result) from None

    def _bad_envelope(self, data: dict[str, Any], line: bytes) -> Invalid:
        method = data.get("method")
        if data.get("jsonrpc") != "2.0":
            fault = _version_fault(data)
        elif "method" in data:
            fault = mismatch("a string", method, "method")
        else:
            fault = missing("a string", "method")
        id = self._usable_id(data)
        return _refusal(_envelope_error(fault), line, id, method if type(method) is str else None)

    def _usable_id(self, envelope: dict[str, Any]) -> Id:
        try:
            return _read_id(envelope, self._versions.routes)
        except DecodeError:
            return None

    def _unreadable(self, fault: Fault, line: bytes) -> Message | None:
        line = line.removeprefix(BOM_UTF8)
        if not line.strip():
            return None
        codes = escape_codes_ahead(line)
        if codes and line[len(codes) :].lstrip().startswith(b"{"):
            self._report(
                Recovery("skipped", "$", f"terminal escape codes ahead of the message: {quote(codes)}")
            )
            return self.read(line[len(codes) :])
        error, content = fault.for_reader(), content_of(line)
        is_past_limit = isinstance(fault, PastLimit)
        if is_past_limit or self._pending:
            salvage = Salvage(content[:REACH])
            salvage.feed(content)
            invalid = self._as_its_envelope_says(error, salvage.envelope(), content)
            if is_past_limit:
                return invalid
            if invalid.is_response and invalid.method is not None:
                invalid.reply = error_reply(None, error)
                return invalid
        return Invalid(error, content, reply=error_reply(None, error))

    def _as_its_envelope_says(self, error: DecodeError, envelope: dict[str, Any], content: bytes) -> Invalid:
        id, method = self._usable_id(envelope), envelope.get("method")
        if method is None and ("result" in envelope or "error" in envelope):
            if _is_log_record(envelope):
                return Invalid(error, content)
            return Invalid(error, content, id, None, None if id is None else self.end_request(id), True)
        # An id may follow the params, in the part of a long line that was never seen.
        is_notification = type(method) is str and "id" not in envelope and (content or method == UPDATE)
        reply = None if is_notification else error_reply(id, error)
        return Invalid(error, content, id, reply, method if type(method) is str else None)


def no_such_method(reason: str, method: str) -> DecodeError:
    data = {"method": method} if len(method) <= _LONGEST_METHOD_ECHO else None
    return DecodeError(reason, "$.method", Code.METHOD_NOT_FOUND, data)


def _read_id(data: dict[str, Any], routes: Routes) -> Id:
    """Raises `DecodeError` unless the message has an id that this version allows."""
    id: Id = data.get("id")
    if (type(id) is int and 0 <= id <= 0x3FFFFFFF) or type(id) is str:
        return id
    try:
        if "id" not in data:
            raise missing("an integer or a string")
        return cast(Id, routes.id.read(id, ExactNotes()))
    except Fault as fault:
        raise _envelope_error(fault.under("id")) from None


def _other_params(params: Any, payload: Payload) -> Any:
    """What stands for params that are no object."""
    if params is None:
        return {} if payload.is_object else None
    if type(params) is list or payload.is_object:
        return params
    raise mismatch("an object or an array", params).for_reader("$.params")


def _is_log_record(data: dict[str, Any]) -> bool:
    """Structured logs have keys such as `id` and `error` too. An answer has `jsonrpc`, or no other keys."""
    return "jsonrpc" not in data and (len(data) < 2 or not _ANSWER_KEYS.issuperset(data))


def _version_fault(data: dict[str, Any]) -> Fault:
    return mismatch("'2.0'", data["jsonrpc"], "jsonrpc") if "jsonrpc" in data else missing("'2.0'", "jsonrpc")


def _envelope_error(fault: Fault) -> DecodeError:
    fault.code = Code.INVALID_REQUEST
    return fault.for_reader()


def _refusal(error: DecodeError, line: bytes, id: Id = None, method: str | None = None) -> Invalid:
    """A line that is no JSON-RPC message is answered with a null id, whatever it had."""
    return Invalid(error.with_traceback(None), content_of(line), id, error_reply(None, error), method)
