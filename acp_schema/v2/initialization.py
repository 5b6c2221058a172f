"""The handshake."""

from collections.abc import Sequence
from typing import Self

from attrs import field

from acp_schema._common.capabilities import Implementation
from acp_schema._common.rpc import ProtocolVersion
from acp_schema._model.asks import Asks
from acp_schema._model.features import PROXY_CHAINS
from acp_schema._model.markers import Lenient, Requires, Sifted
from acp_schema._model.wire import Extensible, wire
from acp_schema.v2.auth import AuthMethod
from acp_schema.v2.capabilities import AgentCapabilities, ClientCapabilities

__all__ = ["InitializeProxyRequest", "InitializeProxyResponse", "InitializeRequest", "InitializeResponse"]


@wire
class InitializeRequest(Extensible, Asks["InitializeResponse"]):
    """Opens the connection: the client offers a version and says what it can do."""

    protocol_version: ProtocolVersion
    """The highest version that the client speaks."""
    info: Implementation
    capabilities: Lenient[ClientCapabilities] = field(factory=ClientCapabilities)


@wire
class InitializeResponse(Extensible):
    """The agent settles the version and says what it can do."""

    protocol_version: ProtocolVersion
    """The highest version that the agent speaks and that is not above the offer."""
    info: Implementation
    capabilities: Lenient[AgentCapabilities] = field(factory=AgentCapabilities)
    auth_methods: Lenient[Sifted[Sequence[AuthMethod]]] = field(factory=list)


@wire(Requires(PROXY_CHAINS))
class InitializeProxyRequest(InitializeRequest):
    """The handshake for a component that has a successor."""

    # A class can inherit `Asks` only once, so the narrower result is named here.
    def _types(self) -> tuple[Self, "InitializeProxyResponse"]:
        raise NotImplementedError("only type checkers use this")


@wire(Requires(PROXY_CHAINS))
class InitializeProxyResponse(InitializeResponse):
    """A proxy's answer to the handshake."""
