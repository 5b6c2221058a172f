"""The parts of provider configuration that both versions share."""

from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._common.ids import ProviderId
from acp_schema._model.asks import Asks
from acp_schema._model.features import PROVIDERS
from acp_schema._model.markers import Custom, Lenient, Named, Requires, Sifted
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "DisableProviderRequest",
    "DisableProviderResponse",
    "LlmProtocol",
    "SetProviderResponse",
]

LlmProtocol: TypeAlias = Annotated[
    Literal["anthropic", "openai", "azure", "vertex", "bedrock"] | Custom, Named("LlmProtocol")
]
"""The API that a model provider speaks."""


@wire(Requires(PROVIDERS))
class ProviderSummary(Extensible):
    provider_id: ProviderId
    supported: Lenient[Sifted[list[LlmProtocol]]]
    required: bool
    """Whether the agent cannot work without it, so that it cannot be disabled."""


@wire(Requires(PROVIDERS))
class ProviderChange(Extensible):
    provider_id: ProviderId
    api_type: LlmProtocol
    headers: dict[str, str] = field(factory=dict)
    """Sent with each call to the provider. They often hold secrets."""


@wire(Requires(PROVIDERS))
class SetProviderResponse(Extensible):
    """The provider is configured."""


@wire(Requires(PROVIDERS))
class DisableProviderRequest(Extensible, Asks["DisableProviderResponse"]):
    """Stops the agent from using a provider."""

    provider_id: ProviderId


@wire(Requires(PROVIDERS))
class DisableProviderResponse(Extensible):
    """The provider is disabled."""
