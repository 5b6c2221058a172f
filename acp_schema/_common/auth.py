"""Whether the user is signed in."""

from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._model.asks import Asks
from acp_schema._model.markers import Custom, Lenient, Named, Sifted
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "AuthAccount",
    "AuthState",
    "AuthStatusRequest",
    "AuthStatusResponse",
    "AuthStatusUpdateNotification",
]

AuthState: TypeAlias = Annotated[
    Literal["authenticated", "unauthenticated", "not_required", "unknown"] | Custom, Named("AuthState")
]
"""Whether the agent has the credentials that it needs."""


@wire
class AuthAccount(Extensible):
    """An account that the agent has credentials for, described for display."""

    label: str
    description: Lenient[str | None] = None
    active: Lenient[bool | None] = None
    """Whether the agent is using this account now."""
    name: Lenient[str | None] = None
    email: Lenient[str | None] = None
    organization: Lenient[str | None] = None


@wire
class _AuthStatus(Extensible):
    state: AuthState
    accounts: Lenient[Sifted[list[AuthAccount]]] = field(factory=list)


@wire
class AuthStatusRequest(Extensible, Asks["AuthStatusResponse"]):
    """Asks whether the user is signed in."""


@wire
class AuthStatusResponse(_AuthStatus):
    """Whether the user is signed in, and as whom."""


@wire
class AuthStatusUpdateNotification(_AuthStatus):
    """Tells the client that the user's sign-in has changed."""
