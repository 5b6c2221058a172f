"""The MCP servers that a client gives to a session."""

from typing import TypeAlias

from attrs import field

from acp_schema._common.mcp import McpServerAcp
from acp_schema._common.pairs import EnvVariable, HttpHeader
from acp_schema._model.markers import NullAsEmpty, OtherTag, Tag, Uri
from acp_schema._model.wire import Extensible, OtherType, wire
from acp_schema.v2.content import AbsolutePath

__all__ = ["McpServer", "McpServerHttp", "McpServerStdio", "OtherMcpServer"]


@wire(Tag("type", "http"))
class McpServerHttp(Extensible):
    """An MCP server that is reached over HTTP."""

    name: str
    url: Uri
    headers: NullAsEmpty[list[HttpHeader]] = field(factory=list)


@wire(Tag("type", "stdio"))
class McpServerStdio(Extensible):
    """An MCP server that the agent starts as a subprocess."""

    name: str
    command: AbsolutePath
    args: NullAsEmpty[list[str]] = field(factory=list)
    env: NullAsEmpty[list[EnvVariable]] = field(factory=list)


@wire(OtherTag("type"))
class OtherMcpServer(OtherType):
    """An MCP server with an unknown transport."""


McpServer: TypeAlias = McpServerHttp | McpServerAcp | McpServerStdio | OtherMcpServer
"""How the agent reaches an MCP server."""
