"""The two faces between a connection and whatever moves its bytes."""

import logging
from typing import Protocol

from acp_schema._errors import AcpError

logger = logging.getLogger("acp_schema")


class ConnectionClosed(AcpError):
    """The peer has gone. `returncode` is its exit status, if it was a process of ours and has exited."""

    def __init__(self, reason: str = "the connection is closed", returncode: int | None = None) -> None:
        super().__init__(reason)
        self.returncode = returncode

    def again(self) -> "ConnectionClosed":
        """A fresh exception for each caller, since raising one adds to its traceback."""
        return ConnectionClosed(self.reason, self.returncode)


def is_only_closed(error: BaseException) -> bool:
    """Each task of a `TaskGroup` raises its own `ConnectionClosed`."""
    if isinstance(error, BaseExceptionGroup):
        return all(map(is_only_closed, error.exceptions))
    return isinstance(error, ConnectionClosed)


class Receiver(Protocol):
    """What a link calls, always on the event loop."""

    def receive(self, chunk: bytes) -> None: ...
    def receive_message(self, message: bytes | str) -> None: ...
    def on_written(self) -> None:
        """All that `write` could not hand over at once has gone."""

    def end_input(self, closed: ConnectionClosed) -> None: ...
    def end_output(self, closed: ConnectionClosed) -> None:
        """Nothing more can be sent, so the connection is of no further use."""


class Link(Protocol):
    def start(self, receiver: Receiver) -> None: ...
    def write(self, lines: list[bytes]) -> bool:
        """Take the lines, and return whether they have all gone. If not, `on_written` follows."""
        ...

    def set_reading(self, is_on: bool) -> None: ...
    async def close(self) -> None: ...
