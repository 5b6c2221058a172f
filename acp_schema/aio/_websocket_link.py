"""A client's link over the sans-IO layer of `websockets`.

That package's own client follows redirects with the caller's headers, can wait for ever to close on a server
that is not reading, and hands over messages one by one. Here one read or write carries many.
"""

import asyncio
from collections.abc import Mapping
from ssl import SSLContext
from typing import cast

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidURI
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State
from websockets.uri import parse_uri

from acp_schema._connection.lines import as_line
from acp_schema._errors import UsageError
from acp_schema._faults import quote
from acp_schema.aio._link import ConnectionClosed, Receiver

_TIME_TO_OPEN = 10
_TIME_BETWEEN_PINGS = 20
_TEXT, _CONTINUATION = Opcode.TEXT, Opcode.CONT


class FrameLink(asyncio.Protocol):
    def __init__(self, url: str, limit: int, grace: float) -> None:
        try:
            self._url = parse_uri(url)
        except (InvalidURI, ValueError):  # Their text may quote a password.
            raise UsageError("expected a well-formed URL that starts with ws:// or wss://") from None
        self._protocol = ClientProtocol(self._url, max_size=limit)
        self._grace = grace
        self._transport: asyncio.Transport | None = None
        self._answered, self._lost = asyncio.Event(), asyncio.Event()
        self._closed: ConnectionClosed | None = None
        self._next_ping: asyncio.TimerHandle | None = None
        self._text: bytearray | None = None
        """The fragments so far of a text message."""
        self._is_blocked = self._was_accepted = False

    async def open(self, headers: Mapping[str, str], ssl: SSLContext | None) -> None:
        url, request = self._url, self._protocol.connect()
        if ssl and not url.secure:
            raise UsageError("`ssl` needs a URL that starts with wss://")
        for name, value in headers.items():
            if not (name + value).isprintable():
                raise UsageError(f"the header {name!r} holds a control character")
            request.headers[name] = value
        self._protocol.send_request(request)
        async with asyncio.timeout(_TIME_TO_OPEN):
            loop = asyncio.get_running_loop()
            await loop.create_connection(lambda: self, url.host, url.port, ssl=ssl or url.secure)
            await self._answered.wait()
        if self._closed and not self._was_accepted:
            raise self._closed.again()
        self._ping_later()

    # What the endpoint calls.

    def start(self, receiver: Receiver) -> None:
        self._receiver = receiver

    def write(self, lines: list[bytes]) -> bool:
        if self._protocol.state is State.OPEN:
            for line in lines:
                self._protocol.send_text(line[:-1])
            self._flush()
        return not self._is_blocked

    def set_reading(self, is_on: bool) -> None:
        if self._transport:
            self._transport.resume_reading() if is_on else self._transport.pause_reading()

    async def close(self) -> None:
        if (transport := self._transport) is None:
            return
        try:
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
                self._flush()
                transport.resume_reading()
            if self._was_accepted:
                async with asyncio.timeout(self._grace):
                    await self._lost.wait()
        except TimeoutError:
            pass
        finally:
            if not self._lost.is_set():
                transport.abort()
                await self._lost.wait()

    # What asyncio calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._flush()

    def data_received(self, data: bytes) -> None:
        protocol = self._protocol
        protocol.receive_data(data)
        self._flush()
        lines = []
        for frame in protocol.events_received():
            if not isinstance(frame, Frame):
                self._was_accepted = protocol.handshake_exc is None
                self._answered.set()
            elif frame.opcode is _TEXT and frame.fin:
                lines.append(as_line(frame.data))
            elif frame.opcode is _TEXT:
                self._text = bytearray(frame.data)
            elif frame.opcode is _CONTINUATION and self._text is not None:  # Binary messages are ignored.
                self._text += frame.data
                if frame.fin:
                    lines.append(as_line(self._text))
                    self._text = None
        if lines and not self._closed:
            self._receiver.receive(b"".join(lines))
        if protocol.handshake_exc or protocol.parser_exc or protocol.close_rcvd:
            self._end()

    def connection_lost(self, error: Exception | None) -> None:
        self._transport = None
        if self._protocol.state is State.CONNECTING:  # A refusal's body may end only here.
            self._protocol.receive_eof()
        self._end()
        self._lost.set()

    def pause_writing(self) -> None:
        self._is_blocked = True

    def resume_writing(self) -> None:
        self._is_blocked = False
        self._receiver.on_written()

    def _ping_later(self) -> None:
        if not self._closed:
            self._next_ping = asyncio.get_running_loop().call_later(_TIME_BETWEEN_PINGS, self._ping)

    def _ping(self) -> None:
        """So that TCP finds out if the server has vanished. A busy server's pong may rightly be late."""
        if self._protocol.state is State.OPEN:
            self._protocol.send_ping(b"")
            self._flush()
            self._ping_later()

    def _flush(self) -> None:
        data = b"".join(self._protocol.data_to_send())
        if data and self._transport and not self._transport.is_closing():
            self._transport.write(data)

    def _end(self) -> None:
        if self._closed:
            return
        if self._next_ping:
            self._next_ping.cancel()
        protocol = self._protocol
        why = protocol.handshake_exc or protocol.parser_exc or protocol.close_rcvd
        self._closed = ConnectionClosed(
            f"the WebSocket is closed: {quote(str(why), 200)}" if why else "the WebSocket has broken off"
        )
        self._answered.set()
        self._receiver.end_output(self._closed)
        if self._transport:
            self._transport.close()
