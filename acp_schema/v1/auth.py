"""Signing in and out."""

from typing import TypeAlias

from attrs import field

from acp_schema._common.ids import AuthMethodId
from acp_schema._model.asks import Asks
from acp_schema._model.markers import Lenient, NoTag, NullAsEmpty, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "AuthMethod",
    "AuthMethodAgent",
    "AuthMethodTerminal",
    "AuthenticateRequest",
    "AuthenticateResponse",
    "LogoutRequest",
    "LogoutResponse",
]


@wire
class _AuthMethod(Extensible):
    id: AuthMethodId
    name: str
    description: Lenient[str | None] = None


@wire(Tag("type", "terminal"))
class AuthMethodTerminal(_AuthMethod):
    """The client runs the agent's program in a terminal, where the user signs in."""

    args: NullAsEmpty[list[str]] = field(factory=list)
    env: NullAsEmpty[dict[str, str]] = field(factory=dict)


@wire(NoTag("type", any_tag=True))
class AuthMethodAgent(_AuthMethod):
    """The agent signs the user in by itself, when it gets `authenticate`."""


AuthMethod: TypeAlias = AuthMethodTerminal | AuthMethodAgent
"""A way to sign in that the agent offers."""


@wire
class AuthenticateRequest(Extensible, Asks["AuthenticateResponse"]):
    """Signs in with one of the methods that the agent offered."""

    method_id: AuthMethodId


@wire
class AuthenticateResponse(Extensible):
    """The user is signed in."""


@wire
class LogoutRequest(Extensible, Asks["LogoutResponse"]):
    """Signs the user out."""


@wire
class LogoutResponse(Extensible):
    """The user is signed out."""
