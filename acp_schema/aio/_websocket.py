"""A client's end of a WebSocket."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from ssl import SSLContext
from typing import Any, Unpack

from acp_schema._codec.codec import Codec
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT
from acp_schema._errors import UsageError
from acp_schema._faults import quote
from acp_schema.aio._endpoint import GRACE, Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._link import ConnectionClosed
from acp_schema.aio._peer import Peer
from acp_schema.aio._transport import attach


@asynccontextmanager
async def connect(
    url: str,
    handlers: Handlers,
    codec: Codec | Sequence[Codec],
    *,
    headers: Mapping[str, str] | None = None,
    ssl: SSLContext | None = None,
    **options: Unpack[Options],
) -> AsyncIterator[Peer]:
    """Connect to an agent at a `ws://` or `wss://` URL, and give its `Peer`. This needs the extra `websocket`.

    Raises `OSError` if the server cannot be reached, and `ConnectionClosed` if it refuses the handshake.
    """
    try:
        from websockets import exceptions
        from websockets.asyncio import client
    except ImportError:
        raise UsageError("aio.connect needs the websockets package: install acp-schema[websocket]") from None

    class Socket:
        async def receive(self) -> str:
            try:
                while not isinstance(
                    message := await socket.recv(), str
                ):  # The protocol ignores binary frames.
                    pass
            except exceptions.ConnectionClosed as error:
                raise _closed(error) from None
            return message

        async def send(self, message: bytes) -> None:
            try:
                await socket.send(message, text=True)
            except exceptions.ConnectionClosed as error:
                raise _closed(error) from None

    security: dict[str, Any] = {} if ssl is None else {"ssl": ssl}
    try:
        socket = await client.connect(
            url,
            additional_headers=headers,
            max_size=options.get("max_line_bytes", DEFAULT_LINE_LIMIT),
            close_timeout=options.get("grace", GRACE),
            compression=None,  # It would take longer than all else that is done with a token.
            ping_timeout=None,  # A pong waits behind the messages that we have stopped reading.
            **security,
        )
    except exceptions.InvalidURI as error:
        raise UsageError(f"expected a WebSocket's URL: {error.msg}") from None
    except exceptions.InvalidHandshake as error:
        raise _closed(error) from None
    async with socket, attach(Socket(), handlers, codec, side="client", **options) as agent:
        yield agent


def _closed(error: Exception) -> ConnectionClosed:
    return ConnectionClosed(f"the WebSocket is closed: {quote(str(error), 200)}")
