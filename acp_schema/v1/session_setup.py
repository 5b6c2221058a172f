"""Creating, loading, resuming and forking sessions."""

from collections.abc import Sequence
from typing import Annotated

from attrs import field

from acp_schema._common.content import SystemPromptBase, TakesSystemPrompt
from acp_schema._common.ids import CursorId, SessionId
from acp_schema._model.asks import Asks
from acp_schema._model.features import CURSORS, FORK, OPTIONS, SYSTEM_PROMPT
from acp_schema._model.markers import DefaultOnNull, Lenient, NullAsEmpty, Required, Requires, Sifted
from acp_schema._model.wire import Extensible, wire
from acp_schema.v1.config import InitialSessionConfigOption, SessionConfigOption, SessionModeState
from acp_schema.v1.content import ContentBlock
from acp_schema.v1.mcp import McpServer

__all__ = [
    "ForkSessionRequest",
    "ForkSessionResponse",
    "LoadSessionRequest",
    "LoadSessionResponse",
    "NewSessionRequest",
    "NewSessionResponse",
    "ResumeSessionRequest",
    "ResumeSessionResponse",
    "SessionOptionsRequest",
    "SessionOptionsResponse",
    "SystemPrompt",
]


@wire(Requires(SYSTEM_PROMPT))
class SystemPrompt(SystemPromptBase):
    """Instructions that the client gives the agent for a whole session."""

    content: Sequence[ContentBlock] = field(kw_only=False)
    """At least one block, and text only. An agent must refuse any other block."""


@wire
class _Workspace(Extensible):
    cwd: str
    """The working directory, as an absolute path."""
    additional_directories: NullAsEmpty[list[str]] = field(factory=list)
    """More directories to work in, as absolute paths."""


@wire
class _Setup(_Workspace, TakesSystemPrompt[SystemPrompt]):
    system_prompt: Annotated[SystemPrompt | None, Requires(SYSTEM_PROMPT)] = None
    """Send this only to an agent that advertises it, and again on each load, resume and fork. An agent
    must refuse a mode that it does not support, and set up no session. `system_prompt.resolve` checks."""
    config_options: Annotated[Sequence[InitialSessionConfigOption], DefaultOnNull, Requires(OPTIONS)] = field(
        factory=list
    )


@wire
class _Settings(Extensible):
    modes: Lenient[SessionModeState | None] = None
    config_options: Lenient[Sifted[Sequence[SessionConfigOption]] | None] = None


@wire
class NewSessionRequest(_Setup, Asks["NewSessionResponse"]):
    """Starts a session."""

    mcp_servers: Annotated[Sequence[McpServer], DefaultOnNull, Required] = field(factory=list)


@wire
class NewSessionResponse(_Settings):
    """The session that was started."""

    session_id: SessionId


@wire
class LoadSessionRequest(_Setup, Asks["LoadSessionResponse"]):
    """Reopens a session. The agent replays its history as updates before it answers."""

    session_id: SessionId
    mcp_servers: Annotated[Sequence[McpServer], DefaultOnNull, Required] = field(factory=list)


@wire
class LoadSessionResponse(_Settings):
    """The replay is over, and the session is open."""


@wire
class ResumeSessionRequest(_Setup, Asks["ResumeSessionResponse"]):
    """Reopens a session without a replay."""

    session_id: SessionId
    mcp_servers: NullAsEmpty[Sequence[McpServer]] = field(factory=list)


@wire
class ResumeSessionResponse(_Settings):
    """The session is open again."""


@wire(Requires(FORK))
class ForkSessionRequest(_Setup, Asks["ForkSessionResponse"]):
    """Starts a session from a copy of another's history."""

    session_id: SessionId
    """The session to copy."""
    cursor_id: Annotated[CursorId | None, Requires(CURSORS)] = None
    """Copy the history only up to this point."""
    mcp_servers: NullAsEmpty[Sequence[McpServer]] = field(factory=list)


@wire(Requires(FORK))
class ForkSessionResponse(_Settings):
    """The session that the fork made."""

    session_id: SessionId


@wire(Requires(OPTIONS))
class SessionOptionsRequest(_Workspace, Asks["SessionOptionsResponse"]):
    """Asks what settings a session would have, without setting one up."""

    session_id: SessionId | None = None


@wire(Requires(OPTIONS))
class SessionOptionsResponse(_Settings):
    """The modes and settings that a session would have."""
