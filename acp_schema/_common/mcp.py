"""MCP traffic that travels inside the ACP connection."""

from typing import Any, TypeAlias

from acp_schema._common.ids import McpRequestId, McpServerAcpId, SessionId, ToolCallId
from acp_schema._model.asks import Asks
from acp_schema._model.features import MCP_OVER_ACP
from acp_schema._model.markers import UNSET, Inline, Int32, JsonObject, Lenient, Patch, Requires, Tag
from acp_schema._model.rules import Needs
from acp_schema._model.wire import Extensible, OpenObject, wire

__all__ = [
    "ErrorMessageMcpResponse",
    "McpError",
    "McpServerAcp",
    "MessageMcpNotification",
    "MessageMcpRequest",
    "MessageMcpResponse",
    "ResultMessageMcpResponse",
]


@wire(Tag("type", "acp"), Requires(MCP_OVER_ACP))
class McpServerAcp(Extensible):
    """An MCP server that the agent reaches with `mcp/message`."""

    name: str
    server_id: McpServerAcpId


@wire(Requires(MCP_OVER_ACP))
class _McpCall(Extensible):
    server_id: McpServerAcpId
    request_id: McpRequestId
    method: str
    """The MCP method."""
    params: JsonObject | None = None


@wire(Needs("toolCallId", "sessionId"))
class MessageMcpRequest(_McpCall, Asks["MessageMcpResponse"]):
    """Carries an MCP request from the agent to a server on the client's side."""

    session_id: SessionId | None = None
    tool_call_id: Lenient[ToolCallId | None] = None
    """The tool call that made the request. It needs `session_id`."""


@wire
class MessageMcpNotification(_McpCall):
    """Carries an MCP notification about a request in flight to the agent."""


@wire(Requires(MCP_OVER_ACP))
class McpError(OpenObject):
    """An MCP server's error, passed on whole."""

    code: Int32
    message: str
    data: Patch[Any] = UNSET
    """`None` is an explicit null, which is kept apart from a missing key."""


@wire(Inline, Requires(MCP_OVER_ACP))
class ResultMessageMcpResponse(Extensible):
    """The MCP request succeeded."""

    result: Any


@wire(Inline, Requires(MCP_OVER_ACP))
class ErrorMessageMcpResponse(Extensible):
    """The MCP server refused the request."""

    error: McpError


MessageMcpResponse: TypeAlias = ResultMessageMcpResponse | ErrorMessageMcpResponse
"""An MCP server's answer. Where both keys are present, `result` wins."""
