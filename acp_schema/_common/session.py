"""Closing, deleting, naming and archiving sessions."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import SessionId
from acp_schema._model.asks import Asks
from acp_schema._model.features import ARCHIVE
from acp_schema._model.markers import Custom, Named, Requires
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "ArchiveSessionRequest",
    "ArchiveSessionResponse",
    "CloseSessionRequest",
    "CloseSessionResponse",
    "DeleteSessionRequest",
    "DeleteSessionResponse",
    "SessionArchiveFilter",
    "SessionStatus",
    "SetSessionTitleRequest",
    "SetSessionTitleResponse",
    "UnarchiveSessionRequest",
    "UnarchiveSessionResponse",
]

SessionStatus: TypeAlias = Annotated[Literal["open", "saved"] | Custom, Named("SessionStatus")]
"""Whether a session is live or only stored."""

SessionArchiveFilter: TypeAlias = Annotated[
    Literal["exclude", "include", "only"] | Custom, Named("SessionArchiveFilter")
]
"""What a listing does with archived sessions."""


@wire
class InSession(Extensible):
    session_id: SessionId


@wire
class CloseSessionRequest(InSession, Asks["CloseSessionResponse"]):
    """Stops a session's work and frees what it holds."""


@wire
class CloseSessionResponse(Extensible):
    """The session is closed."""


@wire
class DeleteSessionRequest(InSession, Asks["DeleteSessionResponse"]):
    """Removes a session from the agent's history."""


@wire
class DeleteSessionResponse(Extensible):
    """The session is deleted."""


@wire
class SetSessionTitleRequest(InSession, Asks["SetSessionTitleResponse"]):
    """Renames a session."""

    title: str


@wire
class SetSessionTitleResponse(Extensible):
    """The session is renamed."""

    title: str
    """The title as the agent stored it."""


@wire(Requires(ARCHIVE))
class ArchiveSessionRequest(InSession, Asks["ArchiveSessionResponse"]):
    """Hides a session from ordinary listings without deleting it."""


@wire(Requires(ARCHIVE))
class ArchiveSessionResponse(Extensible):
    """The session is archived."""


@wire(Requires(ARCHIVE))
class UnarchiveSessionRequest(InSession, Asks["UnarchiveSessionResponse"]):
    """Brings an archived session back."""


@wire(Requires(ARCHIVE))
class UnarchiveSessionResponse(Extensible):
    """The session is no longer archived."""
