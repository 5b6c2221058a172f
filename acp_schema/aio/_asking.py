"""Our own requests, from the line that asks to the release of the answer."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from acp_schema._codec.codec import routes_of
from acp_schema._common.content import TakesSystemPrompt
from acp_schema._connection.connection import Connection
from acp_schema._errors import Code, RpcError
from acp_schema._model.messages import ErrorObject, ErrorResponse, Invalid, Response
from acp_schema.aio._inbox import EVERY_SESSION, Inbox, session_of
from acp_schema.aio._link import ConnectionClosed
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._serving import MOST_RUNNING, BadAnswer, Call, Calls

MOST_IN_FLIGHT = MOST_RUNNING // 2
"""Further requests wait for a place, so that two of our peers do not overload each other."""


def exception_for(error: ErrorObject) -> RpcError:
    return RpcError(error.code, error.message, error.data)


class Waiter:
    """A caller that is to go on only when the notifications ahead of its answer have been handled."""

    __slots__ = ("_inbox", "_notification", "_session_id", "call", "future", "worker")

    def __init__(self, inbox: Inbox, call: Call | None, session_id: object) -> None:
        self._inbox = inbox
        self._session_id = session_id
        self.future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.call = call
        self.worker = inbox.running_handler()
        self._notification = self.worker and self.worker.current

    @property
    def holds_up_a_lane(self) -> bool:
        return self.worker is not None and self.worker.current is self._notification

    def release(self, outcome: object) -> None:
        if not self._inbox.has_lanes or self.holds_up_a_lane:  # In the latter case it would wait for itself.
            return self.settle(outcome)
        # A lane that is waiting for the peer may be waiting for the very request that this caller serves.
        skip_asking = self.call is not None and self.call.is_running
        self._inbox.when_handled(self._session_id, partial(self.settle, outcome), skip_asking=skip_asking)

    def settle(self, outcome: object) -> None:
        if self.future.done():
            return
        if isinstance(outcome, Exception):
            self.future.set_exception(outcome)
            self.future.exception()  # Or asyncio complains, if the caller is cancelled before it looks.
        else:
            self.future.set_result(outcome)


class Requests:
    def __init__(
        self, connection: Connection, inbox: Inbox, outbox: Outbox, calls: Calls, regulate: Callable[[], None]
    ) -> None:
        self._connection = connection
        self._inbox = inbox
        self._outbox = outbox
        self._calls = calls
        self._regulate = regulate
        self._queued = 0
        self._head_of_queue = asyncio.Lock()
        self._has_room = asyncio.Event()
        self.open: dict[Any, Waiter] = {}
        self._of_handlers: dict[Waiter, int | None] = {}
        """The waits that notifications' handlers have led to, each with its request's id, if it has one."""
        self.on_sent: Callable[[Any], None] = lambda _: None
        """Called with the params of each request about a session."""
        self.closed: ConnectionClosed | None = None

    def waiter(self, session_id: object) -> Waiter:
        return Waiter(self._inbox, self._calls.current(), session_id)

    async def ask(
        self,
        params: Any,
        method: Any = None,
        *,
        call: Call | None = None,
        is_unwanted: Callable[[], bool] | None = None,
        announces_giving_up: bool = True,
    ) -> Any:
        """`call` is the one that this is asked for. By default, that whose handler has led here.

        If `is_unwanted` after a wait for a place, the request is not sent, and counts as cancelled.
        """
        # Setting a session up may bring updates of others, such as the one that a fork makes.
        session_id = None if isinstance(params, TakesSystemPrompt) else session_of(params)
        waiter = Waiter(self._inbox, call or self._calls.current(), session_id or EVERY_SESSION)
        # A handler's request takes no place, since all may be taken by requests that wait for it.
        if (self._queued or len(self.open) >= MOST_IN_FLIGHT) and not (waiter.call or waiter.worker):
            await self._wait_for_a_place()
            if is_unwanted and is_unwanted():
                raise RpcError.cancelled()
        if closed := self.closed or self._outbox.closed:
            raise closed.again()
        id, line = self._connection.request(params, method)
        self.open[id] = waiter
        watcher = waiter.call and waiter.call.watcher
        if watcher:
            watcher.on_request(
                id, method or routes_of(self._connection.codec).for_params(type(params), True).name
            )
        self._outbox.add_awaited(line)
        if session_id is not None:
            self.on_sent(params)
        try:
            return await (self.wait(waiter, id) if waiter.worker else waiter.future)
        except asyncio.CancelledError:
            self.withdraw(id, announce=announces_giving_up)
            raise
        finally:
            if watcher:
                watcher.on_request_over(id)
            if self._queued:
                self._has_room.set()

    async def wait(self, waiter: Waiter, id: int | None = None) -> Any:
        """Wait for the peer. If a notification's handler does, nothing that the peer needs waits for it."""
        if waiter.worker is None:
            return await waiter.future
        self._of_handlers[waiter] = id
        waiter.worker.begin_asking()
        try:
            self._regulate()
            return await waiter.future
        finally:
            waiter.worker.is_asking -= 1
            del self._of_handlers[waiter]

    async def _wait_for_a_place(self) -> None:
        self._queued += 1
        try:
            async with self._head_of_queue:
                while len(self.open) >= MOST_IN_FLIGHT:
                    self._has_room.clear()
                    await self._has_room.wait()
        finally:
            self._queued -= 1

    def withdraw(self, id: int, *, announce: bool, error: Exception | None = None) -> None:
        """Give up on a request, if it is still open. Its caller gets `error`, or is cancelled."""
        if waiter := self.open.pop(id, None):
            self._connection.forget(id)
            waiter.settle(error) if error else waiter.future.cancel()
            if announce:
                notice = self._connection.codec.types.CancelRequestNotification(request_id=id)
                self._outbox.add(self._connection.notify(notice))

    def take(self, answer: Response | ErrorResponse | Invalid) -> bool:
        """Pass an answer on, and return whether anybody was waiting for it."""
        waiter = None if answer.method is None else self.open.pop(answer.id, None)
        if waiter is None:
            return False
        if isinstance(answer, Response):
            waiter.release(answer.result)
        elif isinstance(answer, ErrorResponse):
            waiter.release(exception_for(answer.error))
        else:
            waiter.release(
                BadAnswer(answer.error.reason, answer.error.path, answer.error.code, answer.error.data)
            )
        return True

    def hold_up_a_lane(self) -> bool:
        return any(waiter.holds_up_a_lane and not waiter.future.done() for waiter in self._of_handlers)

    def free_the_lanes(self) -> None:
        for waiter, id in self._of_handlers.items():
            if waiter.holds_up_a_lane:
                error = RpcError(Code.OVERLOADED, "Too many notifications are queued ahead of the answer.")
                waiter.settle(error) if id is None else self.withdraw(id, announce=True, error=error)

    def close(self, closed: ConnectionClosed) -> None:
        self.closed = self.closed or closed
        for id in list(self.open):
            self.withdraw(id, announce=False, error=self.closed.again())
