"""Finding sessions."""

from typing import Annotated

from attrs import field

from acp_schema._common.session import InSession, SessionArchiveFilter, SessionStatus
from acp_schema._model.asks import Asks
from acp_schema._model.features import ARCHIVE, STATUS
from acp_schema._model.markers import DefaultOnError, Lenient, Requires, Sifted
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "ListSessionsRequest",
    "ListSessionsResponse",
    "SessionInfo",
    "SessionStatusRequest",
    "SessionStatusResponse",
]


@wire
class SessionInfo(InSession):
    """One entry in a listing."""

    cwd: str
    additional_directories: Lenient[Sifted[list[str]]] = field(factory=list)
    title: Lenient[str | None] = None
    updated_at: Lenient[str | None] = None
    """The time of the last activity, in ISO 8601."""
    archived: Annotated[bool | None, DefaultOnError, Requires(ARCHIVE)] = None


@wire
class ListSessionsRequest(Extensible, Asks["ListSessionsResponse"]):
    """Asks for a page of the sessions that the agent knows."""

    cwd: str | None = None
    """List only the sessions of this directory."""
    cursor: str | None = None
    """The `next_cursor` of the page before."""
    archived: Annotated[SessionArchiveFilter | None, Requires(ARCHIVE)] = None


@wire
class ListSessionsResponse(Extensible):
    """A page of sessions."""

    sessions: Lenient[Sifted[list[SessionInfo]]]
    next_cursor: Lenient[str | None] = None
    """`None` on the last page."""


@wire(Requires(STATUS))
class SessionStatusRequest(InSession, Asks["SessionStatusResponse"]):
    """Asks about a session without opening it."""


@wire(Requires(STATUS))
class SessionStatusResponse(Extensible):
    """Whether the session is open."""

    status: SessionStatus
