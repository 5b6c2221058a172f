"""Gathers outgoing lines into few writes, and makes their senders take turns.

The first line in a pass of the event loop leaves at once. Those behind it leave together when the pass ends,
or sooner if there are many or the pass drags on. A sender that has brought that about waits its turn, so a
stream that never waits for anything else still lets cancellations and other sessions through.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic

from acp_schema.aio._link import ConnectionClosed, Link

_MOST_BYTES = 32 * 1024
_MOST_AWAITED = 16
_LONGEST_PASS = 0.001


class Outbox:
    def __init__(self, link: Link, trace: Callable[[bytes], None] | None) -> None:
        self._link = link
        self._trace = trace
        self._loop = asyncio.get_running_loop()
        self._lines: list[bytes] = []
        self._room = 0
        self._due = 0.0
        self._in_pass = False
        self._is_blocked = False
        self._waiters: deque[asyncio.Future[None]] = deque()
        self.closed: ConnectionClosed | None = None
        self.unread_replies = 0
        """The bytes of answers that have piled up since the peer stopped taking our output."""

    def add(self, line: bytes) -> bool:
        """Send a line, and return whether a sender with more to say must `take_turn` first."""
        self._lines.append(line)
        self._room = room = self._room - len(line)
        if room > 0 and monotonic() < self._due:
            return False
        must_wait = self._in_pass
        self._flush()
        self._open_pass()
        return must_wait or not self._room

    def add_awaited(self, line: bytes) -> None:
        """Send a request or an answer. Fewer of those are gathered, so that both ends work at once."""
        self._room -= _MOST_BYTES // _MOST_AWAITED
        self.add(line)

    def reply(self, line: bytes) -> None:
        """Send a line that the peer has called for, and that nobody can wait on."""
        self.add_awaited(line)
        if self._is_blocked:
            self.unread_replies += len(line)

    async def take_turn(self) -> None:
        """Wait until the peer takes more and those ahead have had their turn. Raises `ConnectionClosed`."""
        if not self.closed:
            waiter = self._loop.create_future()
            self._waiters.append(waiter)
            self._open_pass()
            await waiter
        if self.closed:
            raise self.closed.again()

    def on_written(self) -> None:
        self._is_blocked = False
        self.unread_replies = 0
        self._open_pass()

    def close(self, closed: ConnectionClosed) -> None:
        self._flush()
        self.closed = closed
        self._room = self.unread_replies = 0
        while self._wake_one():
            pass

    def _flush(self) -> None:
        lines, self._lines = self._lines, []
        if lines and not self.closed:
            if self._trace:
                for line in lines:
                    self._trace(line)
            self._is_blocked = not self._link.write(lines)

    def _open_pass(self) -> None:
        self._room = 0 if self._is_blocked or self.closed else _MOST_BYTES
        self._due = monotonic() + _LONGEST_PASS
        if not self._in_pass:
            self._in_pass = True
            self._loop.call_soon(self._end_pass)

    def _end_pass(self) -> None:
        self._in_pass, self._room = False, 0
        self._flush()
        if not self._is_blocked and self._wake_one():
            self._open_pass()

    def _wake_one(self) -> bool:
        while self._waiters:
            if not (waiter := self._waiters.popleft()).done():
                waiter.set_result(None)
                return True
        return False
