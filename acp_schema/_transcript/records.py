"""What a transcript holds. Later updates change a record in place."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from attrs import define, field

from acp_schema._model.markers import JsonObject
from acp_schema._transcript.blocks import Block, Blocks

if TYPE_CHECKING:
    from acp_schema import v1, v2

Role: TypeAlias = Literal["user", "agent", "thought"]


@define
class Streamed:
    _blocks: Blocks = field(init=False, factory=Blocks)
    meta: JsonObject = field(init=False, factory=dict)

    @property
    def text(self) -> str:
        """The text blocks, joined."""
        return self._blocks.text()

    @property
    def content(self) -> list[Block]:
        """A new list of the blocks, in which each run of plain text chunks is one block."""
        return self._blocks.content()


@define
class MessageRecord(Streamed):
    """A message of the user's or the agent's, or a thought."""

    role: Role
    id: str | None


@define
class SessionMessageRecord(Streamed):
    """A message from one session to another."""

    id: str
    sender_session_id: str | None = None
    recipient_session_id: str | None = None
    sender_message_id: str | None = None
    recipient_message_id: str | None = None


@define
class CompactionRecord(Streamed):
    """A compaction. Its `text` and `content` are the summary."""

    id: str
    status: str = "in_progress"
    error: str | None = None


@define
class ToolCallRecord:
    """A tool call, as last reported."""

    id: str
    title: str | None = None
    name: str | None = None
    kind: v2.ToolKind = "other"
    status: v2.ToolCallStatus = "pending"
    content: list[v1.ToolCallContent | v2.ToolCallContent] = field(factory=list)
    locations: list[v1.ToolCallLocation | v2.ToolCallLocation] = field(factory=list)
    raw_input: Any = None
    raw_output: Any = None
    capabilities: v2.ToolCallCapabilities | None = None
    meta: JsonObject = field(factory=dict)


@define
class PlanRecord:
    """A plan: its `entries` or its `markdown`, and as `source` the value that they came from."""

    source: v1.Plan | v1.PlanUpdateContent | v2.PlanUpdateContent
    entries: list[v1.PlanEntry | v2.PlanEntry]
    markdown: str | None


@define
class TerminalRecord:
    """A terminal that a v2 agent runs."""

    id: str
    command: str | None = None
    cwd: str | None = None
    exit_status: v2.TerminalExitStatus | None = None
    size: v2.TerminalSize | None = None
    capabilities: v2.TerminalCapabilities | None = None
    meta: JsonObject = field(factory=dict)
    output: bytearray = field(factory=bytearray)

    @property
    def text(self) -> str:
        """All the output as UTF-8, so a character may be split between chunks."""
        return self.output.decode("utf-8", "replace")


@define
class UsageRecord:
    """How full the context window is, and what the session has cost."""

    used: int | None = None
    size: int | None = None
    cost: v2.Cost | None = None
    meta: JsonObject = field(factory=dict)
