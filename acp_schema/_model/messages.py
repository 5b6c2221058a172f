"""The JSON-RPC messages that a connection reads and writes."""

from typing import Any, TypeAlias

from attrs import define, field

from acp_schema._errors import DecodeError

Id: TypeAlias = int | str | None


@define(weakref_slot=False)
class Request:
    """A call that expects an answer. `params` is typed, or plain JSON for an unregistered extension."""

    id: Id
    method: str
    params: Any = None


@define(weakref_slot=False)
class Notification:
    """A call that is never answered. `params` is typed, or plain JSON for an unregistered extension."""

    method: str
    params: Any = None


@define(weakref_slot=False)
class Response:
    """A successful answer. If no request with this id was pending, `result` is plain JSON."""

    id: Id
    result: Any
    method: str | None = field(default=None, eq=False)
    """The method of the request that this answers, if it was pending."""


@define(weakref_slot=False)
class ErrorResponse:
    """A failed answer. `error` is the version's `Error`."""

    id: Id
    error: Any
    method: str | None = field(default=None, eq=False)
    """The method of the request that this answers, if it was pending."""


@define(weakref_slot=False)
class Invalid:
    """A line that could not be used. The connection goes on with the next one."""

    error: DecodeError = field(eq=str)
    line: bytes
    """The line without its ending. It is empty if the line was too long to keep."""
    id: Id = None
    """The line's id, if it had a usable one."""
    reply: bytes | None = None
    """The line to answer with, or `None` where JSON-RPC wants no answer."""
    method: str | None = None
    """The method that the line calls or, for a response, that of the pending request which it ends."""
    is_response: bool = False
    """Whether the line is an answer, so that `id` is one of ours and not one of the peer's."""


Message: TypeAlias = Request | Notification | Response | ErrorResponse | Invalid
