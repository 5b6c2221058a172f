"""The messages that a proxy and its conductor pass along a chain."""

from typing import Annotated, Any, TypeAlias

from acp_schema._model.asks import Asks
from acp_schema._model.features import PROXY_CHAINS
from acp_schema._model.markers import Named, Requires
from acp_schema._model.wire import Extensible, wire

__all__ = ["ProxySuccessorNotification", "ProxySuccessorRequest", "ProxySuccessorResponse"]


@wire(Requires(PROXY_CHAINS))
class _Wrapped(Extensible):
    method: str
    """The method of the wrapped message."""
    params: Any = None
    """Its params, as plain JSON."""


@wire
class ProxySuccessorRequest(_Wrapped, Asks["ProxySuccessorResponse"]):
    """Wraps a request on its way to or from the next component in the chain."""


@wire
class ProxySuccessorNotification(_Wrapped):
    """Wraps a notification on its way to or from the next component in the chain."""


ProxySuccessorResponse: TypeAlias = Annotated[Any, Named("ProxySuccessorResponse")]
"""The result of the wrapped request, as plain JSON."""
