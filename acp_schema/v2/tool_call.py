"""Tool calls."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias

from attrs import field

from acp_schema._common.ids import ToolCallId
from acp_schema._common.session import InSession
from acp_schema._common.tool_call import SessionReference, Terminal
from acp_schema._model.asks import Asks
from acp_schema._model.markers import UNSET, Custom, Lenient, Named, OtherTag, Patch, Range, Sifted, Tag
from acp_schema._model.wire import Extensible, OtherType, Patchable, wire
from acp_schema.v2.content import AbsolutePath, ContentBlock
from acp_schema.v2.diff import Diff

__all__ = [
    "CancelToolCallRequest",
    "CancelToolCallResponse",
    "Content",
    "OtherToolCallContent",
    "ToolCallCancelCapabilities",
    "ToolCallCapabilities",
    "ToolCallContent",
    "ToolCallContentChunk",
    "ToolCallLocation",
    "ToolCallStatus",
    "ToolCallUpdate",
    "ToolKind",
]

ToolKind: TypeAlias = Annotated[
    Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"]
    | Custom,
    Named("ToolKind"),
]
"""What sort of thing a tool does, for choosing an icon."""

ToolCallStatus: TypeAlias = Annotated[
    Literal["pending", "in_progress", "paused", "completed", "failed", "cancelled"] | Custom,
    Named("ToolCallStatus"),
]
"""How far a tool call has come."""


@wire(Tag("type", "content"))
class Content(Extensible):
    """An ordinary block as a tool's output."""

    content: ContentBlock = field(kw_only=False)


@wire(OtherTag("type"))
class OtherToolCallContent(OtherType):
    """Output of an unknown kind."""


ToolCallContent: TypeAlias = Content | Diff | Terminal | SessionReference | OtherToolCallContent
"""One piece of a tool's output."""


@wire
class ToolCallLocation(Extensible):
    """A place that a tool is working on, which an editor can follow."""

    path: AbsolutePath
    line: Lenient[Annotated[int, Range("uint32", 1, 2**32 - 1)] | None] = None


@wire
class ToolCallCancelCapabilities(Extensible):
    """The client may send `tool_call/cancel` for this call."""


@wire
class ToolCallCapabilities(Extensible):
    """What the client may do with a tool call."""

    cancel: Lenient[ToolCallCancelCapabilities | None] = None


@wire(Tag("sessionUpdate", "tool_call_update"))
class ToolCallUpdate(Patchable):
    """Announces or patches a tool call: `UNSET` keeps a value, and `None` clears it."""

    tool_call_id: ToolCallId
    name: Lenient[Patch[str]] = UNSET
    """The tool's own name."""
    title: Lenient[Patch[str]] = UNSET
    """What the call does, for the user."""
    kind: Lenient[Patch[ToolKind]] = UNSET
    """`None` resets it to `other`."""
    status: Lenient[Patch[ToolCallStatus]] = UNSET
    """`None` resets it to `pending`."""
    content: Lenient[Patch[Sifted[Sequence[ToolCallContent]]]] = UNSET
    locations: Lenient[Patch[Sifted[list[ToolCallLocation]]]] = UNSET
    raw_input: Lenient[Patch[Any]] = UNSET
    raw_output: Lenient[Patch[Any]] = UNSET
    capabilities: Lenient[Patch[ToolCallCapabilities]] = UNSET


@wire(Tag("sessionUpdate", "tool_call_content_chunk"))
class ToolCallContentChunk(Extensible):
    """Adds a piece to a tool call's output."""

    tool_call_id: ToolCallId
    content: ToolCallContent


@wire
class CancelToolCallRequest(InSession, Asks["CancelToolCallResponse"]):
    """Stops one tool call, and leaves the turn running."""

    tool_call_id: ToolCallId


@wire
class CancelToolCallResponse(Extensible):
    """The agent has taken the request to stop the tool call."""
