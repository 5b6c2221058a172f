"""The session updates, and the parts of them, that both versions share."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import MessageId, PlanId, SessionId
from acp_schema._model.features import TOKEN_USAGE
from acp_schema._model.markers import UNSET, Custom, Lenient, Named, Patch, Requires, SchemaOnly, Tag, UInt64
from acp_schema._model.wire import Extensible, Patchable, wire

__all__ = [
    "CompactionStatus",
    "Cost",
    "Notice",
    "NoticeSeverity",
    "PlanRemoved",
    "SessionCancelCapabilities",
    "SubagentSessionCapabilities",
    "Usage",
]

NoticeSeverity: TypeAlias = Annotated[Literal["info", "warning", "error"] | Custom, Named("NoticeSeverity")]
"""How much attention a notice deserves."""

CompactionStatus: TypeAlias = Annotated[
    Literal["in_progress", "completed", "failed", "cancelled"] | Custom, Named("CompactionStatus")
]
"""How far a compaction has come."""

IdleReason: TypeAlias = Literal[
    "end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled", "error"
]


@wire(Tag("sessionUpdate", "notice"))
class Notice(Extensible):
    """A remark for the user that is not part of the conversation."""

    severity: NoticeSeverity
    title: Annotated[str, SchemaOnly(minLength=1)]
    description: Lenient[str | None] = None


@wire(Tag("sessionUpdate", "plan_removed"))
class PlanRemoved(Extensible):
    """Withdraws a plan."""

    plan_id: PlanId


@wire
class Cost(Extensible):
    """What a session has cost so far."""

    amount: float
    currency: str
    """An ISO 4217 code, such as `USD`."""


@wire(Requires(TOKEN_USAGE))
class Usage(Extensible):
    """Counts of the tokens that were spent."""

    total_tokens: UInt64
    input_tokens: UInt64
    output_tokens: UInt64
    thought_tokens: Lenient[UInt64 | None] = None
    cached_read_tokens: Lenient[UInt64 | None] = None
    cached_write_tokens: Lenient[UInt64 | None] = None


@wire
class SessionCancelCapabilities(Extensible):
    """The client may cancel the subagent's session."""


@wire
class SubagentSessionCapabilities(Extensible):
    """What the client may do with a subagent's session."""

    cancel: Lenient[SessionCancelCapabilities | None] = None


@wire
class SubagentPatch(Patchable):
    session_id: SessionId
    """The subagent's own session."""
    title: Lenient[Patch[str]] = UNSET
    description: Lenient[Patch[str]] = UNSET
    capabilities: Lenient[Patch[SubagentSessionCapabilities]] = UNSET


@wire
class SessionMessagePatch(Patchable):
    message_id: MessageId
    sender_session_id: Lenient[Patch[SessionId]] = UNSET
    recipient_session_id: Lenient[Patch[SessionId]] = UNSET
    sender_message_id: Lenient[Patch[MessageId]] = UNSET
    """The same message's id in the sender's session."""
    recipient_message_id: Lenient[Patch[MessageId]] = UNSET
    """The same message's id in the recipient's session."""
