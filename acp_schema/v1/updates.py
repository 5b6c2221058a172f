"""What the agent streams to the client during a session."""

from collections.abc import Sequence
from typing import TypeAlias

from attrs import field

from acp_schema._common.cursor import CursorPatch
from acp_schema._common.ids import CompactionId, MessageId
from acp_schema._common.session import InSession
from acp_schema._common.updates import CompactionStatus, Cost, Notice, PlanRemoved
from acp_schema._model.features import SUGGESTIONS
from acp_schema._model.markers import UNSET, Inline, Lenient, Patch, Requires, Sifted, Tag, UInt64
from acp_schema._model.wire import Extensible, Patchable, wire
from acp_schema.v1.commands import AvailableCommandsUpdate
from acp_schema.v1.config import SessionConfigOption, SessionModeId
from acp_schema.v1.content import ContentBlock
from acp_schema.v1.plan import Plan, PlanUpdate
from acp_schema.v1.prompt import PromptSuggestion
from acp_schema.v1.subagent import SessionMessage, SessionMessageChunk, SubagentUpdate
from acp_schema.v1.tool_call import ToolCall, ToolCallUpdate

__all__ = [
    "AgentMessageChunk",
    "AgentThoughtChunk",
    "CompactionSummaryChunk",
    "CompactionUpdate",
    "ConfigOptionUpdate",
    "ContentChunk",
    "CurrentModeUpdate",
    "CursorUpdate",
    "PromptSuggestionsUpdate",
    "SessionInfoUpdate",
    "SessionNotification",
    "SessionUpdate",
    "UsageUpdate",
    "UserMessageChunk",
]


@wire
class ContentChunk(Extensible):
    """A piece of a streamed message. Build one of its subclasses, which say whose it is."""

    content: ContentBlock = field(kw_only=False)
    message_id: Lenient[MessageId | None] = None
    """A change of id starts a new message."""


@wire(Tag("sessionUpdate", "user_message_chunk"), Inline)
class UserMessageChunk(ContentChunk):
    """A piece of the user's message, as in a replay."""


@wire(Tag("sessionUpdate", "agent_message_chunk"), Inline)
class AgentMessageChunk(ContentChunk):
    """A piece of the agent's reply."""


@wire(Tag("sessionUpdate", "agent_thought_chunk"), Inline)
class AgentThoughtChunk(ContentChunk):
    """A piece of the agent's reasoning."""


@wire(Tag("sessionUpdate", "current_mode_update"))
class CurrentModeUpdate(Extensible):
    """The session is in another mode now."""

    current_mode_id: SessionModeId


@wire(Tag("sessionUpdate", "config_option_update"))
class ConfigOptionUpdate(Extensible):
    """Replaces all the session's settings."""

    config_options: Lenient[Sifted[Sequence[SessionConfigOption]]]


@wire(Tag("sessionUpdate", "session_info_update"))
class SessionInfoUpdate(Extensible):
    """Patches what a listing shows of the session: `UNSET` keeps a value, and `None` clears it."""

    title: Lenient[Patch[str]] = UNSET
    updated_at: Lenient[Patch[str]] = UNSET


@wire(Tag("sessionUpdate", "usage_update"))
class UsageUpdate(Extensible):
    """How full the context window is."""

    used: UInt64
    """Tokens in the window now."""
    size: UInt64
    """Tokens that the window can hold."""
    cost: Lenient[Cost | None] = None


@wire(Tag("sessionUpdate", "compaction_update"))
class CompactionUpdate(Patchable):
    """Announces or patches a compaction, in which the agent shortens its context."""

    compaction_id: CompactionId
    status: CompactionStatus
    summary: Lenient[Patch[Sifted[Sequence[ContentBlock]]]] = UNSET
    error: Lenient[Patch[str]] = UNSET


@wire(Tag("sessionUpdate", "compaction_summary_chunk"))
class CompactionSummaryChunk(Extensible):
    """Adds a block to a compaction's summary."""

    compaction_id: CompactionId
    content: ContentBlock


@wire(Tag("sessionUpdate", "prompt_suggestions_update"), Requires(SUGGESTIONS))
class PromptSuggestionsUpdate(Extensible):
    """Replaces the suggested prompts."""

    suggestions: Sifted[list[PromptSuggestion]]


@wire(Tag("sessionUpdate", "cursor_update"))
class CursorUpdate(CursorPatch):
    """Announces or patches a cursor. Its `meta` replaces the stored one."""


SessionUpdate: TypeAlias = (
    UserMessageChunk
    | AgentMessageChunk
    | AgentThoughtChunk
    | ToolCall
    | ToolCallUpdate
    | Plan
    | PlanUpdate
    | PlanRemoved
    | AvailableCommandsUpdate
    | CurrentModeUpdate
    | ConfigOptionUpdate
    | SessionInfoUpdate
    | UsageUpdate
    | Notice
    | CompactionUpdate
    | CompactionSummaryChunk
    | PromptSuggestionsUpdate
    | CursorUpdate
    | SubagentUpdate
    | SessionMessage
    | SessionMessageChunk
)
"""Something that has happened in a session."""


@wire
class SessionNotification(InSession):
    """Carries one update to the client."""

    update: SessionUpdate
