"""What handlers and callers hold of the other end."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from acp_schema._codec.codec import Codec
from acp_schema._connection.connection import Connection
from acp_schema._model.asks import Call
from acp_schema._model.markers import JsonObject
from acp_schema._model.messages import Chunk, Id, Params, Typed
from acp_schema.aio._asking import Requests
from acp_schema.aio._outbox import Outbox
from acp_schema.aio._serving import Calls

R = TypeVar("R")


class Peer:
    """The other end of a connection. Every method that waits raises `ConnectionClosed` once it has gone."""

    def __init__(
        self, connection: Connection, outbox: Outbox, calls: Calls, requests: Requests, ended: asyncio.Event
    ) -> None:
        self._connection = connection
        self._outbox = outbox
        self._calls = calls
        self._requests = requests
        self._ended = ended

    @property
    def codec(self) -> Codec:
        """The codec of the version in use."""
        return self._connection.codec

    @property
    def pending(self) -> dict[Id, str]:
        """The methods of our unanswered requests, by id."""
        return self._connection.pending

    @overload
    async def request(self, params: Call[object, R]) -> R: ...
    @overload
    async def request(self, params: Typed) -> Any: ...
    @overload
    async def request(self, params: Params, method: str) -> Any: ...
    async def request(self, params: object, method: str | None = None) -> Any:
        """Send a request and return its result, once the notifications ahead of that have been handled.

        Plain JSON needs its `method`. Raises `RpcError` for an error answer, and `DecodeError` for an
        answer that cannot be read. Cancelling the caller sends `$/cancel_request`.
        """
        return await self._requests.ask(params, method)

    @overload
    async def notify(self, params: Typed) -> None: ...
    @overload
    async def notify(self, params: Params, method: str) -> None: ...
    async def notify(self, params: Any, method: Any = None) -> None:
        """Send a notification. This waits while the peer is not reading. Plain JSON needs its `method`."""
        if self._send(self._connection.notify(params, method)):
            await self._outbox.take_turn()

    def text_stream(
        self,
        session_id: str,
        *,
        chunk: type[Chunk] | None = None,
        message_id: str | None = None,
        meta: JsonObject | None = None,
    ) -> Callable[[str], Awaitable[None]]:
        """An async function that sends a token of text.

        The arguments are those of `Connection.text_stream`.
        """
        line_of = self._connection.text_stream(session_id, chunk=chunk, message_id=message_id, meta=meta)

        async def say(token: str) -> None:
            if self._send(line_of(token)):
                await self._outbox.take_turn()

        return say

    async def wait_closed(self) -> None:
        """Return when the peer has gone."""
        await self._ended.wait()

    def _send(self, line: bytes) -> bool:
        if call := self._calls.current():
            if call.held is not None and not self._outbox.closed:
                call.held.append(line)
                return False
            if call.watcher:
                call.watcher.before_sending()
        return self._outbox.add(line)
