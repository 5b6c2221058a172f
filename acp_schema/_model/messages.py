"""The JSON-RPC messages that a connection reads and writes."""

from collections.abc import Mapping
from typing import Any, ClassVar, Protocol, TypeAlias

from attrs import define, field

from acp_schema._errors import DecodeError

Id: TypeAlias = int | str | None
"""The id of a request. Only v1 allows `None`."""


class _AttrsInstance(Protocol):
    __attrs_attrs__: ClassVar[Any]


class _DataclassInstance(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]


Typed: TypeAlias = _AttrsInstance | _DataclassInstance
"""A value of a wire type, or of a class of your own."""

Params: TypeAlias = Typed | Mapping[str, Any] | list[Any] | tuple[Any, ...] | None
"""What a call can carry, if its method is named."""


class ErrorObject(Protocol):
    """The `Error` of either version."""

    @property
    def code(self) -> int: ...
    @property
    def message(self) -> str: ...
    @property
    def data(self) -> Any: ...


class Chunk(Protocol):
    """A `ContentChunk` of either version, such as an `AgentThoughtChunk`."""

    @property
    def content(self) -> object: ...
    @property
    def message_id(self) -> str | None: ...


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
    error: ErrorObject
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
"""Anything that a connection reads."""
