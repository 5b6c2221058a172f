"""Usage allowances."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import QuotaMeterId, QuotaPoolId
from acp_schema._model.asks import Asks
from acp_schema._model.features import QUOTA
from acp_schema._model.markers import Custom, DateTime, Lenient, Named, Requires, Sifted
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "QuotaMeter",
    "QuotaMeterStatus",
    "QuotaPool",
    "QuotaPoolState",
    "QuotaStatusRequest",
    "QuotaStatusResponse",
    "QuotaStatusUpdateNotification",
]

QuotaPoolState: TypeAlias = Annotated[
    Literal["available", "exhausted", "unavailable"] | Custom, Named("QuotaPoolState")
]
"""Whether an allowance can be drawn on."""

QuotaMeterStatus: TypeAlias = Annotated[
    Literal["ok", "warning", "exceeded"] | Custom, Named("QuotaMeterStatus")
]
"""How near a meter is to its limit."""


@wire(Requires(QUOTA))
class QuotaMeter(Extensible):
    """One measure of an allowance, such as requests in a week."""

    meter_id: QuotaMeterId
    label: Lenient[str | None] = None
    used_percent: Lenient[float | None] = None
    used: Lenient[float | None] = None
    limit: Lenient[float | None] = None
    remaining: Lenient[float | None] = None
    unit: Lenient[str | None] = None
    """What `used`, `limit` and `remaining` count."""
    window: Lenient[str | None] = None
    """The period that the limit covers."""
    resets_at: Lenient[DateTime | None] = None
    status: Lenient[QuotaMeterStatus | None] = None


@wire(Requires(QUOTA))
class QuotaPool(Extensible):
    """An allowance, with the meters that limit it."""

    pool_id: QuotaPoolId
    meters: Lenient[Sifted[list[QuotaMeter]]]
    label: Lenient[str | None] = None
    description: Lenient[str | None] = None
    state: Lenient[QuotaPoolState | None] = None


@wire(Requires(QUOTA))
class QuotaStatusRequest(Extensible, Asks["QuotaStatusResponse"]):
    """Asks how much of each allowance is left."""


@wire(Requires(QUOTA))
class QuotaStatusResponse(Extensible):
    """All the allowances as they stand."""

    pools: Lenient[Sifted[list[QuotaPool]]]


@wire(Requires(QUOTA))
class QuotaStatusUpdateNotification(Extensible):
    """Tells the client that the allowances have changed."""

    pools: Lenient[Sifted[list[QuotaPool]]]
