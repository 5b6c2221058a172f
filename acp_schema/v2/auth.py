"""Signing in and out."""

from typing import TypeAlias

from attrs import field

from acp_schema._common.ids import AuthMethodId
from acp_schema._common.pairs import EnvVariable
from acp_schema._model.asks import Asks
from acp_schema._model.markers import Lenient, NullAsEmpty, OtherTag, Tag
from acp_schema._model.wire import Extensible, OtherType, wire

__all__ = [
    "AuthMethod",
    "AuthMethodAgent",
    "AuthMethodTerminal",
    "LoginAuthRequest",
    "LoginAuthResponse",
    "LogoutAuthRequest",
    "LogoutAuthResponse",
    "OtherAuthMethod",
]


@wire(Tag("type", "terminal"))
class AuthMethodTerminal(Extensible):
    """The client runs the agent's program in a terminal, where the user signs in."""

    method_id: AuthMethodId
    name: str
    description: Lenient[str | None] = None
    args: NullAsEmpty[list[str]] = field(factory=list)
    env: NullAsEmpty[list[EnvVariable]] = field(factory=list)


@wire(Tag("type", "agent"))
class AuthMethodAgent(Extensible):
    """The agent signs the user in by itself, when it gets `auth/login`."""

    method_id: AuthMethodId
    name: str
    description: Lenient[str | None] = None


@wire(OtherTag("type"))
class OtherAuthMethod(OtherType):
    """An unknown way to sign in."""

    method_id: AuthMethodId
    name: str


AuthMethod: TypeAlias = AuthMethodTerminal | AuthMethodAgent | OtherAuthMethod
"""A way to sign in that the agent offers."""


@wire
class LoginAuthRequest(Extensible, Asks["LoginAuthResponse"]):
    """Signs in with one of the methods that the agent offered."""

    method_id: AuthMethodId


@wire
class LoginAuthResponse(Extensible):
    """The user is signed in."""


@wire
class LogoutAuthRequest(Extensible, Asks["LogoutAuthResponse"]):
    """Signs the user out."""


@wire
class LogoutAuthResponse(Extensible):
    """The user is signed out."""
