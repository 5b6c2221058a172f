"""How a version declares its methods."""

from typing import Literal, NamedTuple, TypeAlias

Side: TypeAlias = Literal["agent", "client", "proxy"]
"""The role of one end of a connection."""

HANDSHAKES = ("initialize", "proxy/initialize")
UPDATE = "session/update"
PROMPT = "session/prompt"
PERMISSION = "session/request_permission"


class Method(NamedTuple):
    """A row of a method table. It names its types, so that reading the table loads none of them.

    A method is gated by the flag that its params need.
    """

    name: str
    side: Side | Literal["protocol"]
    """Who handles the call. `protocol` means either side."""
    params: str
    result: str | None = None
    """`None` for a notification."""


def request(name: str, side: Side, stem: str) -> Method:
    return Method(name, side, f"{stem}Request", f"{stem}Response")
