"""One end of an ACP stream: bytes in and messages out, messages in and lines out.

A connection owns three pieces of state: the unfinished line, the requests that we have sent and
that await an answer, and the protocol version. It keeps nothing of the peer's requests, so a peer
cannot make it grow. Nor does it police the order of calls, so that a proxy or a checker can join a
stream midway: refusing a request before `initialize` is the agent's job.
"""

from collections.abc import Callable, Sequence
from typing import Any, get_args, overload

from acp_schema._codec.codec import Codec, routes_of
from acp_schema._codec.routes import Route
from acp_schema._connection import outgoing
from acp_schema._connection.incoming import LineDecoder, Pending
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT, Lines, as_line
from acp_schema._connection.negotiation import Versions
from acp_schema._connection.text_chunks.writer import token_writer, update_writer
from acp_schema._errors import DecodeError, EncodeError, RpcError, UsageError
from acp_schema._faults import class_name, describe, gated, quote
from acp_schema._hooks.recovery import Listener
from acp_schema._hooks.source import Hook
from acp_schema._model.features import PROXY_CHAINS
from acp_schema._model.markers import JsonObject
from acp_schema._model.messages import (
    Chunk,
    ErrorObject,
    ErrorResponse,
    Id,
    Message,
    Notification,
    Params,
    Request,
    Response,
    Typed,
)
from acp_schema._model.methods import HANDSHAKES, UPDATE, Side

_SMALLEST_LINE_LIMIT = 16


