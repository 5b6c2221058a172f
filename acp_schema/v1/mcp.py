"""The MCP servers that a client gives to a session."""

from typing import Annotated, TypeAlias

from attrs import field

from acp_schema._common.mcp import McpServerAcp
from acp_schema._common.pairs import EnvVariable, HttpHeader
from acp_schema._model.markers import DefaultOnNull, NoTag, Required, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = ["McpServer", "McpServerHttp", "McpServerSse", "McpServerStdio"]


@wire
class _RemoteServer(Extensible):
    name: str
    url: str
    headers: Annotated[list[HttpHeader], DefaultOnNull, Required] = field(factory=list)


@wire(Tag("type", "http"))
class McpServerHttp(_RemoteServer):
    """An MCP server that is reached over HTTP."""


@wire(Tag("type", "sse"))
class McpServerSse(_RemoteServer):
    """An MCP server that is reached with server-sent events."""


@wire(NoTag("type", also=["stdio"]))
class McpServerStdio(Extensible):
    """An MCP server that the agent starts as a subprocess."""

    name: str
    command: str
    args: Annotated[list[str], DefaultOnNull, Required] = field(factory=list)
    env: Annotated[list[EnvVariable], DefaultOnNull, Required] = field(factory=list)


McpServer: TypeAlias = McpServerHttp | McpServerSse | McpServerAcp | McpServerStdio
"""How the agent reaches an MCP server."""
