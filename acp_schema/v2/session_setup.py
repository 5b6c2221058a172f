"""Creating, resuming and forking sessions."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from attrs import field

from acp_schema._common.content import SystemPromptBase, TakesSystemPrompt
from acp_schema._common.ids import CursorId, SessionId
from acp_schema._model.asks import Asks
from acp_schema._model.features import CURSORS, FORK, OPTIONS, SYSTEM_PROMPT
from acp_schema._model.markers import (
    DefaultOnNull,
    Lenient,
    NullAsEmpty,
    OtherTag,
    Requires,
    ShouldHaveItems,
    Sifted,
    Tag,
)
from acp_schema._model.wire import Extensible, OtherType, wire
from acp_schema.v2.commands import AvailableCommand
from acp_schema.v2.config import InitialSessionConfigOption, SessionConfigOption
from acp_schema.v2.content import AbsolutePath, ContentBlock
from acp_schema.v2.mcp import McpServer

__all__ = [
    "ForkSessionRequest",
    "ForkSessionResponse",
    "NewSessionRequest",
    "NewSessionResponse",
    "OtherReplayFrom",
    "ReplayFrom",
    "ReplayFromStart",
    "ResumeSessionRequest",
    "ResumeSessionResponse",
    "SessionOptionsRequest",
    "SessionOptionsResponse",
    "SystemPrompt",
]


@wire(Requires(SYSTEM_PROMPT))
class SystemPrompt(SystemPromptBase):
    """Instructions that the client gives the agent for a whole session."""

    content: ShouldHaveItems[Sequence[ContentBlock]] = field(kw_only=False)
    """At least one block, and text only. An unknown block is kept whole, so that a proxy can forward
    it. An agent must refuse it, like any other block that is not text."""


@wire(Tag("type", "start"))
class ReplayFromStart(Extensible):
    """Replay all the history that the agent has."""


@wire(OtherTag("type"))
class OtherReplayFrom(OtherType):
    """A starting point of an unknown kind."""


ReplayFrom: TypeAlias = ReplayFromStart | OtherReplayFrom
"""Where a replay begins."""


@wire
class _Workspace(Extensible):
    cwd: AbsolutePath
    """The working directory."""
    additional_directories: NullAsEmpty[list[AbsolutePath]] = field(factory=list)


@wire
class _Setup(_Workspace, TakesSystemPrompt[SystemPrompt]):
    mcp_servers: NullAsEmpty[Sequence[McpServer]] = field(factory=list)
    system_prompt: Annotated[SystemPrompt | None, Requires(SYSTEM_PROMPT)] = None
    """Send this only to an agent that advertises it, and again on each resume and fork. An agent must
    refuse a mode or a block that it does not support, and set up no session.
    `system_prompt.resolve` checks."""
    config_options: Annotated[Sequence[InitialSessionConfigOption], DefaultOnNull, Requires(OPTIONS)] = field(
        factory=list
    )


@wire
class _Settings(Extensible):
    config_options: Lenient[Sifted[Sequence[SessionConfigOption]]] = field(factory=list)
    available_commands: Lenient[Sifted[Sequence[AvailableCommand]]] = field(factory=list)


@wire
class NewSessionRequest(_Setup, Asks["NewSessionResponse"]):
    """Starts a session."""


@wire
class NewSessionResponse(_Settings):
    """The session that was started."""

    session_id: SessionId


@wire
class ResumeSessionRequest(_Setup, Asks["ResumeSessionResponse"]):
    """Reopens a session."""

    session_id: SessionId
    replay_from: ReplayFrom | None = None
    """Asks for the history as updates, which end with `ReplayComplete`, ahead of the answer."""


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
    """The settings and commands that a session would have."""
