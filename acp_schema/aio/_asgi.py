"""An agent behind a WebSocket, as a plain ASGI application."""

import inspect
import os
from collections.abc import Awaitable, Callable, Collection, MutableMapping, Sequence
from typing import Any, TypeAlias, Unpack

from acp_schema._codec.codec import Codec
from acp_schema._errors import UsageError
from acp_schema._faults import quote
from acp_schema.aio._endpoint import Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._link import ConnectionClosed, logger
from acp_schema.aio._transport import attach

Scope: TypeAlias = MutableMapping[str, Any]
"""What an ASGI server says of a connection, such as its `path` and its `headers`."""
_Receive: TypeAlias = Callable[[], Awaitable[MutableMapping[str, Any]]]
_Send: TypeAlias = Callable[[MutableMapping[str, Any]], Awaitable[None]]


def asgi_app(
    make_handlers: Callable[[Scope], Handlers | Awaitable[Handlers | None] | None],
    codec: Codec | Sequence[Codec],
    *,
    origins: Collection[str] = (),
    **options: Unpack[Options],
) -> Callable[[Scope, _Receive, _Send], Awaitable[None]]:
    """An ASGI application that runs an agent on each WebSocket.

    `make_handlers(scope)`, which may be async, gives a connection's handlers, or `None` to refuse it with
    403. A handshake that has an `Origin` header, as a browser's does, is refused unless that is among
    `origins`.
    """
    if isinstance(origins, str):
        raise UsageError(f"expected a list of origins, found the string {origins!r}")
    allowed = {origin.lower().encode() for origin in origins}

    async def handlers_for(scope: Scope) -> Handlers | None:
        for name, value in scope["headers"]:
            if name.lower() == b"origin" and value.lower() not in allowed:
                logger.warning(
                    "Refused a WebSocket from the origin %s, which is not in `origins`", quote(value)
                )
                return None
        handlers = make_handlers(scope)
        return await handlers if inspect.isawaitable(handlers) else handlers

    async def serve(scope: Scope, receive: _Receive, send: _Send) -> None:
        if (await receive())["type"] != "websocket.connect":
            return
        handlers = await handlers_for(scope)
        if handlers is None:
            return await send({"type": "websocket.close"})
        # Attaching comes first, so that handlers that cannot work fail the handshake.
        async with attach(_Socket(receive, send), handlers, codec, side="agent", **options) as client:
            connection_id = os.urandom(16).hex().encode()
            await send({"type": "websocket.accept", "headers": [(b"acp-connection-id", connection_id)]})
            await client.wait_closed()

    async def app(scope: Scope, receive: _Receive, send: _Send) -> None:
        if scope["type"] == "websocket":
            await serve(scope, receive, send)
        elif scope["type"] == "http":
            headers = [
                (b"upgrade", b"websocket"),
                (b"connection", b"upgrade"),
                (b"content-type", b"text/plain"),
            ]
            await send({"type": "http.response.start", "status": 426, "headers": headers})
            await send({"type": "http.response.body", "body": b"This agent speaks ACP over WebSocket.\n"})
        elif scope["type"] == "lifespan":
            for _ in ("startup", "shutdown"):
                await send({"type": f"{(await receive())['type']}.complete"})
        else:
            raise UsageError(f"expected a WebSocket, found the ASGI scope {scope['type']!r}")

    return app


class _Socket:
    def __init__(self, receive: _Receive, send: _Send) -> None:
        self._receive = receive
        self._send = send

    async def receive(self) -> str:
        while (event := await self._receive())["type"] == "websocket.receive":
            text: str | None = event.get("text")
            if text is not None:  # The protocol ignores binary frames.
                return text
        raise ConnectionClosed(f"the WebSocket was closed with the code {event.get('code')}")

    async def send(self, message: bytes) -> None:
        try:
            await self._send({"type": "websocket.send", "text": message.decode()})
        except (OSError, RuntimeError):  # uvicorn raises the second once it has closed the socket itself.
            raise ConnectionClosed("the WebSocket is closed") from None
