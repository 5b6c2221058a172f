"""Runs each of the peer's requests in a task of its own, and sees that it gets exactly one answer."""

import asyncio
from collections.abc import Callable, Hashable
from contextvars import ContextVar, copy_context
from typing import Protocol

from acp_schema._connection.connection import Connection
from acp_schema._connection.outgoing import error_fields
from acp_schema._errors import Code, DecodeError, RpcError, UsageError
from acp_schema._faults import quote
from acp_schema._model.messages import Id, Request
from acp_schema.aio._inbox import Handler
from acp_schema.aio._link import is_only_closed, logger
from acp_schema.aio._outbox import Outbox

MOST_RUNNING = 16_384

# The peer learns of the session, or of the version, only from the answer.
_ANSWERED_AHEAD_OF_UPDATES = ("session/new", "session/fork", "initialize")


class BadAnswer(DecodeError):
    """An answer that we could not read.

    If a handler lets it out, that is no fault of the handler's params.
    """


class Watcher(Protocol):
    """Hears of what a handler sends."""

    def before_sending(self) -> None: ...
    def on_request(self, id: int, method: str) -> None: ...
    def on_request_over(self, id: int) -> None: ...


class Call:
    """One of the peer's requests."""

    __slots__ = (
        "group",
        "held",
        "if_cancelled",
        "is_answered",
        "is_cancelled",
        "is_running",
        "on_answer",
        "owner",
        "request",
        "task",
        "watcher",
    )

    task: asyncio.Task[None]

    def __init__(self, owner: "Calls", request: Request, group: Hashable) -> None:
        self.owner = owner
        self.request = request
        self.group = group
        self.is_running = self.is_answered = self.is_cancelled = False
        self.if_cancelled: object = None
        """The result to answer with once it has been cancelled, in place of an error."""
        self.held: list[bytes] | None = [] if request.method in _ANSWERED_AHEAD_OF_UPDATES else None
        """The updates to send right after the answer."""
        self.watcher: Watcher | None = None
        self.on_answer: Callable[[object], None] | None = None
        """Called with the result or the error, when that has been sent."""

    def cancel(self) -> None:
        """Only the first time counts, so that the handler's clean-up is not cut short."""
        if not self.is_cancelled:
            self.is_cancelled = True
            if self.is_running:
                self.task.cancel()


_CALL: ContextVar[Call | None] = ContextVar("acp_schema.call", default=None)


class Calls:
    def __init__(self, connection: Connection, outbox: Outbox) -> None:
        self._connection = connection
        self._outbox = outbox
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()
        self._by_id: dict[Id, Call] = {}
        self._by_group: dict[Hashable, dict[Call, None]] = {}
        self.running: set[Call] = set()

    def current(self) -> Call | None:
        """The call whose handler has led to this point."""
        call = _CALL.get()
        return call if call is not None and call.owner is self else None

    def in_group(self, group: Hashable) -> list[Call]:
        return list(self._by_group.get(group, ()))

    def start(self, request: Request, handler: Handler, peer: object, group: Hashable = None) -> Call | None:
        if len(self.running) >= MOST_RUNNING:
            reason = f"More than the limit of {MOST_RUNNING} requests are running."
            self.refuse(request, RpcError(Code.OVERLOADED, reason))
            return None
        call = self._by_id[request.id] = Call(self, request, group)
        self.running.add(call)
        if group is not None:
            self._by_group.setdefault(group, {})[call] = None
        call.task = self._loop.create_task(self._run(call, handler, peer), context=self._context.copy())
        return call

    def cancel(self, id: Id) -> bool:
        """Return whether the request was still unanswered."""
        if call := self._by_id.get(id):
            call.cancel()
        return call is not None

    def answer(self, call: Call, result: object) -> None:
        """Raises `UsageError` for a result that cannot be written.

        A call that has its answer ignores this.
        """
        if not call.is_answered:
            self._finish(call, result, self._connection.respond(call.request, result))

    def refuse(self, request: Request, error: RpcError | DecodeError) -> None:
        self._outbox.reply(self._connection.fail(request, error))

    def error_for(self, call: Call, error: BaseException) -> RpcError:
        """What the peer is told of an exception in a handler. An unexpected one is logged, and not told."""
        while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
            error = error.exceptions[0]
        if isinstance(error, DecodeError) and not isinstance(error, BadAnswer):
            error = RpcError(**error_fields(error))
        if isinstance(error, RpcError):
            try:
                self._connection.codec.encode(self._connection.codec.types.Error(**error_fields(error)))
                return error
            except UsageError as unwritable:
                error = unwritable
        if is_only_closed(error):
            logger.info("The handler of %s ended: %s", quote(call.request.method), error)
        elif not isinstance(error, asyncio.CancelledError):
            logger.error("The handler of %s failed", quote(call.request.method), exc_info=error)
        if call.is_cancelled or isinstance(error, asyncio.CancelledError):
            return RpcError.cancelled()
        return RpcError(Code.INTERNAL_ERROR, "Internal error.")

    async def _run(self, call: Call, handler: Handler, peer: object) -> None:
        _CALL.set(call)
        call.is_running = True
        try:
            if call.is_cancelled:
                raise asyncio.CancelledError
            self.answer(call, await handler(call.request.params, peer))
        except (Exception, asyncio.CancelledError, BaseExceptionGroup) as error:
            failure = self.error_for(call, error)
            if call.is_cancelled and call.if_cancelled is not None:
                self.answer(call, call.if_cancelled)
            elif not call.is_answered:
                self._finish(call, failure, self._connection.fail(call.request, failure))
        finally:
            self.running.remove(call)
            del call.task  # The task's context holds the call, and a cycle would wait for the collector.
            call.is_running = False
            if call.group is not None:
                del self._by_group[call.group][call]
                if not self._by_group[call.group]:
                    del self._by_group[call.group]

    def _finish(self, call: Call, outcome: object, line: bytes) -> None:
        call.is_answered = True
        if self._by_id.get(call.request.id) is call:
            del self._by_id[call.request.id]
        self._outbox.reply(line)
        if call.held is not None:
            held, call.held = call.held, None
            for update in held:
                self._outbox.reply(update)
        if call.on_answer is not None:
            call.on_answer(outcome)