class Connection:
    """Sans-IO JSON-RPC over newline-delimited JSON.

    `side` is our own role. Given a codec for each of several versions, the connection starts in the
    lowest and follows `initialize`. A line longer than `max_line_bytes` is refused. `on_recovery`
    is called, during `receive`, for each malformed value that was tolerated.

    The methods that write raise `EncodeError` or `FeatureError`, and then change nothing. A
    connection is for one thread at a time.
    """

    def __init__(
        self,
        codec: Codec | Sequence[Codec],
        *,
        side: Side,
        max_line_bytes: int = DEFAULT_LINE_LIMIT,
        on_recovery: Listener | None = None,
    ) -> None:
        self._versions = Versions(codec)
        if side not in get_args(Side):
            raise UsageError(f"expected 'agent', 'client' or 'proxy' as the side, found {side!r}")
        if side == "proxy" and not all(
            PROXY_CHAINS in each.features for each in self._versions.codecs.values()
        ):
            raise gated("the side 'proxy'", (PROXY_CHAINS,)).for_writer("")
        if max_line_bytes < _SMALLEST_LINE_LIMIT:
            raise UsageError(f"max_line_bytes must be at least {_SMALLEST_LINE_LIMIT}")
        self._side: Side = side
        self._lines = Lines(max_line_bytes)
        self._pending: Pending = {}
        self._next_id = 0
        self._decoder = LineDecoder(self._versions, self._pending, side, on_recovery)
        self._chunks = self._decoder.chunks
        # The shortcut for writing updates, and the revision of the hooks that it was made for.
        self._write_update: Hook
        self._update_revision: object = None
        self._update_class: type | None = None

    @property
    def side(self) -> Side:
        """Our own role."""
        return self._side

    @property
    def codec(self) -> Codec:
        """The codec of the version in use."""
        return self._versions.current

    @property
    def pending(self) -> dict[Id, str]:
        """The methods of our unanswered requests, by id. Fail these when the stream ends."""
        return {id: method for id, (method, _) in self._pending.items()}

    def receive(self, chunk: bytes | bytearray | memoryview) -> list[Message]:
        """The messages that this slice of the stream completes. `b""` marks the end of the stream.

        Bad input never raises: each bad line is one `Invalid`, and the stream goes on.
        """
        if type(chunk) is not bytes:
            chunk = bytes(memoryview(chunk))
        if len(chunk) <= self._lines.room:  # Callers often pass one whole line, which needs no cutting.
            message: Message | None = self._chunks.latest(chunk)
            if message is not None:
                return [message]
            if chunk.find(0x0A) + 1 == len(chunk) > 0:
                message = self._decoder.read(chunk)
                return [] if message is None else [message]
        messages: list[Message] = []
        chunks, read = self._chunks, self._decoder.read
        for line in self._lines.split(chunk):
            if not isinstance(line, bytes):
                messages.append(self._decoder.overlong(line, self._lines.limit))
            elif (message := chunks.latest(line)) is not None or (message := read(line)) is not None:
                messages.append(message)
        return messages

    def receive_message(self, data: bytes | bytearray | memoryview | str) -> Message:
        """One whole message, from a transport that frames its own. It may span lines, and need end in none.

        Bad input never raises, and is an `Invalid`.
        """
        return self._decoder.read_whole(as_line(data), self._lines)

    def forget(self, id: Id) -> None:
        """Stop waiting for a request, if it is pending. An answer that still comes has no `method`."""
        self._decoder.end_request(id)

    def send(self, message: Request | Notification | Response | ErrorResponse) -> bytes:
        """The line for a message, whichever side normally sends it. A request becomes pending."""
        if type(message) is Notification:
            if message.method == UPDATE and self._update_revision is self._versions.routes.revision:
                line: bytes = self._write_update(message.params)
                return line
            return self._send_notification(message.method, message.params)
        if type(message) is Request:
            return self._send_request(message.id, message.method, message.params)
        if type(message) is Response:
            return self._send_result(message.id, message.method, message.result, is_relayed=True)
        if type(message) is ErrorResponse:
            return self._send_error(message.id, message.error)
        raise EncodeError(f"expected a request, a notification or a response, found {describe(message)}", "$")

    @overload
    def request(self, params: Typed) -> tuple[int, bytes]: ...
    @overload
    def request(self, params: Params, method: str) -> tuple[int, bytes]: ...
    def request(self, params: object, method: str | None = None) -> tuple[int, bytes]:
        """A fresh id and the line of a request. Only an unregistered extension needs its `method`."""
        if method is None:
            route = self._versions.routes.requests_by_class.get(type(params))
            route = route or routes_of(self._versions.owner(params)).for_params(type(params), True)
            method = self._name_to_send(route)
        id = self._next_id
        while id in self._pending:
            id += 1
        line = self._send_request(id, method, params)
        self._next_id = id + 1
        return id, line

    @overload
    def notify(self, params: Typed) -> bytes: ...
    @overload
    def notify(self, params: Params, method: str) -> bytes: ...
    def notify(self, params: object, method: str | None = None) -> bytes:
        """The line of a notification. Only an unregistered extension needs its `method`."""
        if method is None:
            if type(params) is self._update_class and self._update_revision is self._versions.routes.revision:
                line: bytes = self._write_update(params)
                return line
            method = self._name_to_send(self._versions.routes.for_params(type(params), False))
        return self._send_notification(method, params)

    def respond(self, request: Request, result: object) -> bytes:
        """The line that answers `request` with `result`, which must be of its method's result type."""
        return self._send_result(request.id, request.method, result, is_relayed=False)

    def fail(self, request: Request, error: ErrorObject | DecodeError) -> bytes:
        """The line that answers `request` with this version's `Error`, an `RpcError` or a `DecodeError`."""
        if isinstance(error, DecodeError | RpcError):
            error = self.codec.types.Error(**outgoing.error_fields(error))
        return self._send_error(request.id, error)

    def text_stream(
        self,
        session_id: str,
        *,
        chunk: type[Chunk] | None = None,
        message_id: str | None = None,
        meta: JsonObject | None = None,
    ) -> Callable[[str], bytes]:
        """A function from a token of text to its `session/update` line. All the rest is encoded once.

        `chunk` is `AgentMessageChunk` unless you pass another, such as `AgentThoughtChunk`. v2 needs
        a `message_id`, and gets a random one if there is none, so make one stream for each message.
        """
        types = self.codec.types
        if message_id is None and self.codec.version > 1:
            from uuid import uuid4

            message_id = str(uuid4())
        kind: Any = chunk or types.AgentMessageChunk
        if (
            not (isinstance(kind, type) and issubclass(kind, types.ContentChunk))
            or kind is types.ContentChunk
        ):
            raise EncodeError(f"expected a subclass of v{self.codec.version}.ContentChunk, found {kind!r}")
        return token_writer(self._versions.routes, kind, session_id, message_id, meta)

    def _name_to_send(self, route: Route) -> str:
        if self._side not in route.sent_by:
            raise EncodeError(f"the {self._side} does not send {route.name}", "$.method")
        return route.name

    def _send_notification(self, method: str, params: object) -> bytes:
        routes = self._versions.routes
        route = routes.require(method, False)
        if method == UPDATE:
            self._write_update = routes.writers.once(update_writer, routes)
            self._update_revision = routes.revision
            self._update_class = route.params.annotation if self._side in route.sent_by else None
        return outgoing.notification_line(route, method, params)

    def _send_request(self, id: Id, method: str, params: object) -> bytes:
        versions = self._versions
        routes = routes_of(versions.owner(params)) if method in HANDSHAKES else versions.routes
        route = (type(method) is str and routes.requests.get(method)) or routes.require(method, True)
        line = outgoing.call_line(outgoing.start_with_id(routes, id), route, method, params)
        if id in self._pending and self._pending[id][0] != method:
            raise EncodeError(f"this id is pending for {quote(self._pending[id][0])}", "$.id")
        self._pending[id] = (method, route)
        if route.is_handshake:
            versions.begin(versions.owner(params), id, ours=True)
        return line

    def _send_result(self, id: Id, method: str | None, result: Any, *, is_relayed: bool) -> bytes:
        versions = self._versions
        if method is not None and method not in HANDSHAKES:
            routes = versions.routes
            route = (type(method) is str and routes.requests.get(method)) or routes.require(method, True)
            return outgoing.result_line(routes, id, route, result)
        codec = versions.owner(result)
        is_handshake = isinstance(result, codec.types.InitializeResponse)
        routes = routes_of(codec) if is_handshake else versions.routes
        route = routes.opaque if method is None else routes.require(method, True)
        line = outgoing.result_line(routes, id, route, result)
        if is_handshake:
            announced = result.protocol_version
            # A relay passes on a version that it does not speak, for the client to refuse.
            if announced != codec.version and (announced in versions.codecs or not is_relayed):
                reason = f"expected {codec.version} in a {class_name(type(result))}, found {announced}"
                raise EncodeError(reason, "$.result.protocolVersion")
            versions.succeed(codec, id, ours=False)
        elif method is None:
            versions.confirm(id)
        return line

    def _send_error(self, id: Id, error: object) -> bytes:
        line = outgoing.error_line(self._versions.routes, id, error)
        self._versions.abandon(id, ours=False)
        return line


def reading_parts_of(connection: Connection) -> tuple[Lines, LineDecoder]:
    """The way in for `aio`, which decodes each line only when its turn has come."""
    return connection._lines, connection._decoder
