"""One end of an ACP stream: bytes in and messages out, messages in and lines out.

A connection owns three pieces of state: the unfinished line, the requests that we have sent and
that await an answer, and the protocol version. It keeps nothing of the peer's requests, so a peer
cannot make it grow. Nor does it police the order of calls, so that a proxy or a checker can join a
stream midway: refusing a request before `initialize` is the agent's job.
"""

from collections.abc import Callable, Sequence
from typing import get_args

from acp_schema._codec.codec import Codec
from acp_schema._codec.routes import Route
from acp_schema._codec.writing import write_payload
from acp_schema._connection.chunk_writer import token_writer
from acp_schema._connection.chunks import UPDATE
from acp_schema._connection.frames import Frames
from acp_schema._connection.incoming import Inbox
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT, Lines, Overlong
from acp_schema._connection.negotiation import HANDSHAKES, Versions
from acp_schema._connection.outgoing import call_line, error_fields, error_line, result_line
from acp_schema._connection.tables import Tables
from acp_schema._errors import DecodeError, EncodeError, UsageError
from acp_schema._faults import describe, gated, quote
from acp_schema._hooks.recovery import Listener
from acp_schema._model.features import PROXY_CHAINS
from acp_schema._model.markers import JsonObject
from acp_schema._model.messages import ErrorResponse, Id, Message, Notification, Request, Response
from acp_schema._model.methods import Side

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
        codecs = [codec] if isinstance(codec, Codec) else codec
        if side not in get_args(Side):
            raise UsageError(f"expected 'agent', 'client' or 'proxy' as the side, found {side!r}")
        if side == "proxy" and not all(PROXY_CHAINS in codec.features for codec in codecs):
            raise gated("the side 'proxy'", (PROXY_CHAINS,)).for_writer("")
        if max_line_bytes < _SMALLEST_LINE_LIMIT:
            raise UsageError(f"max_line_bytes must be at least {_SMALLEST_LINE_LIMIT}")
        self._side: Side = side
        self._lines = Lines(max_line_bytes)
        self._pending: dict[Id, tuple[str, Route]] = {}
        self._next_id = 0
        self._listening = on_recovery is not None
        self._versions = Versions(codecs, self._use)
        self._inbox = Inbox(self._versions, self._pending, on_recovery)
        self._use(self._versions.current)

    @property
    def side(self) -> Side:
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
            recall = self._frames.latest_chunk
            message: Message | None = recall(chunk) or self._frames.read(chunk)
            if message is not None:
                return [message]
            if chunk.find(0x0A) + 1 == len(chunk) > 0:
                message = self._inbox.read(chunk)
                return [] if message is None else [message]
        messages: list[Message] = []
        for line in self._lines.split(chunk):
            if type(line) is Overlong:
                messages.append(self._inbox.overlong(line, self._lines.limit))
            elif (
                message := self._frames.latest_chunk(line)
                or self._frames.read(line)
                or self._inbox.read(line)
            ):
                messages.append(message)
        return messages

    def send(self, message: Request | Notification | Response | ErrorResponse) -> bytes:
        """The line for a message, whichever side normally sends it. A request becomes pending."""
        if type(message) is Notification:
            try:
                write = self._tables.writers_by_method[message.method]
            except (KeyError, TypeError):
                write = self._tables.writer_for_method(message.method)
            line: bytes = write(message.params)
            return line
        if type(message) is Request:
            return self._send_request(message.id, message.method, message.params)
        if type(message) is Response:
            return self._send_result(message.id, message.method, message.result)
        if type(message) is ErrorResponse:
            return self._send_error(message.id, message.error)
        raise EncodeError(f"expected a request, a notification or a response, found {describe(message)}", "$")

    def request(self, params: object, method: str | None = None) -> tuple[int, bytes]:
        """A fresh id and the line of a request. Only an unregistered extension needs its `method`."""
        if method is None:
            method = self._tables.methods_by_class.get(type(params))
        if method is None:
            method = self._tables_of(self._versions.owner(params)).request_method(type(params))
        id = self._next_id
        while id in self._pending:
            id += 1
        line = self._send_request(id, method, params)
        self._next_id = id + 1
        return id, line

    def notify(self, params: object, method: str | None = None) -> bytes:
        """The line of a notification. Only an unregistered extension needs its `method`."""
        if method is not None:
            return self.send(Notification(method, params))
        write = self._tables.writers_by_class.get(type(params)) or self._tables.writer_for_class(type(params))
        line: bytes = write(params)
        return line

    def respond(self, request: Request, result: object) -> bytes:
        """The line that answers `request` with `result`, which must be of its method's result type."""
        return self._send_result(request.id, request.method, result)

    def fail(self, request: Request, error: object) -> bytes:
        """The line that answers `request` with an `Error` of this version, or with a `DecodeError`."""
        if isinstance(error, DecodeError):
            error = self.codec.types.Error(**error_fields(error))
        return self._send_error(request.id, error)

    def text_stream(
        self,
        session_id: str,
        *,
        chunk: type | None = None,
        message_id: str | None = None,
        meta: JsonObject | None = None,
    ) -> Callable[[str], bytes]:
        """A function from a token of text to its `session/update` line. All the rest is encoded once.

        `chunk` is `AgentMessageChunk` unless you pass another, such as `AgentThoughtChunk`. v2 needs
        a `message_id`, and gets a random one if there is none, so make one stream for each message.
        """
        types, notification = self.codec.types, self.codec._routes.require(UPDATE, False).params
        if message_id is None and self.codec.version > 1:
            from uuid import uuid4

            message_id = str(uuid4())
        kind = chunk or types.AgentMessageChunk
        if not (isinstance(kind, type) and issubclass(kind, types.ContentChunk)):
            raise EncodeError(f"expected a subclass of v{self.codec.version}.ContentChunk, found {kind!r}")

        def write(token: str) -> bytes:
            update = kind(types.TextContent(token), message_id=message_id, meta=meta)
            return self.send(Notification(UPDATE, notification(session_id=session_id, update=update)))

        return token_writer(write)

    def _tables_of(self, codec: Codec) -> Tables:
        tables: Tables = codec._build.once(Tables, codec._routes, self._side)
        return tables

    def _use(self, codec: Codec) -> None:
        self._tables = self._tables_of(codec)
        self._frames = Frames(self._tables, listening=self._listening)
        self._inbox.use(codec, self._tables, self._frames)

    def _send_request(self, id: Id, method: str, params: object) -> bytes:
        codec, tables = self._versions.current, self._tables
        if is_handshake := method in HANDSHAKES:
            codec = self._versions.owner(params)
            tables = self._tables_of(codec)
        route = codec._routes.require(method, True)
        written_id = write_payload(tables.write_id, id, "$.id")
        line = call_line(written_id, method, write_payload(route.write_params, params, "$.params"))
        if id in self._pending and self._pending[id][0] != method:
            raise EncodeError(f"this id is pending for {quote(self._pending[id][0])}", "$.id")
        self._pending[id] = (method, route)
        if is_handshake:
            self._versions.begin(codec, id, ours=True)
        return line

    def _send_result(self, id: Id, method: str | None, result: object) -> bytes:
        may_be_handshake = method is None or method in HANDSHAKES
        codec = self._versions.owner(result) if may_be_handshake else self._versions.current
        route = codec._routes.opaque if method is None else codec._routes.require(method, True)
        line = result_line(
            write_payload(self._tables.write_id, id, "$.id"),
            write_payload(route.write_result, result, "$.result"),
        )
        if may_be_handshake:
            self._versions.end(codec, id, ours=False)
        return line

    def _send_error(self, id: Id, error: object) -> bytes:
        written_id = b"null" if id is None else write_payload(self._tables.write_id, id, "$.id")
        line = error_line(written_id, write_payload(self._tables.write_error, error, "$.error"))
        self._versions.end(None, id, ours=False)
        return line
