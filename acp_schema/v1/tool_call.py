"""Tool calls, and asking the user's permission for them."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias, cast

from attrs import field

from acp_schema._common.ids import PermissionOptionId, ToolCallId
from acp_schema._common.session import InSession
from acp_schema._common.tool_call import SelectedPermissionOutcome, SessionReference, Terminal
from acp_schema._model.asks import Asks
from acp_schema._model.markers import Implied, Inline, Lenient, Named, Sifted, Tag, UInt32, UnknownAs
from acp_schema._model.wire import Extensible, WireObject, wire
from acp_schema.v1.content import ContentBlock

__all__ = [
    "CancelledPermissionOutcome",
    "Content",
    "Diff",
    "PermissionOption",
    "PermissionOptionKind",
    "RequestPermissionOutcome",
    "RequestPermissionRequest",
    "RequestPermissionResponse",
    "ToolCall",
    "ToolCallContent",
    "ToolCallLocation",
    "ToolCallStatus",
    "ToolCallUpdate",
    "ToolKind",
]

ToolKind: TypeAlias = Annotated[
    Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "switch_mode", "other"],
    UnknownAs("other"),
    Named("ToolKind"),
]
"""What sort of thing a tool does, for choosing an icon. An unknown kind is read as `other`."""

ToolCallStatus: TypeAlias = Annotated[
    Literal["pending", "in_progress", "completed", "failed"], Named("ToolCallStatus")
]
"""How far a tool call has come."""

PermissionOptionKind: TypeAlias = Annotated[
    Literal["allow_once", "allow_always", "reject_once", "reject_always"], Named("PermissionOptionKind")
]
"""What choosing an option means."""


@wire(Tag("type", "content"))
class Content(Extensible):
    """An ordinary block as a tool's output."""

    content: ContentBlock = field(kw_only=False)


@wire(Tag("type", "diff"))
class Diff(Extensible):
    """A change to a file."""

    path: str
    new_text: str
    old_text: Lenient[str | None] = None
    """`None` for a new file."""


ToolCallContent: TypeAlias = Content | Diff | Terminal | SessionReference
"""One piece of a tool's output."""


@wire
class ToolCallLocation(Extensible):
    """A place that a tool is working on, which an editor can follow."""

    path: str
    line: Lenient[UInt32 | None] = None


@wire(Tag("sessionUpdate", "tool_call"))
class ToolCall(Extensible):
    """Announces a tool call."""

    tool_call_id: ToolCallId
    title: str
    """What the call does, for the user."""
    name: Lenient[str | None] = None
    """The tool's own name."""
    kind: Lenient[ToolKind] = cast(ToolKind, Implied("other"))
    status: Lenient[ToolCallStatus] = cast(ToolCallStatus, Implied("pending"))
    content: Lenient[Sifted[Sequence[ToolCallContent]]] = field(factory=list)
    locations: Lenient[Sifted[list[ToolCallLocation]]] = field(factory=list)
    raw_input: Lenient[Any] = None
    raw_output: Lenient[Any] = None


@wire(Tag("sessionUpdate", "tool_call_update"))
class ToolCallUpdate(Extensible):
    """Changes a tool call. A field that is `None` stays as it was, and a list replaces the old one."""

    tool_call_id: ToolCallId
    kind: Lenient[ToolKind | None] = None
    status: Lenient[ToolCallStatus | None] = None
    title: Lenient[str | None] = None
    name: Lenient[str | None] = None
    content: Lenient[Sifted[Sequence[ToolCallContent]] | None] = None
    locations: Lenient[Sifted[list[ToolCallLocation]] | None] = None
    raw_input: Lenient[Any] = None
    raw_output: Lenient[Any] = None


@wire
class PermissionOption(Extensible):
    """One of the answers that the user can give."""

    option_id: PermissionOptionId
    name: str
    kind: PermissionOptionKind


@wire
class RequestPermissionRequest(InSession, Asks["RequestPermissionResponse"]):
    """Asks the user whether a tool call may go ahead."""

    tool_call: ToolCallUpdate
    options: list[PermissionOption]


@wire(Tag("outcome", "cancelled"), Inline)
class CancelledPermissionOutcome(WireObject):
    """The turn was cancelled before the user chose."""


RequestPermissionOutcome: TypeAlias = CancelledPermissionOutcome | SelectedPermissionOutcome
"""How a permission request ended."""


@wire
class RequestPermissionResponse(Extensible):
    """The user's decision."""

    outcome: RequestPermissionOutcome
