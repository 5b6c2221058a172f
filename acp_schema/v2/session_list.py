"""Finding sessions."""

from typing import Annotated, TypeAlias

from attrs import field

from acp_schema._common.session import InSession, SessionArchiveFilter, SessionStatus
from acp_schema._model.asks import Asks
from acp_schema._model.features import ARCHIVE, STATUS
from acp_schema._model.markers import DateTime, DefaultOnError, Lenient, Named, NullAsEmpty, Requires, Sifted
from acp_schema._model.wire import Extensible, wire
from acp_schema.v2.content import AbsolutePath
from acp_schema.v2.state import StateUpdate

__all__ = [
    "ListSessionsRequest",
    "ListSessionsResponse",
    "SessionInfo",
    "SessionListCursor",
    "SessionStatusRequest",
    "SessionStatusResponse",
]

SessionListCursor: TypeAlias = Annotated[str, Named("SessionListCursor")]
"""An opaque token for the next page of a listing."""


@wire
class SessionInfo(InSession):
    """One entry in a listing."""

    cwd: AbsolutePath
    additional_directories: NullAsEmpty[list[AbsolutePath]] = field(factory=list)
    title: Lenient[str | None] = None
    updated_at: Lenient[DateTime | None] = None
    archived: Annotated[bool | None, DefaultOnError, Requires(ARCHIVE)] = None


@wire
class ListSessionsRequest(Extensible, Asks["ListSessionsResponse"]):
    """Asks for a page of the sessions that the agent knows."""

    cwd: AbsolutePath | None = None
    """List only the sessions of this directory."""
    cursor: SessionListCursor | None = None
    archived: Annotated[SessionArchiveFilter | None, Requires(ARCHIVE)] = None


@wire
class ListSessionsResponse(Extensible):
    """A page of sessions."""

    sessions: Lenient[Sifted[list[SessionInfo]]]
    next_cursor: SessionListCursor | None = None
    """`None` on the last page."""


@wire(Requires(STATUS))
class SessionStatusRequest(InSession, Asks["SessionStatusResponse"]):
    """Asks about a session without opening it."""


@wire(Requires(STATUS))
class SessionStatusResponse(Extensible):
    """Whether the session is open, and what it is doing."""

    status: SessionStatus
    state: Lenient[StateUpdate | None] = None
