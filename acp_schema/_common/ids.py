"""Identifiers. They are opaque strings, chosen by whichever side creates the thing."""

from typing import Annotated, TypeAlias

from acp_schema._model.markers import Named

__all__ = [
    "AuthMethodId",
    "CompactionId",
    "CursorId",
    "ElicitationId",
    "McpRequestId",
    "McpServerAcpId",
    "MessageId",
    "PermissionOptionId",
    "PlanId",
    "ProviderId",
    "QuotaMeterId",
    "QuotaPoolId",
    "SessionConfigGroupId",
    "SessionConfigId",
    "SessionConfigValueId",
    "SessionId",
    "TerminalId",
    "ToolCallId",
]

SessionId: TypeAlias = Annotated[str, Named("SessionId")]
"""Names one conversation between a client and an agent."""

MessageId: TypeAlias = Annotated[str, Named("MessageId")]
"""Names a message within a session. Chunks of one message share it."""

ToolCallId: TypeAlias = Annotated[str, Named("ToolCallId")]
"""Names a tool call within a session."""

TerminalId: TypeAlias = Annotated[str, Named("TerminalId")]
"""Names a terminal."""

PermissionOptionId: TypeAlias = Annotated[str, Named("PermissionOptionId")]
"""Names one of the choices in a permission request."""

PlanId: TypeAlias = Annotated[str, Named("PlanId")]
"""Names a plan within a session."""

CompactionId: TypeAlias = Annotated[str, Named("CompactionId")]
"""Names one compaction of a session's context."""

CursorId: TypeAlias = Annotated[str, Named("CursorId")]
"""Names a point in a session's history."""

ElicitationId: TypeAlias = Annotated[str, Named("ElicitationId")]
"""Names an elicitation that the user completes at a URL."""

AuthMethodId: TypeAlias = Annotated[str, Named("AuthMethodId")]
"""Names a way to sign in."""

ProviderId: TypeAlias = Annotated[str, Named("ProviderId")]
"""Names a model provider that the agent lets the client configure."""

QuotaPoolId: TypeAlias = Annotated[str, Named("QuotaPoolId")]
"""Names an allowance."""

QuotaMeterId: TypeAlias = Annotated[str, Named("QuotaMeterId")]
"""Names a meter within its pool."""

SessionConfigId: TypeAlias = Annotated[str, Named("SessionConfigId")]
"""Names a setting of a session."""

SessionConfigValueId: TypeAlias = Annotated[str, Named("SessionConfigValueId")]
"""Names one of the values that a setting can take."""

SessionConfigGroupId: TypeAlias = Annotated[str, Named("SessionConfigGroupId")]
"""Names a group of a setting's values."""

McpServerAcpId: TypeAlias = Annotated[str, Named("McpServerAcpId")]
"""Names an MCP server that is reached through this connection."""

McpRequestId: TypeAlias = Annotated[str, Named("McpRequestId")]
"""Names an MCP request in flight. It is unrelated to the id of the ACP request that carries it."""
