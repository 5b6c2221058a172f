"""A client's end of a WebSocket."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Unpack

from acp_schema._codec.codec import Codec
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT
from acp_schema._errors import UsageError
from acp_schema.aio._endpoint import GRACE, Endpoint, Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._peer import Peer

if TYPE_CHECKING:
    from ssl import SSLContext


@asynccontextmanager
async def connect(
    url: str,
    handlers: Handlers,
    codec: Codec | Sequence[Codec],
    *,
    headers: Mapping[str, str] | None = None,
    ssl: "SSLContext | None" = None,
    **options: Unpack[Options],
) -> AsyncIterator[Peer]:
    """Connect to an agent at a `ws://` or `wss://` URL, and give its `Peer`. Needs the extra `websocket`.

    Raises `OSError` if the server cannot be reached, and `ConnectionClosed` if it refuses the handshake.
    A redirect counts as a refusal, so `headers` go to no other server.
    """
    try:
        import websockets  # noqa: F401
    except ImportError:
        raise UsageError("aio.connect needs the websockets package: install acp-schema[websocket]") from None
    from acp_schema.aio._websocket_link import FrameLink

    link = FrameLink(url, options.get("max_line_bytes", DEFAULT_LINE_LIMIT), options.get("grace", GRACE))
    endpoint = Endpoint(link, handlers, codec, "client", options)
    endpoint.start()
    async with endpoint.closing():
        await link.open(headers or {}, ssl)
        yield endpoint.peer
        endpoint.cancel_calls()
