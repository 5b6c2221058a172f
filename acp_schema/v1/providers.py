"""Where the agent's models are served."""

from acp_schema._common.providers import LlmProtocol, ProviderChange, ProviderSummary, SetProviderResponse
from acp_schema._model.asks import Asks
from acp_schema._model.features import PROVIDERS
from acp_schema._model.markers import Requires
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "ListProvidersRequest",
    "ListProvidersResponse",
    "ProviderCurrentConfig",
    "ProviderInfo",
    "SetProviderRequest",
]


@wire(Requires(PROVIDERS))
class ProviderCurrentConfig(Extensible):
    """Where a provider points now. It holds no secrets."""

    api_type: LlmProtocol
    base_url: str


@wire
class ProviderInfo(ProviderSummary):
    """A provider that can be configured."""

    current: ProviderCurrentConfig | None = None
    """`None` if the provider is disabled."""


@wire(Requires(PROVIDERS))
class ListProvidersRequest(Extensible, Asks["ListProvidersResponse"]):
    """Asks which providers can be configured."""


@wire(Requires(PROVIDERS))
class ListProvidersResponse(Extensible):
    """The providers that can be configured."""

    providers: list[ProviderInfo]


@wire
class SetProviderRequest(ProviderChange, Asks[SetProviderResponse]):
    """Replaces a provider's configuration."""

    base_url: str
