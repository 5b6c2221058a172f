"""The handshake."""

from collections.abc import Sequence
from typing import Annotated, Self

from attrs import field

from acp_schema._common.capabilities import Implementation
from acp_schema._common.rpc import ProtocolVersion
from acp_schema._model.asks import Asks
from acp_schema._model.features import PROXY_CHAINS
from acp_schema._model.markers import AlwaysWritten, DefaultOnError, Lenient, Requires, Sifted
from acp_schema._model.wire import Extensible, wire
from acp_schema.v1.auth import AuthMethod
from acp_schema.v1.capabilities import AgentCapabilities, ClientCapabilities

__all__ = ["InitializeProxyRequest", "InitializeProxyResponse", "InitializeRequest", "InitializeResponse"]


@wire
class InitializeRequest(Extensible, Asks["InitializeResponse"]):
    """Opens the connection: the client offers a version and says what it can do."""

    protocol_version: ProtocolVersion
    """The highest version that the client speaks."""
    client_capabilities: Lenient[ClientCapabilities] = field(factory=ClientCapabilities)
    client_info: Lenient[Implementation | None] = None


@wire
class InitializeResponse(Extensible):
    """The agent settles the version and says what it can do."""

    protocol_version: ProtocolVersion
    """The version to use. A client that does not speak it should disconnect."""
    agent_capabilities: Lenient[AgentCapabilities] = field(factory=AgentCapabilities)
    auth_methods: Annotated[Sifted[Sequence[AuthMethod]], DefaultOnError, AlwaysWritten] = field(factory=list)
    agent_info: Lenient[Implementation | None] = None


@wire(Requires(PROXY_CHAINS))
class InitializeProxyRequest(InitializeRequest):
    """The handshake for a component that has a successor."""

    # A class can inherit `Asks` only once, so the narrower result is named here.
    def _types(self) -> tuple[Self, "InitializeProxyResponse"]:
        raise NotImplementedError("only type checkers use this")


@wire(Requires(PROXY_CHAINS))
class InitializeProxyResponse(InitializeResponse):
    """A proxy's answer to the handshake."""
