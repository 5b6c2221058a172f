"""What agents and clients can do. Anything malformed here counts as not advertised."""

from typing import Annotated

from attrs import field

from acp_schema._common.capabilities import (
    AuthStatusCapabilities,
    CommonSessionCapabilities,
    ElicitationCapabilities,
    PromptSuggestionsCapabilities,
    ProvidersCapabilities,
    QuotaCapabilities,
)
from acp_schema._model.features import CURSORS, MCP_OVER_ACP, PROVIDERS, QUOTA, SUGGESTIONS
from acp_schema._model.markers import DefaultOnError, Lenient, Requires
from acp_schema._model.wire import Extensible, OpenObject, wire

__all__ = [
    "AgentAuthCapabilities",
    "AgentCapabilities",
    "AuthCapabilities",
    "BooleanConfigOptionCapabilities",
    "ClientCapabilities",
    "ClientSessionCapabilities",
    "CompactionCapabilities",
    "FileSystemCapabilities",
    "LogoutCapabilities",
    "McpCapabilities",
    "NoticeCapabilities",
    "PlanCapabilities",
    "PromptCapabilities",
    "SessionCapabilities",
    "SessionCloseCapabilities",
    "SessionConfigOptionsCapabilities",
    "SessionCursorsCapabilities",
    "SessionListCapabilities",
    "SessionResumeCapabilities",
    "SubagentCapabilities",
]


@wire
class PromptCapabilities(Extensible):
    """The blocks that the agent takes in a prompt, besides text and resource links."""

    image: Lenient[bool] = False
    audio: Lenient[bool] = False
    embedded_context: Lenient[bool] = False


@wire
class McpCapabilities(Extensible):
    """The MCP transports that the agent has besides stdio."""

    http: Lenient[bool] = False
    sse: Lenient[bool] = False
    acp: Annotated[bool, DefaultOnError, Requires(MCP_OVER_ACP)] = False


@wire
class SessionListCapabilities(Extensible):
    """The agent serves `session/list`."""


@wire
class SessionResumeCapabilities(Extensible):
    """The agent serves `session/resume`."""


@wire
class SessionCloseCapabilities(Extensible):
    """The agent serves `session/close`."""


@wire
class SessionCapabilities(CommonSessionCapabilities):
    """The optional things that the agent can do with sessions."""

    list: Lenient[SessionListCapabilities | None] = None
    resume: Lenient[SessionResumeCapabilities | None] = None
    close: Lenient[SessionCloseCapabilities | None] = None


@wire
class LogoutCapabilities(Extensible):
    """The agent serves `logout`."""


@wire
class AgentAuthCapabilities(Extensible):
    """The optional sign-in methods that the agent serves."""

    status: Lenient[AuthStatusCapabilities | None] = None
    logout: Lenient[LogoutCapabilities | None] = None


@wire
class AgentCapabilities(Extensible):
    """Everything optional that an agent can do."""

    load_session: Lenient[bool] = False
    """Whether the agent serves `session/load`."""
    prompt_capabilities: Lenient[PromptCapabilities] = field(factory=PromptCapabilities)
    mcp_capabilities: Lenient[McpCapabilities] = field(factory=McpCapabilities)
    session_capabilities: Lenient[SessionCapabilities] = field(factory=SessionCapabilities)
    auth: Lenient[AgentAuthCapabilities] = field(factory=AgentAuthCapabilities)
    providers: Annotated[ProvidersCapabilities | None, DefaultOnError, Requires(PROVIDERS)] = None
    quota: Annotated[QuotaCapabilities | None, DefaultOnError, Requires(QUOTA)] = None


@wire
class FileSystemCapabilities(Extensible):
    """The `fs/` methods that the client serves."""

    read_text_file: Lenient[bool] = False
    write_text_file: Lenient[bool] = False


@wire
class CompactionCapabilities(OpenObject):
    """The client understands compaction updates."""


@wire
class NoticeCapabilities(OpenObject):
    """The client shows notices."""


@wire(Requires(CURSORS))
class SessionCursorsCapabilities(OpenObject):
    """The client understands cursor updates."""


@wire
class BooleanConfigOptionCapabilities(Extensible):
    """The client can show a setting as a switch."""


@wire
class SessionConfigOptionsCapabilities(Extensible):
    """The kinds of setting that the client can show besides a list."""

    boolean: Lenient[BooleanConfigOptionCapabilities | None] = None


@wire
class ClientSessionCapabilities(Extensible):
    """The optional session updates that the client understands."""

    compaction: Lenient[CompactionCapabilities | None] = None
    config_options: Lenient[SessionConfigOptionsCapabilities | None] = None
    notices: Lenient[NoticeCapabilities | None] = None
    prompt_suggestions: Annotated[
        PromptSuggestionsCapabilities | None, DefaultOnError, Requires(SUGGESTIONS)
    ] = None
    cursors: Annotated[SessionCursorsCapabilities | None, DefaultOnError, Requires(CURSORS)] = None


@wire
class SubagentCapabilities(Extensible):
    """The client understands subagents and their sessions."""


@wire
class PlanCapabilities(Extensible):
    """The client understands `plan_update` and `plan_removed`."""


@wire
class AuthCapabilities(Extensible):
    """The ways of signing in that the client can carry out."""

    terminal: Lenient[bool] = False


@wire
class ClientCapabilities(Extensible):
    """Everything optional that a client can do."""

    fs: Lenient[FileSystemCapabilities] = field(factory=FileSystemCapabilities)
    terminal: Lenient[bool] = False
    """Whether the client serves the `terminal/` methods."""
    session: Lenient[ClientSessionCapabilities | None] = None
    subagents: Lenient[SubagentCapabilities | None] = None
    plan: Lenient[PlanCapabilities | None] = None
    auth: Lenient[AuthCapabilities] = field(factory=AuthCapabilities)
    elicitation: Lenient[ElicitationCapabilities | None] = None
