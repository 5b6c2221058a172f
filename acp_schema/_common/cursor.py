"""Cursors: named points in a session's history, from which a client can fork."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import CompactionId, CursorId, MessageId, ToolCallId
from acp_schema._model.features import CURSORS
from acp_schema._model.markers import UNSET, Custom, Inline, Lenient, Named, OtherTag, Patch, Requires, Tag
from acp_schema._model.wire import Extensible, OtherType, Patchable, wire

__all__ = [
    "AgentMessageCursorAnchor",
    "AgentThoughtCursorAnchor",
    "CursorAnchor",
    "CursorAnchorPosition",
    "CursorCapabilities",
    "CursorCompactionAnchor",
    "CursorForkCapabilities",
    "CursorMessageAnchor",
    "CursorToolCallAnchor",
    "OtherCursorAnchor",
    "SessionMessageCursorAnchor",
    "UserMessageCursorAnchor",
]

CursorAnchorPosition: TypeAlias = Annotated[
    Literal["before", "after"] | Custom, Named("CursorAnchorPosition")
]
"""Which side of its anchor a cursor is on."""


@wire(Requires(CURSORS))
class CursorForkCapabilities(Extensible):
    """The client may fork the session at this cursor."""


@wire(Requires(CURSORS))
class CursorCapabilities(Extensible):
    """What the client may do with a cursor."""

    fork: Lenient[CursorForkCapabilities | None] = None


@wire(Requires(CURSORS))
class CursorMessageAnchor(Extensible):
    """Places a cursor beside a message. Build one of its subclasses, which say what kind."""

    message_id: MessageId
    position: CursorAnchorPosition


@wire(Tag("type", "user_message"), Inline)
class UserMessageCursorAnchor(CursorMessageAnchor):
    """Places a cursor beside a message of the user's."""


@wire(Tag("type", "agent_message"), Inline)
class AgentMessageCursorAnchor(CursorMessageAnchor):
    """Places a cursor beside a message of the agent's."""


@wire(Tag("type", "agent_thought"), Inline)
class AgentThoughtCursorAnchor(CursorMessageAnchor):
    """Places a cursor beside the agent's reasoning."""


@wire(Tag("type", "session_message"), Inline)
class SessionMessageCursorAnchor(CursorMessageAnchor):
    """Places a cursor beside a message between sessions."""


@wire(Tag("type", "tool_call"), Requires(CURSORS))
class CursorToolCallAnchor(Extensible):
    """Places a cursor beside a tool call."""

    tool_call_id: ToolCallId
    position: CursorAnchorPosition


@wire(Tag("type", "compaction"), Requires(CURSORS))
class CursorCompactionAnchor(Extensible):
    """Places a cursor beside a compaction."""

    compaction_id: CompactionId
    position: CursorAnchorPosition


@wire(OtherTag("type"), Requires(CURSORS))
class OtherCursorAnchor(OtherType):
    """An anchor of an unknown kind."""


CursorAnchor: TypeAlias = (
    UserMessageCursorAnchor
    | AgentMessageCursorAnchor
    | AgentThoughtCursorAnchor
    | SessionMessageCursorAnchor
    | CursorToolCallAnchor
    | CursorCompactionAnchor
    | OtherCursorAnchor
)
"""Where a client should show a cursor."""


@wire(Requires(CURSORS))
class CursorPatch(Patchable):
    cursor_id: CursorId
    capabilities: Lenient[Patch[CursorCapabilities]] = UNSET
    anchor: CursorAnchor | None = None
    """Not a patch: `None` changes nothing."""
