"""What the agent streams to the client during a session."""

from collections.abc import Sequence
from typing import TypeAlias

from acp_schema._common.cursor import CursorPatch
from acp_schema._common.ids import CompactionId
from acp_schema._common.session import InSession
from acp_schema._common.updates import CompactionStatus, Cost, Notice, PlanRemoved, SubagentPatch
from acp_schema._model.features import SUGGESTIONS
from acp_schema._model.markers import UNSET, DateTime, Lenient, OtherTag, Patch, Requires, Sifted, Tag, UInt64
from acp_schema._model.wire import Extensible, OpenObject, Patchable, wire
from acp_schema.v2.commands import AvailableCommandsUpdate
from acp_schema.v2.config import SessionConfigOption
from acp_schema.v2.content import AbsolutePath, ContentBlock
from acp_schema.v2.message import (
    AgentMessage,
    AgentMessageChunk,
    AgentThought,
    AgentThoughtChunk,
    SessionMessage,
    SessionMessageChunk,
    UserMessage,
    UserMessageChunk,
)
from acp_schema.v2.plan import PlanUpdate
from acp_schema.v2.prompt import PromptSuggestion
from acp_schema.v2.state import StateUpdate
from acp_schema.v2.terminal import TerminalOutputChunk, TerminalUpdate
from acp_schema.v2.tool_call import ToolCallContentChunk, ToolCallUpdate

__all__ = [
    "CompactionSummaryChunk",
    "CompactionUpdate",
    "ConfigOptionUpdate",
    "CursorUpdate",
    "OtherSessionUpdate",
    "PromptSuggestionsUpdate",
    "ReplayComplete",
    "SessionInfoUpdate",
    "SessionUpdate",
    "SubagentUpdate",
    "UpdateSessionNotification",
    "UsageUpdate",
]


@wire(Tag("sessionUpdate", "config_option_update"))
class ConfigOptionUpdate(Extensible):
    """Replaces all the session's settings."""

    config_options: Sifted[Sequence[SessionConfigOption]]


@wire(Tag("sessionUpdate", "session_info_update"))
class SessionInfoUpdate(Patchable):
    """Patches what a listing shows of the session: `UNSET` keeps a value, and `None` clears it."""

    title: Lenient[Patch[str]] = UNSET
    updated_at: Lenient[Patch[DateTime]] = UNSET


@wire(Tag("sessionUpdate", "usage_update"))
class UsageUpdate(Patchable):
    """Patches how full the context window is."""

    used: Patch[UInt64] = UNSET
    """Tokens in the window now."""
    size: Patch[UInt64] = UNSET
    """Tokens that the window can hold."""
    cost: Lenient[Patch[Cost]] = UNSET


@wire(Tag("sessionUpdate", "compaction_update"))
class CompactionUpdate(Patchable):
    """Announces or patches a compaction, in which the agent shortens its context."""

    compaction_id: CompactionId
    status: Lenient[Patch[CompactionStatus]] = UNSET
    """`None` resets it to `in_progress`."""
    summary: Lenient[Patch[Sifted[Sequence[ContentBlock]]]] = UNSET
    error: Lenient[Patch[str]] = UNSET


@wire(Tag("sessionUpdate", "compaction_summary_chunk"))
class CompactionSummaryChunk(Extensible):
    """Adds a block to a compaction's summary."""

    compaction_id: CompactionId
    content: ContentBlock


@wire(Tag("sessionUpdate", "replay_complete"))
class ReplayComplete(Extensible):
    """The replay that `session/resume` asked for is over."""


@wire(Tag("sessionUpdate", "prompt_suggestions_update"), Requires(SUGGESTIONS))
class PromptSuggestionsUpdate(Extensible):
    """Replaces the suggested prompts."""

    suggestions: Sifted[list[PromptSuggestion]]


@wire(Tag("sessionUpdate", "cursor_update"))
class CursorUpdate(CursorPatch):
    """Announces or patches a cursor. Its `meta` is merged into the stored one by key."""


@wire(Tag("sessionUpdate", "subagent_update"))
class SubagentUpdate(SubagentPatch):
    """Announces a subagent, or patches what is known of it."""

    state: Lenient[Patch[StateUpdate]] = UNSET
    cwd: Patch[AbsolutePath] = UNSET
    additional_directories: Patch[list[AbsolutePath]] = UNSET


@wire(OtherTag("sessionUpdate"))
class OtherSessionUpdate(OpenObject):
    """An update of an unknown kind."""

    session_update: str


SessionUpdate: TypeAlias = (
    UserMessageChunk
    | UserMessage
    | AgentMessageChunk
    | AgentMessage
    | AgentThoughtChunk
    | AgentThought
    | StateUpdate
    | ToolCallContentChunk
    | ToolCallUpdate
    | TerminalUpdate
    | TerminalOutputChunk
    | PlanUpdate
    | PlanRemoved
    | AvailableCommandsUpdate
    | ConfigOptionUpdate
    | SessionInfoUpdate
    | UsageUpdate
    | Notice
    | CompactionUpdate
    | CompactionSummaryChunk
    | ReplayComplete
    | PromptSuggestionsUpdate
    | CursorUpdate
    | SubagentUpdate
    | SessionMessage
    | SessionMessageChunk
    | OtherSessionUpdate
)
"""Something that has happened in a session."""


@wire
class UpdateSessionNotification(InSession):
    """Carries one update to the client."""

    update: SessionUpdate
