"""Takes messages in the order of their arrival, and calls the handlers of notifications.

One worker calls those handlers, which costs no task for each. If a handler waits, the worker stays with it
and becomes the *lane* of that session, where the session's later notifications queue. A new worker goes on
with the rest. So nothing else, a cancellation least of all, ever waits for a handler that is waiting.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Hashable
from contextvars import ContextVar, copy_context
from functools import partial
from typing import Any, Protocol, TypeAlias

from acp_schema._connection.incoming import LineDecoder
from acp_schema._faults import quote
from acp_schema._model.messages import Notification
from acp_schema.aio._link import is_only_closed, logger

Handler: TypeAlias = Callable[[Any, Any], Awaitable[Any]]

EVERY_SESSION = object()
LEAST_WEIGHT = 1024
"""What a queued message counts for, in bytes, however short it is."""

_COULD_NOT_DEAL = "A message could not be dealt with"
_CANCELLATIONS = ("session/cancel", "$/cancel_request")


class Dispatcher(Protocol):
    @property
    def peer(self) -> object: ...
    def handler_of(self, notification: Notification) -> Handler | None: ...
    def dispatch(self, message: Any) -> None:
        """Deal with anything but a notification, without waiting."""

    def regulate(self) -> None:
        """Start or stop reading."""


def session_of(params: Any) -> str | None:
    session_id = params.get("sessionId") if type(params) is dict else getattr(params, "session_id", None)
    return session_id if isinstance(session_id, str) else None


def _lane_key(notification: Notification) -> Hashable:
    session_id = session_of(notification.params)
    return (notification.method, session_id) if notification.method in _CANCELLATIONS else session_id


class Worker:
    def __init__(self, inbox: "Inbox") -> None:
        self.inbox = inbox
        self.current: Notification | None = None
        """The notification whose handler is running."""
        self.is_asking = 0
        """How many requests or turns that handler is waiting for."""
        self.unless_asking: set[Callable[[], None]] = set()
        """The functions in the lane that are called at once if a handler begins to ask."""
        self.lane: deque[tuple[Handler, Notification, int] | Callable[[], None]] | None = None
        self.key: Hashable = None
        self.handled = 0
        """How many notifications it has taken from its lane."""
        self.wake: asyncio.Future[tuple[Handler, Notification]] = asyncio.get_running_loop().create_future()

    def begin_asking(self) -> None:
        self.is_asking += 1
        while self.unless_asking:
            self.unless_asking.pop()()


_WORKER: ContextVar[Worker | None] = ContextVar("acp_schema.worker", default=None)


class Inbox:
    def __init__(self, dispatcher: Dispatcher, decoder: LineDecoder) -> None:
        self._decoder = decoder
        self._dispatcher = dispatcher
        self._loop = asyncio.get_running_loop()
        self._context = copy_context()
        self._queue: deque[Any] = deque()
        self._worker: Worker | None = None
        self._is_busy = self._is_closed = False
        self._lanes: dict[Hashable, Worker] = {}
        self._in_lanes = 0
        self.message_weight = LEAST_WEIGHT
        """What the latest messages weigh on average."""
        self.chunk_handlers: dict[type, Handler] = {}
        """For text chunks, by their class: what `handler_of` has returned, if that was all that it did."""
        self.tasks: set[asyncio.Task[None]] = set()

    @property
    def weight(self) -> int:
        """About how many bytes are waiting."""
        return self._in_lanes + len(self._queue) * self.message_weight

    @property
    def has_lanes(self) -> bool:
        return bool(self._lanes)

    def running_handler(self) -> Worker | None:
        """The worker whose handler has led to this call, if it is still in one."""
        worker = _WORKER.get()
        return worker if worker and worker.inbox is self and worker.current else None

    def put(self, messages: list[Any]) -> None:
        """A line among them is decoded in its turn.

        Hundreds of messages at once would set off the collector.
        """
        if not self._is_closed:
            self._queue += messages
            self._pump()

    def put_first(self, messages: list[Any]) -> None:
        """A function among them is called in its turn."""
        if not self._is_closed:
            self._queue.extendleft(reversed(messages))
            self._pump()
            self._dispatcher.regulate()

    def when_handled(
        self, session_id: object, then: Callable[[], None], *, skip_asking: bool = False
    ) -> Collection[Worker]:
        """Call `then` when the notifications so far have been handled: the session's, and those of none.

        Return a live view of the workers that this still waits for.
        """
        keys = self._lanes if session_id is EVERY_SESSION else {session_id, None} & self._lanes.keys()
        workers = [self._lanes[key] for key in keys if not (skip_asking and self._lanes[key].is_asking)]
        if not workers or self._is_closed:
            then()
            return ()
        left: dict[Worker, Callable[[], None]] = {}

        def count_down(worker: Worker) -> None:
            if entry := left.pop(worker, None):
                worker.unless_asking.discard(entry)
                if not left:
                    then()

        for worker in workers:
            assert worker.lane is not None
            worker.lane.append(left.setdefault(worker, partial(count_down, worker)))
            if skip_asking:
                worker.unless_asking.add(left[worker])
        return left.keys()

    async def drain(self, patience: float) -> None:
        """Wait until all that has come is handled, or none of it has been for `patience` seconds."""
        reached: asyncio.Future[Collection[Worker]] = self._loop.create_future()
        drained = self._loop.create_future()
        self.put(
            [lambda: reached.set_result(self.when_handled(EVERY_SESSION, lambda: drained.set_result(None)))]
        )
        workers, before = await asyncio.shield(reached), None
        while not drained.done() and before != (progress := [worker.handled for worker in workers]):
            before = progress
            await asyncio.wait([drained], timeout=patience)

    def close(self) -> None:
        """Drop the notifications that are left. The `tasks` are the caller's to cancel."""
        self._is_closed = True
        self._queue.clear()
        self._worker = None
        for worker in self._lanes.values():
            assert worker.lane is not None
            entries = list(worker.lane)
            worker.lane.clear()
            for release in filter(callable, entries):  # The answers that have come are not lost.
                release()

    def _pump(self) -> None:
        """Go on until a handler has to be called. What is woken on the way runs ahead of that handler."""
        if self._is_busy:
            return
        self._is_busy = True
        while self._queue:
            try:
                if self._take(self._queue.popleft()):
                    return
            except Exception:  # Such as from a user's hook. The messages behind must not be stuck.
                logger.exception(_COULD_NOT_DEAL)
        self._is_busy = False

    def _take(self, message: Any) -> bool:
        """Return whether the worker has been woken for it."""
        if type(message) is bytes:
            message = self._decoder.chunks.latest(message) or self._decoder.read(message)
        if type(message) is Notification:
            if (handler := self._dispatcher.handler_of(message)) and not self._divert(handler, message):
                if self._worker and self._worker.wake.cancelled():
                    self._worker = None
                (self._worker or self._new_worker()).wake.set_result((handler, message))
                return True
        elif callable(message):
            message()
        elif message is not None:
            self._dispatcher.dispatch(message)
        return False

    def _divert(self, handler: Handler, message: Notification) -> bool:
        worker = self._lanes.get(_lane_key(message)) if self._lanes else None
        if worker is None or worker.lane is None:
            return False
        worker.lane.append((handler, message, self.message_weight))
        self._in_lanes += self.message_weight
        return True

    def _new_worker(self) -> Worker:
        worker = self._worker = Worker(self)
        task = self._loop.create_task(self._work(worker), context=self._context.copy())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return worker

    async def _work(self, worker: Worker) -> None:
        _WORKER.set(worker)
        queue, lanes = self._queue, self._lanes
        chunks, read, chunk_handlers = self._decoder.chunks, self._decoder.read, self.chunk_handlers
        handler_of, peer = self._dispatcher.handler_of, self._dispatcher.peer
        has_worked = False
        while self._worker is worker:
            handler: Handler | None
            try:
                if worker.wake.done() and has_worked:  # Awaiting it would not let others run.
                    await asyncio.sleep(0)
                handler, message = await worker.wake
            except asyncio.CancelledError:  # Perhaps by one who took this task for a handler's own.
                return self._replace(worker)
            worker.wake = self._loop.create_future()
            self._loop.call_soon(self._detach_if_waiting, worker)
            while True:
                if handler is not None:
                    worker.current = message
                    try:
                        await handler(message.params, peer)
                    except (Exception, asyncio.CancelledError, BaseExceptionGroup) as error:
                        self._report(error, message)
                    if worker.lane is not None:
                        return await self._work_lane(worker)
                if not queue:
                    break
                entry = queue.popleft()
                try:
                    if type(entry) is bytes and (chunk := chunks.latest(entry)) is not None:
                        message = chunk
                        handler = chunk_handlers.get(type(chunk.params.update)) or handler_of(chunk)
                    elif type(entry := read(entry) if type(entry) is bytes else entry) is Notification:
                        message, handler = entry, handler_of(entry)
                    else:
                        queue.appendleft(entry)
                        break
                except Exception:
                    logger.exception(_COULD_NOT_DEAL)
                    handler = None
                if lanes and handler and self._divert(handler, message):
                    handler = None
            worker.current = None
            if self._worker is worker:
                self._go_on()
            has_worked = True

    def _replace(self, worker: Worker) -> None:
        """Pass on the message, if any, that a cancelled worker had been woken for."""
        if worker is self._worker:
            self._worker = None
            if not worker.wake.cancelled() and worker.wake.done():
                self._new_worker().wake.set_result(worker.wake.result())

    def _detach_if_waiting(self, worker: Worker) -> None:
        if worker.current is not None and worker is self._worker:
            worker.lane, worker.key = deque(), _lane_key(worker.current)
            self._lanes[worker.key] = worker
            self._worker = None
            self._go_on()

    def _go_on(self) -> None:
        self._is_busy = False
        self._pump()
        self._dispatcher.regulate()

    async def _work_lane(self, worker: Worker) -> None:
        while worker.lane:
            entry = worker.lane.popleft()
            if callable(entry):
                worker.current = None
                entry()
                try:
                    await asyncio.sleep(0)  # Whoever that has woken runs ahead of the next handler.
                except asyncio.CancelledError:
                    self._outlive_cancellation()
                continue
            handler, worker.current, weight = entry
            self._in_lanes -= weight
            worker.handled += 1
            self._dispatcher.regulate()
            try:
                await handler(worker.current.params, self._dispatcher.peer)
            except (Exception, asyncio.CancelledError, BaseExceptionGroup) as error:
                self._report(error, entry[1])
        worker.current = None
        del self._lanes[worker.key]

    def _report(self, error: BaseException, notification: Notification) -> None:
        is_cancellation = isinstance(error, asyncio.CancelledError) and self._outlive_cancellation()
        if not (is_cancellation or is_only_closed(error)):
            logger.error("The handler of %s failed", quote(notification.method), exc_info=error)

    def _outlive_cancellation(self) -> bool:
        """Return whether this task had been cancelled. That ends a handler, but not the lane behind it."""
        task = asyncio.current_task()
        was_cancelled = bool(task and task.cancelling())
        while task and task.cancelling():
            task.uncancel()
        return was_cancelled
