"""Our end of one connection: joins a link, a `Connection` and the handlers, and winds them down."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, Literal, TypedDict

from acp_schema._codec.codec import Codec
from acp_schema._connection.connection import Connection, reading_parts_of
from acp_schema._connection.incoming import no_such_method
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT, as_line
from acp_schema._connection.negotiation import codec_list
from acp_schema._connection.salvage import Salvage
from acp_schema._errors import Code
from acp_schema._faults import quote
from acp_schema._hooks.recovery import Recovery
from acp_schema._model.messages import ErrorResponse, Invalid, Notification, Request
from acp_schema._model.methods import HANDSHAKES, PERMISSION, PROMPT, UPDATE, Side
from acp_schema.aio._asking import Requests, exception_for
from acp_schema.aio._handlers import Handlers, HandlerTable
from acp_schema.aio._handshake import Gate, Handshake
from acp_schema.aio._inbox import LEAST_WEIGHT, Handler, Inbox
from acp_schema.aio._link import ConnectionClosed, Link, logger
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._peer import Peer
from acp_schema.aio._prompts import Prompts
from acp_schema.aio._serving import Calls
from acp_schema.aio._turns import Turns

GRACE = 2.0
MOST_QUEUED_BYTES = 64 * 1024 * 1024
MOST_UNREAD_REPLY_BYTES = 8 * 1024 * 1024
_STRETCH = 8
"""How far those two limits give where to stop reading could be a deadlock."""


class Options(TypedDict, total=False):
    """The keyword arguments that every way of connecting takes."""

    trace: Callable[[Literal["in", "out"], bytes], object]
    """Called with each line that is read or written, with its newline."""
    max_line_bytes: int
    """The longest line or WebSocket message to accept. The default is 32 MiB."""
    grace: float
    """How many seconds each step of closing may take. The default is 2."""


class Endpoint:
    def __init__(
        self, link: Link, handlers: Handlers, codec: Codec | Sequence[Codec], side: Side, options: Options
    ) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        limit = options.get("max_line_bytes", DEFAULT_LINE_LIMIT)
        self.grace = options.get("grace", GRACE)
        self._link = link
        self._handlers = HandlerTable(handlers, codec_list(codec), side)
        self._connection = Connection(codec, side=side, max_line_bytes=limit, on_recovery=_log_recovery)
        self._tracer = options.get("trace")
        self._lines, self._decoder = reading_parts_of(self._connection)
        self._outbox = Outbox(link, self._tracer and partial(self._trace, "out"))
        self._inbox = Inbox(self, self._decoder)
        self._calls = Calls(self._connection, self._outbox)
        self._requests = Requests(self._connection, self._inbox, self._outbox, self._calls, self.regulate)
        parts = self._outbox, self._calls, self._requests
        self._prompts = Prompts(self._connection, self._inbox, *parts)
        turn_handler, handshake = self._handlers.turn_handler, Handshake()
        self._turns = turn_handler and Turns(turn_handler, self._connection, *parts)
        self._gate = Gate(handshake, self._inbox, self._calls, is_open=side == "client")
        self._is_reading = True
        self._unfinished_bytes = 0
        self._ended = asyncio.Event()
        self.peer = Peer(self._connection, *parts, self._prompts, handshake, self._ended)

    def start(self) -> None:
        self._link.start(self)

    # What the link calls.

    def receive(self, chunk: bytes) -> None:
        self._unfinished_bytes += len(chunk)
        lines = self._lines.split(chunk)
        if self._tracer:
            for line in lines:
                self._trace("in", line if isinstance(line, bytes) else line.head + b"...\n")
        self._take(lines)

    def receive_message(self, message: bytes | str) -> None:
        line = as_line(message)
        self._unfinished_bytes = len(line)
        if self._tracer:
            self._trace("in", line)
        self._take([self._decoder.read_whole(line, self._lines)])

    def on_written(self) -> None:
        self._outbox.on_written()
        self.regulate()

    def end_input(self, closed: ConnectionClosed) -> None:
        if self._lines.room < 0:  # The last line has no newline.
            self.receive(b"")
        self._inbox.put([partial(self._end, closed)])

    def end_output(self, closed: ConnectionClosed) -> None:
        self._outbox.close(closed)
        self.cancel_calls()
        self._inbox.put([partial(self._end, closed)])

    def _take(self, messages: list[Any]) -> None:
        if messages:
            self._inbox.message_weight = max(LEAST_WEIGHT, self._unfinished_bytes // len(messages))
            self._unfinished_bytes = 0
            self._inbox.put(messages)
            self.regulate()

    def _trace(self, direction: Literal["in", "out"], line: bytes) -> None:
        assert self._tracer is not None
        try:
            self._tracer(direction, line)
        except Exception:
            logger.exception("The trace hook failed")

    # What the inbox calls.

    def regulate(self) -> None:
        queued, unread = self._inbox.weight + self._gate.held_weight, self._outbox.unread_replies
        is_full = queued > (MOST_QUEUED_BYTES if self._is_reading else MOST_QUEUED_BYTES // 2)
        if is_full and self._requests.hold_up_a_lane():
            is_full = queued > _STRETCH * MOST_QUEUED_BYTES
            if is_full:
                self._requests.free_the_lanes()
        # If we await answers too, the peer may have stopped reading for the same reason.
        is_unread = unread > MOST_UNREAD_REPLY_BYTES * (_STRETCH if self._requests.open else 1)
        if self._is_reading == (is_full or is_unread):
            self._is_reading = not self._is_reading
            self._link.set_reading(self._is_reading)

    def handler_of(self, notification: Notification) -> Handler | None:
        method, params = notification.method, notification.params
        if method == UPDATE:
            if self._prompts.marks_turns[type(params.update)]:
                self._prompts.observe(params)
            elif handler := self._handlers[method, type(params)]:
                self._inbox.chunk_handlers[type(params.update)] = handler
                return handler
        else:
            has_cancelled = method == "$/cancel_request" and self._calls.cancel(params.request_id)
            if not (has_cancelled or self._gate.lets_through(notification)):
                return None
            if method == "session/cancel" and self._turns:
                self._turns.cancel(params.session_id)
        return self._handlers[method, type(params)]

    def dispatch(self, message: Any) -> None:
        if type(message) is Salvage:
            message = self._decoder.overlong(message, self._lines.limit)
        if type(message) is Request:
            if self._gate.lets_through(message):
                self._serve(message)
        elif type(message) is Invalid:
            if not message.is_response and self._gate.holds(message):
                return
            is_unknown = message.error.code == Code.METHOD_NOT_FOUND
            (logger.info if is_unknown else logger.warning)("Refused a line: %s", message.error)
            if message.reply is not None:
                self._outbox.reply(message.reply)
            if message.is_response:
                self._requests.take(message)
        elif not self._requests.take(message):
            if type(message) is ErrorResponse and message.id is None:
                logger.warning("The peer reports %s", exception_for(message.error))
            else:
                logger.debug("Dropped an answer that nobody awaits, with the id %.80a", message.id)

    def _serve(self, request: Request) -> None:
        handler = self._handlers[request.method, type(request.params)]
        if self._outbox.closed:
            return
        if self._turns and request.method == PROMPT:
            self._turns.start(request, self.peer)
        elif self._turns and request.method == "session/close":
            self._turns.close_session(request, handler, self.peer)
        elif handler is None:
            reason = f"the {self._connection.side} does not serve {quote(request.method)}"
            self._calls.refuse(request, no_such_method(reason, request.method))
        elif request.method in HANDSHAKES:
            self._gate.serve_handshake(request, handler, self.peer)
        elif request.method == PERMISSION:
            self._prompts.serve_question(request, handler, self.peer)
        else:
            self._calls.start(request, handler, self.peer)

    # Winding down.

    def _end(self, closed: ConnectionClosed) -> None:
        self._requests.close(closed)
        self._prompts.close()
        self._ended.set()

    def cancel_calls(self) -> None:
        for call in self._calls.running:
            call.cancel()

    @asynccontextmanager
    async def closing(self) -> AsyncIterator[None]:
        """Close on leaving, and leave no task. Unless an exception is passing, finish what has been read."""
        try:
            try:
                yield
                await self._finish_work()
            finally:
                await self._stop_tasks()
                await self.flush()
        finally:
            self._outbox.close(self._requests.closed or ConnectionClosed())
            await self._link.close()

    async def wait_ended(self) -> None:
        """Wait, for the grace period at most, until all that the peer has sent has been read."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self.grace):
                await self._ended.wait()

    async def flush(self) -> None:
        """Wait, for the grace period at most, until all that has been sent has gone."""
        with suppress(TimeoutError, ConnectionClosed):
            async with asyncio.timeout(self.grace):
                await self._outbox.take_turn()

    async def hang_up(self) -> None:
        """Send nothing more. What the peer still sends is handled."""
        self.cancel_calls()
        await self.flush()
        self._outbox.close(ConnectionClosed())

    async def _finish_work(self) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self.grace
        while True:  # The answer to `initialize` lets the requests behind it start.
            await self._inbox.drain(self.grace)
            if not self._calls.running or loop.time() >= deadline:
                return
            await asyncio.wait([call.task for call in self._calls.running], timeout=deadline - loop.time())

    async def _stop_tasks(self) -> None:
        self._inbox.close()
        self.cancel_calls()
        self._end(ConnectionClosed())
        tasks = {*self._inbox.tasks, *(call.task for call in self._calls.running)}
        overdue = self._inbox.tasks.copy()
        while tasks:
            for task in overdue:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=max(self.grace, GRACE))
            overdue = tasks


def _log_recovery(recovery: Recovery) -> None:
    # Peers advertise much that a build has no flag for, and nothing is lost by that.
    (logger.info if "apabilities." in recovery.path else logger.warning)("Tolerated %s", recovery)
