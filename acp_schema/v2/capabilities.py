"""What agents and clients can do. Anything malformed here counts as not advertised."""

from typing import Annotated

from acp_schema._common.capabilities import (
    AuthStatusCapabilities,
    CommonSessionCapabilities,
    ElicitationCapabilities,
    PromptSuggestionsCapabilities,
    ProvidersCapabilities,
    QuotaCapabilities,
)
from acp_schema._model.features import MCP_OVER_ACP, PROVIDERS, QUOTA, SKILLS, SUGGESTIONS
from acp_schema._model.markers import DefaultOnError, Lenient, Requires
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "AgentAuthCapabilities",
    "AgentCapabilities",
    "ClientAuthCapabilities",
    "ClientCapabilities",
    "ClientSessionCapabilities",
    "CommandsCapabilities",
    "CommandsSkillCapabilities",
    "McpAcpCapabilities",
    "McpCapabilities",
    "McpHttpCapabilities",
    "McpStdioCapabilities",
    "PromptAudioCapabilities",
    "PromptCapabilities",
    "PromptEmbeddedContextCapabilities",
    "PromptImageCapabilities",
    "PromptSkillCapabilities",
    "PromptSkillInlineCapabilities",
    "SessionCapabilities",
    "TerminalAuthCapabilities",
]


@wire
class PromptImageCapabilities(Extensible):
    """A prompt may hold images."""


@wire
class PromptAudioCapabilities(Extensible):
    """A prompt may hold audio."""


@wire
class PromptEmbeddedContextCapabilities(Extensible):
    """A prompt may hold embedded resources."""


@wire(Requires(SKILLS))
class PromptSkillInlineCapabilities(Extensible):
    """A skill may be referred to in the middle of a prompt."""


@wire(Requires(SKILLS))
class PromptSkillCapabilities(Extensible):
    """A prompt may refer to a skill."""

    inline: Lenient[PromptSkillInlineCapabilities | None] = None


@wire
class PromptCapabilities(Extensible):
    """The blocks that the agent takes in a prompt, besides text and resource links."""

    image: Lenient[PromptImageCapabilities | None] = None
    audio: Lenient[PromptAudioCapabilities | None] = None
    embedded_context: Lenient[PromptEmbeddedContextCapabilities | None] = None
    skill: Annotated[PromptSkillCapabilities | None, DefaultOnError, Requires(SKILLS)] = None


@wire
class McpStdioCapabilities(Extensible):
    """The agent can start MCP servers as subprocesses."""


@wire
class McpHttpCapabilities(Extensible):
    """The agent can reach MCP servers over HTTP."""


@wire(Requires(MCP_OVER_ACP))
class McpAcpCapabilities(Extensible):
    """The agent can reach MCP servers through this connection."""


@wire
class McpCapabilities(Extensible):
    """The MCP transports that the agent has."""

    stdio: Lenient[McpStdioCapabilities | None] = None
    http: Lenient[McpHttpCapabilities | None] = None
    acp: Annotated[McpAcpCapabilities | None, DefaultOnError, Requires(MCP_OVER_ACP)] = None


@wire
class SessionCapabilities(CommonSessionCapabilities):
    """The agent has sessions, and can do these optional things with them."""

    prompt: Lenient[PromptCapabilities | None] = None
    mcp: Lenient[McpCapabilities | None] = None


@wire
class AgentAuthCapabilities(Extensible):
    """The optional sign-in methods that the agent serves."""

    status: Lenient[AuthStatusCapabilities | None] = None


@wire
class AgentCapabilities(Extensible):
    """Everything optional that an agent can do."""

    session: Lenient[SessionCapabilities | None] = None
    auth: Lenient[AgentAuthCapabilities | None] = None
    providers: Annotated[ProvidersCapabilities | None, DefaultOnError, Requires(PROVIDERS)] = None
    quota: Annotated[QuotaCapabilities | None, DefaultOnError, Requires(QUOTA)] = None


@wire
class TerminalAuthCapabilities(Extensible):
    """The client can run the agent's program in a terminal, for the user to sign in."""


@wire
class ClientAuthCapabilities(Extensible):
    """The ways of signing in that the client can carry out."""

    terminal: Lenient[TerminalAuthCapabilities | None] = None


@wire(Requires(SKILLS))
class CommandsSkillCapabilities(Extensible):
    """The client can list skills among the commands."""


@wire(Requires(SKILLS))
class CommandsCapabilities(Extensible):
    """The kinds of command that the client can list besides the ordinary one."""

    skill: Lenient[CommandsSkillCapabilities | None] = None


@wire(Requires(SUGGESTIONS, SKILLS))
class ClientSessionCapabilities(Extensible):
    """The optional session updates that the client understands."""

    prompt_suggestions: Annotated[
        PromptSuggestionsCapabilities | None, DefaultOnError, Requires(SUGGESTIONS)
    ] = None
    commands: Annotated[CommandsCapabilities | None, DefaultOnError, Requires(SKILLS)] = None


@wire
class ClientCapabilities(Extensible):
    """Everything optional that a client can do."""

    auth: Lenient[ClientAuthCapabilities | None] = None
    elicitation: Lenient[ElicitationCapabilities | None] = None
    session: Annotated[ClientSessionCapabilities | None, DefaultOnError, Requires(SUGGESTIONS, SKILLS)] = None
