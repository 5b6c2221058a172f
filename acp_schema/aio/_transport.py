"""Any transport that carries whole messages."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Protocol, Unpack

from acp_schema._codec.codec import Codec
from acp_schema._model.methods import Side
from acp_schema.aio._endpoint import Endpoint, Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._link import ConnectionClosed, Receiver, logger
from acp_schema.aio._peer import Peer

_READS_IN_A_ROW = 64
_WRITES_IN_A_ROW = 4
"""A transport learns of a broken socket in the loop's next pass. asyncio logs each write after the fourth."""
_TIME_TO_READ_THE_REST = 0.5


class Transport(Protocol):
    """Carries one JSON-RPC message at a time. Each method has one task, and the two run side by side.

    Either raises `ConnectionClosed` or `OSError` when the peer has gone. Whoever opened the transport closes
    it.
    """

    async def receive(self) -> bytes | str:
        """The next message."""
        ...

    async def send(self, message: bytes) -> None:
        """Send a message, which is UTF-8 with no newline. Wait here while the peer is not reading."""
        ...


@asynccontextmanager
async def attach(
    transport: Transport,
    handlers: Handlers,
    codec: Codec | Sequence[Codec],
    *,
    side: Side,
    **options: Unpack[Options],
) -> AsyncIterator[Peer]:
    """Speak over a transport of your own, as `side`.

    An agent waits inside with `await peer.wait_closed()`.
    """
    endpoint = Endpoint(_TransportLink(transport), handlers, codec, side, options)
    endpoint.start()
    async with endpoint.closing():
        yield endpoint.peer
        endpoint.cancel_calls()


class _TransportLink:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._unsent: deque[bytes] = deque()
        self._has_unsent = asyncio.Event()
        self._may_read = asyncio.Event()
        self._may_read.set()

    def start(self, receiver: Receiver) -> None:
        self._tasks = [asyncio.create_task(self._read(receiver)), asyncio.create_task(self._write(receiver))]

    def write(self, lines: list[bytes]) -> bool:
        self._unsent += lines
        self._has_unsent.set()
        return False

    def set_reading(self, is_on: bool) -> None:
        self._may_read.set() if is_on else self._may_read.clear()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    async def _read(self, receiver: Receiver) -> None:
        try:
            while await self._may_read.wait():
                for _ in range(_READS_IN_A_ROW):
                    receiver.receive_message(await self._transport.receive())
                    if not self._may_read.is_set():
                        break
                await asyncio.sleep(0)  # A transport that has messages ready may never wait.
        except Exception as error:
            receiver.end_output(_as_closed(error))

    async def _write(self, receiver: Receiver) -> None:
        unsent, send = self._unsent, self._transport.send
        try:
            while await self._has_unsent.wait():
                while unsent:
                    await send(unsent.popleft()[:-1])
                    if unsent and not len(unsent) % _WRITES_IN_A_ROW:
                        await asyncio.sleep(0)
                self._has_unsent.clear()
                receiver.on_written()
        except Exception as error:
            closed = _as_closed(error)
            # What the peer sent before it went is still to be read.
            await asyncio.wait(self._tasks[:1], timeout=_TIME_TO_READ_THE_REST)
            receiver.end_output(closed)


def _as_closed(error: Exception) -> ConnectionClosed:
    if isinstance(error, ConnectionClosed):
        return error
    if not isinstance(error, OSError):
        logger.error("The transport failed", exc_info=error)
    return ConnectionClosed(f"the transport failed with {type(error).__name__}")
