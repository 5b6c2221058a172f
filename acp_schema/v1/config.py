"""A session's modes and settings."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from acp_schema._common.config import (
    BooleanInitialSessionConfigOption,
    InitialOption,
    OptionChange,
    SessionConfigOptionCategory,
    SessionConfigSelectOption,
)
from acp_schema._common.ids import SessionConfigGroupId, SessionConfigId, SessionConfigValueId
from acp_schema._common.session import InSession
from acp_schema._model.asks import Asks
from acp_schema._model.features import OPTIONS
from acp_schema._model.markers import Inline, Lenient, Named, NoTag, Requires, SchemaOnly, Shared, Sifted, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "BooleanSetSessionConfigOptionRequest",
    "InitialSessionConfigOption",
    "SessionConfigBoolean",
    "SessionConfigOption",
    "SessionConfigSelect",
    "SessionConfigSelectGroup",
    "SessionConfigSelectOptions",
    "SessionMode",
    "SessionModeId",
    "SessionModeState",
    "SetSessionConfigOptionRequest",
    "SetSessionConfigOptionResponse",
    "SetSessionModeRequest",
    "SetSessionModeResponse",
    "ValueIdInitialSessionConfigOption",
    "ValueIdSetSessionConfigOptionRequest",
]

SessionModeId: TypeAlias = Annotated[str, Named("SessionModeId")]
"""Names a mode."""


@wire
class SessionMode(Extensible):
    """A way of working that the agent can switch to, such as asking before each edit."""

    id: SessionModeId
    name: str
    description: Lenient[str | None] = None


@wire
class SessionModeState(Extensible):
    """The modes that a session has, and the one that it is in."""

    current_mode_id: SessionModeId
    available_modes: Lenient[Sifted[list[SessionMode]]]


@wire
class SetSessionModeRequest(InSession, Asks["SetSessionModeResponse"]):
    """Switches a session to another mode."""

    mode_id: SessionModeId


@wire
class SetSessionModeResponse(Extensible):
    """The session is in the new mode."""


@wire
class SessionConfigSelectGroup(Extensible):
    """Values of a setting under one heading."""

    group: SessionConfigGroupId
    name: str
    options: Lenient[Sifted[list[SessionConfigSelectOption]]]


SessionConfigSelectOptions: TypeAlias = Annotated[
    list[SessionConfigSelectOption] | list[SessionConfigSelectGroup], Named("SessionConfigSelectOptions")
]
"""The values to choose from: all loose, or all in groups."""


@wire(Shared)
class _Setting(Extensible):
    id: SessionConfigId
    name: str
    description: Lenient[str | None] = None
    category: Lenient[SessionConfigOptionCategory | None] = None


@wire(Tag("type", "select"))
class SessionConfigSelect(_Setting):
    """A setting with a list of values to choose from."""

    current_value: SessionConfigValueId
    options: SessionConfigSelectOptions


@wire(Tag("type", "boolean"))
class SessionConfigBoolean(_Setting):
    """A setting that is on or off."""

    current_value: bool


SessionConfigOption: TypeAlias = SessionConfigSelect | SessionConfigBoolean
"""A setting of a session, with its current value."""


_NOT_BOOLEAN = SchemaOnly(**{"not": {"properties": {"type": {"const": "boolean"}}, "required": ["type"]}})


@wire(NoTag("type", any_tag=True), _NOT_BOOLEAN, Inline, Requires(OPTIONS))
class ValueIdInitialSessionConfigOption(InitialOption):
    """Starts a session with one of a setting's listed values."""

    value: SessionConfigValueId


InitialSessionConfigOption: TypeAlias = BooleanInitialSessionConfigOption | ValueIdInitialSessionConfigOption
"""A value for a setting, given as a session is set up."""


@wire(Tag("type", "boolean"), Inline)
class BooleanSetSessionConfigOptionRequest(OptionChange, Asks["SetSessionConfigOptionResponse"]):
    """Turns a switch on or off."""

    value: bool


@wire(NoTag("type", any_tag=True), _NOT_BOOLEAN, Inline)
class ValueIdSetSessionConfigOptionRequest(OptionChange, Asks["SetSessionConfigOptionResponse"]):
    """Chooses one of a setting's listed values."""

    value: SessionConfigValueId


SetSessionConfigOptionRequest: TypeAlias = (
    BooleanSetSessionConfigOptionRequest | ValueIdSetSessionConfigOptionRequest
)
"""Changes a setting of a session."""


@wire
class SetSessionConfigOptionResponse(Extensible):
    """All the settings after the change, since one can affect others."""

    config_options: Lenient[Sifted[Sequence[SessionConfigOption]]]
